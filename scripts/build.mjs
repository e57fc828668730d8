// Bundles the command line, the compile worker and the extension into dist/.
import { parseArgs } from 'node:util';
import { context } from 'esbuild';

const { values: flags } = parseArgs({
  options: { outdir: { type: 'string', default: 'dist' }, watch: { type: 'boolean' } },
});

const common = { bundle: true, outdir: flags.outdir, sourcemap: flags.watch, logLevel: 'warning' };
const node = { ...common, platform: 'node', format: 'cjs', target: 'node20' };
const bundles = [
  {
    ...node,
    entryPoints: {
      nirls: 'server/src/main.ts',
      worker: 'server/src/worker/main.ts',
      'stats-worker': 'server/src/worker/stats-main.ts',
    },
  },
];

for (const options of bundles) {
  const builder = await context(options);
  if (flags.watch) {
    await builder.watch();
  } else {
    await builder.rebuild();
    await builder.dispose();
  }
}
