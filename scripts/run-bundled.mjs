// Bundles a TypeScript script and runs it, so that a benchmark measures the code as it ships.
// usage: node scripts/run-bundled.mjs SCRIPT.ts [its arguments]
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { copyGlslangTo } from './glslang.mjs';

const [script, ...rest] = process.argv.slice(2);
const outfile = `.tools/${basename(script, '.ts')}.cjs`;
await build({
  entryPoints: [script],
  outfile,
  bundle: true,
  platform: 'node',
  minifySyntax: true,
  logLevel: 'warning',
});
copyGlslangTo('.tools');
// The same young generation as the command line's compile threads have.
const nursery = '--max-semi-space-size=64';
process.exit(
  spawnSync(process.execPath, [nursery, outfile, ...rest], { stdio: 'inherit' }).status ?? 1,
);
