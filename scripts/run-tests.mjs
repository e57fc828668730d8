// Bundles test files and runs them in parallel. Bundled, the compiler runs about twice as fast as
// it does through tsx's module wrappers.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { build } from 'esbuild';

// Many tests start a server or a command, which has threads of its own.
const jobs = Math.min(availableParallelism(), 8);

/** Returns mocha's exit status. */
export async function runTests(pattern, mochaOptions) {
  const outdir = resolve(`.tools/tests-${process.pid}`);
  // The files share their modules, so that a process which runs several warms the compiler up once.
  await build({
    entryPoints: [pattern],
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    define: { __dirname: JSON.stringify(outdir) },
    sourcemap: true,
    logLevel: 'warning',
  });
  const { status } = spawnSync(
    process.execPath,
    [
      ...['--max-semi-space-size=64', '--enable-source-maps', 'node_modules/mocha/bin/mocha.js'],
      ...['--no-config', '--parallel', '--jobs', String(jobs)],
      ...mochaOptions,
      `${outdir}/**/*.{test,corpus}.mjs`,
    ],
    { stdio: 'inherit' },
  );
  rmSync(outdir, { recursive: true });
  return status ?? 1;
}
