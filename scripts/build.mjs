// Bundles the command line, its workers, the library, the extension and the chart view into dist/.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build, context } from 'esbuild';
import { copyGlslangTo } from './glslang.mjs';
import { noticesFor } from './notices.mjs';

const { values: flags } = parseArgs({
  options: { outdir: { type: 'string', default: 'dist' }, watch: { type: 'boolean' } },
});

const common = {
  bundle: true,
  outdir: flags.outdir,
  sourcemap: flags.watch,
  // Names stay, so that a stack trace in a bug report can be read.
  minifyWhitespace: !flags.watch,
  // Puts the values of constants in place, which saves a load in every inner loop.
  minifySyntax: !flags.watch,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};
const bundles = [
  {
    ...common,
    platform: 'node',
    target: 'node20',
    external: ['vscode', './draw-chart.js'],
    entryPoints: {
      nirls: 'server/src/main.ts',
      worker: 'server/src/host/main.ts',
      'batch-worker': 'server/src/host/batch/main.ts',
      'draw-chart': 'server/src/cli/draw-chart.ts',
      library: 'server/src/library/index.ts',
      extension: 'client/src/extension.ts',
    },
  },
  { ...common, minify: !flags.watch, entryPoints: { chart: 'client/webview/chart.ts' } },
];

copyGlslangTo(flags.outdir);
// `import` gets the same module as `require`, and each needs declarations of its own kind.
writeFileSync(
  join(flags.outdir, 'library.mjs'),
  "import library from './library.js';\n\nexport const { compile } = library;\n",
);
for (const name of ['library.d.ts', 'library.d.mts']) {
  copyFileSync('server/src/library/nirls.d.ts', join(flags.outdir, name));
}

if (flags.watch) {
  for (const options of bundles) await (await context({ ...options, logLevel: 'info' })).watch();
} else {
  const results = await Promise.all(bundles.map((options) => build(options)));
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  writeFileSync(join(flags.outdir, 'THIRD-PARTY-NOTICES.txt'), noticesFor(inputs));
}
