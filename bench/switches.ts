// What each of the five features from Mesa's patches does to the corpus: switched off, then on.
// usage: npm run bench:switches -- CORPUS
import { compareRuns } from '../server/src/cli/report/compare';
import { parseRun } from '../server/src/cli/report/runs';
import { compileShader } from '../server/src/compile/compile';
import type { Settings } from '../server/src/compile/options';
import { shadersIn } from '../test/corpus/corpus';

process.env.NIRLS_CORPUS = process.argv[2];

const cases: [string, string, Settings, string[]][] = [
  ['scalar-tex', 'nouveau', { target: 'gm107' }, ['gpr', 'inst']],
  ['tex-pad', 'nouveau', { target: 'gm107' }, ['gpr', 'inst']],
  ['value-limits', 'nouveau', { target: 'gt200' }, ['spills', 'fills']],
  ['soft-spill', 'nouveau', { target: 'gk104' }, ['gpr', 'inst']],
  ['soft-spill', 'nouveau', { target: 'gk104', maxRegisters: 24 }, ['gpr', 'inst']],
  ['gcm-sink', 'nouveau', { target: 'gm107' }, ['gpr', 'inst']],
  ['gcm', 'nouveau', { target: 'gm107' }, ['gpr', 'inst']],
  ['vec-coalesce-regs', 'hsw', { target: 'hsw' }, ['inst']],
  ['tied-demand', 'navi21', { target: 'navi21' }, ['demand']],
];

function runOf(shaders: ReturnType<typeof shadersIn>, overrides: Settings) {
  const results = shaders.map(({ file, syntax }) => ({
    file,
    stats: compileShader(syntax, { overrides, depth: 'figures' }).stats,
  }));
  const records = results.map((result) =>
    JSON.stringify({ ...result, index: 0, stage: 'fragment' }),
  );
  return parseRun('the corpus', records.join('\n'));
}

console.log(
  '| Switch | Target | Figure | Off | On | Helped | HURT | Lost | Gained |\n|' + ' --- |'.repeat(9),
);
for (const [name, folder, settings, fields] of cases) {
  const shaders = shadersIn(folder);
  const { statistics, lost, gained } = compareRuns(
    runOf(shaders, { ...settings, disable: [name] }),
    runOf(shaders, settings),
  );
  const target = `\`${settings.target}\`${settings.maxRegisters ? `, ${settings.maxRegisters} registers` : ''}`;
  for (const { field, before, after, helped, hurt } of statistics.filter(({ field }) =>
    fields.includes(field),
  )) {
    console.log(
      `| ${[`\`${name}\``, target, field, before, after, helped.length, hurt.length, lost.length, gained.length].join(' | ')} |`,
    );
  }
}
