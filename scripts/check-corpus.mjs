// Runs the checks of test/corpus/ on a corpus of real shaders.
// usage: node scripts/check-corpus.mjs FOLDER [mocha options]
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { copyGlslangTo } from './glslang.mjs';

const [folder, ...mochaOptions] = process.argv.slice(2);
if (!folder) {
  console.error('usage: npm run test:corpus -- FOLDER [mocha options]');
  process.exit(2);
}

// Bundled, the compiler runs about twice as fast as it does through tsx's module wrappers.
const outdir = `.tools/corpus-${process.pid}`;
await build({
  entryPoints: ['test/corpus/*.corpus.ts'],
  outdir,
  bundle: true,
  platform: 'node',
  logLevel: 'warning',
});
copyGlslangTo(outdir);
const jobs = ['--parallel', '--jobs', String(availableParallelism())];
const { status } = spawnSync(
  'npx',
  ['mocha', '--no-config', '--timeout', '0', ...jobs, ...mochaOptions, `${outdir}/*.js`],
  {
    stdio: 'inherit',
    env: {
      ...process.env,
      NIRLS_CORPUS: resolve(folder),
      NODE_OPTIONS: '--max-semi-space-size=64',
    },
  },
);
rmSync(outdir, { recursive: true });
process.exit(status ?? 1);
