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

const standard = column({});
const headroom = column({ allocator: 'ssa', enable: ['schedule'] });
const rows = [
  [
    'gm107 registers',
    'registers',
    '0.90 to 1.05',
    standard.registers.value >= 0.9 && standard.registers.value <= 1.05,
    'at most 0.80',
    headroom.registers.value <= 0.8,
  ],
  [
    'gm107 instructions',
    'instructions',
    'at most 1.05',
    standard.instructions.value <= 1.05,
    'at most 1.05',
    headroom.instructions.value <= 1.05,
  ],
  [
    'gm107 warps',
    'warps',
    'at least 85%',
    standard.warps.value >= 0.85,
    'none with fewer',
    headroom.warps.fewer === 0,
  ],
  [
    'gk104 spills plus fills',
    'spills',
    'at most 1.00',
    standard.spills.value <= 1,
    'at most 0.80',
    headroom.spills.value <= 0.8,
  ],
  [
    'the same without opensubdiv/eval-*',
    'typicalSpills',
    'at most 1.00',
    standard.typicalSpills.value <= 1,
    'at most 0.50',
    headroom.typicalSpills.value <= 0.5,
  ],
] as const;

const verdict = (goal: string, met: boolean) => `${goal}: ${met ? 'met' : 'MISSED'}`;
console.log(
  "| Total over nouveau's total | Default | Goal | Headroom | Goal |\n| --- | --- | --- | --- | --- |",
);
for (const [title, key, goal, met, headroomGoal, headroomMet] of rows) {
  console.log(
    `| ${title} | ${standard[key].text} | ${verdict(goal, met)} | ${headroom[key].text} | ${verdict(headroomGoal, headroomMet)} |`,
  );
  if (!met || !headroomMet) process.exitCode = 1;
}

const failures = standard.all.filter(({ driver }) => driver.failed === 'yes');
const successes = compiledByDriver(standard.all);
const warned = (all: Measured) => all.filter((shader) => shader.warned).length;
console.log(
  `\ndriver-may-fail catches ${warned(failures)} of nouveau's ${failures.length} failures, with ${warned(successes)} false alarms in ${successes.length} compiles.`,
);

for (const [title, key] of rows) {
  for (const [name, measured] of Object.entries({ default: standard, headroom })) {
    for (const { file, ours, theirs } of measured[key].worst)
      console.log(`${title}, ${name}: ${file} ${ours} against ${theirs}`);
  }
}
