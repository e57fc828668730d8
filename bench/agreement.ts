// How close the default settings come to nouveau's results, and how far the headroom settings beat them.
// usage: npm run bench:agreement -- CORPUS [--worst N]
import { parseArgs } from 'node:util';
import { median, quantile, sum } from 'simple-statistics';
import { compileKeepingState } from '../server/src/compile/compile';
import type { Settings } from '../server/src/compile/options';
import { nouveauBaseline, shadersIn } from '../test/corpus/corpus';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { worst: { type: 'string', default: '0' } },
});
process.env.NIRLS_CORPUS = positionals[0];
const shaders = shadersIn('nouveau');

function measure(target: 'gm107' | 'gk104', settings: Settings) {
  const baseline = nouveauBaseline(target);
  return shaders.flatMap(({ file, syntax }) => {
    const driver = baseline.get(file)!;
    if (driver.failed === 'n/a') return [];
    const { result, compilation } = compileKeepingState(syntax, {
      overrides: { ...settings, target },
      figuresOnly: true,
    });
    if (!result.stats) throw new Error(`${file} has status ${result.status} on ${target}`);
    const driverWarps = compilation!.limits.warps(Number(driver.gpr));
    return { file, driver, driverWarps, stats: result.stats, warned: result.driverRisk !== null };
  });
}

type Measured = ReturnType<typeof measure>;
const compiledByDriver = (all: Measured) => all.filter(({ driver }) => driver.failed === 'no');

function ratio(pairs: { file: string; ours: number; theirs: number }[]) {
  const value = sum(pairs.map(({ ours }) => ours)) / sum(pairs.map(({ theirs }) => theirs));
  const each = pairs.filter(({ theirs }) => theirs > 0).map(({ ours, theirs }) => ours / theirs);
  const worst = pairs
    .toSorted((a, b) => b.ours - b.theirs - (a.ours - a.theirs))
    .slice(0, Number(flags.worst));
  return {
    value,
    text: `${value.toFixed(3)} (median ${median(each).toFixed(2)}, p90 ${quantile(each, 0.9).toFixed(2)})`,
    worst,
  };
}

function column(settings: Settings) {
  const [maxwell, kepler] = [measure('gm107', settings), measure('gk104', settings)];
  const compiled = compiledByDriver(maxwell);
  const field = (name: 'gpr' | 'inst') =>
    ratio(
      compiled.map(({ file, stats, driver }) => ({
        file,
        ours: stats[name],
        theirs: Number(driver[name]),
      })),
    );
  const traffic = compiledByDriver(kepler).map(({ file, stats, driver }) => ({
    file,
    ours: stats.spills + stats.fills,
    theirs: Number(driver.spill_st) + Number(driver.spill_ld),
  }));
  const same =
    compiled.filter(({ stats, driverWarps }) => stats.warps === driverWarps).length /
    compiled.length;
  const fewer = compiled.filter(({ stats, driverWarps }) => stats.warps < driverWarps);
  return {
    all: [...maxwell, ...kepler],
    registers: field('gpr'),
    instructions: field('inst'),
    warps: {
      value: same,
      fewer: fewer.length,
      text: `${(100 * same).toFixed(1)}% the same, ${fewer.length} with fewer`,
      worst: fewer
        .slice(0, Number(flags.worst))
        .map(({ file, stats, driver }) => ({ file, ours: stats.gpr, theirs: Number(driver.gpr) })),
    },
    spills: ratio(traffic),
    typicalSpills: ratio(traffic.filter(({ file }) => !file.startsWith('opensubdiv/eval-'))),
  };
}

const columns = {
  default: column({}),
  headroom: column({ allocator: 'ssa', enable: ['schedule'] }),
};

type Goal = [text: string, isMet: (measured: { value: number; fewer?: number }) => boolean];
const atMost = (most: number): Goal => [`at most ${most.toFixed(2)}`, ({ value }) => value <= most];
const nearOne: Goal = ['0.90 to 1.05', ({ value }) => value >= 0.9 && value <= 1.05];
const mostlySame: Goal = ['at least 85%', ({ value }) => value >= 0.85];
const noneFewer: Goal = ['none with fewer', ({ fewer }) => fewer === 0];

const rows = [
  ['gm107 registers', 'registers', nearOne, atMost(0.8)],
  ['gm107 instructions', 'instructions', atMost(1.05), atMost(1.05)],
  ['gm107 warps', 'warps', mostlySame, noneFewer],
  ['gk104 spills plus fills', 'spills', atMost(1), atMost(0.8)],
  ['the same without opensubdiv/eval-*', 'typicalSpills', atMost(1), atMost(0.5)],
] as const;

console.log("| Total over nouveau's total | Default | Goal | Headroom | Goal |");
console.log(`|${' --- |'.repeat(5)}`);
for (const [title, key, ...goals] of rows) {
  const cells = Object.values(columns).map((measured, position) => {
    const [goal, isMet] = goals[position];
    if (!isMet(measured[key])) process.exitCode = 1;
    return `${measured[key].text} | ${goal}: ${isMet(measured[key]) ? 'met' : 'MISSED'}`;
  });
  console.log(`| ${title} | ${cells.join(' | ')} |`);
}

const failures = columns.default.all.filter(({ driver }) => driver.failed === 'yes');
const successes = compiledByDriver(columns.default.all);
const warned = (all: Measured) => all.filter((shader) => shader.warned).length;
console.log(
  `\ndriver-may-fail catches ${warned(failures)} of nouveau's ${failures.length} failures, with ${warned(successes)} false alarms in ${successes.length} compiles.`,
);

for (const [title, key] of rows) {
  for (const [name, measured] of Object.entries(columns)) {
    for (const { file, ours, theirs } of measured[key].worst) {
      console.log(`${title}, ${name}: ${file} ${ours} against ${theirs}`);
    }
  }
}
