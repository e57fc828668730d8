/** How close the default settings come to nouveau's results, and how far the headroom settings beat them. */
import { median, quantile, sum } from 'simple-statistics';
import { compileKeepingState } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { nouveauBaseline, shadersIn } from './corpus';

/** The shaders that nouveau compiled, with its figures and ours. */
function measure(target: 'gm107' | 'gk104', settings: Settings) {
  const baseline = nouveauBaseline(target);
  return shadersIn('nouveau').flatMap(({ file, syntax }) => {
    const driver = baseline.get(file)!;
    if (driver.failed !== 'no') return [];
    const { result, compilation } = compileKeepingState(syntax, {
      overrides: { ...settings, target },
      depth: 'figures',
    });
    if (!result.stats) throw new Error(`${file} has status ${result.status} on ${target}`);
    const driverWarps = compilation!.limits.warps(Number(driver.gpr));
    return { file, driver, driverWarps, stats: result.stats };
  });
}

function ratio(pairs: { file: string; ours: number; theirs: number }[]) {
  const value = sum(pairs.map(({ ours }) => ours)) / sum(pairs.map(({ theirs }) => theirs));
  const each = pairs.filter(({ theirs }) => theirs > 0).map(({ ours, theirs }) => ours / theirs);
  return {
    value,
    text: `${value.toFixed(3)} (median ${median(each).toFixed(2)}, p90 ${quantile(each, 0.9).toFixed(2)})`,
    worstFirst: pairs.toSorted((a, b) => b.ours - b.theirs - (a.ours - a.theirs)),
  };
}

function column(settings: Settings) {
  const [maxwell, kepler] = [measure('gm107', settings), measure('gk104', settings)];
  const field = (name: 'gpr' | 'inst') =>
    ratio(
      maxwell.map(({ file, stats, driver }) => ({
        file,
        ours: stats[name],
        theirs: Number(driver[name]),
      })),
    );
  const traffic = kepler.map(({ file, stats, driver }) => ({
    file,
    ours: stats.spills + stats.fills,
    theirs: Number(driver.spill_st) + Number(driver.spill_ld),
  }));
  const same =
    maxwell.filter(({ stats, driverWarps }) => stats.warps === driverWarps).length / maxwell.length;
  const fewer = maxwell.filter(({ stats, driverWarps }) => stats.warps < driverWarps);
  return {
    registers: field('gpr'),
    instructions: field('inst'),
    warps: {
      value: same,
      fewer: fewer.length,
      text: `${(100 * same).toFixed(1)}% the same, ${fewer.length} with fewer`,
      worstFirst: fewer.map(({ file, stats, driver }) => ({
        file,
        ours: stats.gpr,
        theirs: Number(driver.gpr),
      })),
    },
    spills: ratio(traffic),
    typicalSpills: ratio(traffic.filter(({ file }) => !file.startsWith('opensubdiv/eval-'))),
  };
}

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

/** Each row has a cell for the default settings and one for headroom. */
export function measureAgreement() {
  const columns = [
    { name: 'default', ...column({}) },
    { name: 'headroom', ...column({ allocator: 'ssa', enable: ['schedule'] }) },
  ];
  return rows.map(([title, key, ...goals]) => ({
    title,
    cells: columns.map(({ name, [key]: measured }, position) => {
      const [goal, isMet] = goals[position];
      return { ...measured, column: name, goal, met: isMet(measured) };
    }),
  }));
}

/** The lines of the table in `docs/figures.md`, which leaves out the goals. */
export function agreementTable(agreement: ReturnType<typeof measureAgreement>) {
  return [
    "| Total over nouveau's total | Default | Goal | Headroom | Goal |",
    `|${' --- |'.repeat(5)}`,
    ...agreement.map(({ title, cells }) => {
      const texts = cells.map(
        ({ text, goal, met }) => `${text} | ${goal}: ${met ? 'met' : 'MISSED'}`,
      );
      return `| ${title} | ${texts.join(' | ')} |`;
    }),
  ];
}
