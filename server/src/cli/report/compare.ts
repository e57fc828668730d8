/** Sets two runs side by side. Totals count only the shaders that are in both. */
import { sum } from 'simple-statistics';
import { type Pairing, pairShaders } from './pairing';
import type { Run } from './runs';

export interface Change {
  readonly name: string;
  readonly before: number;
  readonly after: number;
}

export interface Statistic {
  readonly field: string;
  readonly higherIsBetter: boolean;
  readonly before: number;
  readonly after: number;
  readonly helped: readonly Change[];
  readonly hurt: readonly Change[];
}

export interface Comparison extends Omit<Pairing, 'pairs'> {
  readonly statistics: readonly Statistic[];
  /** How many of the shared shaders have approximate figures. */
  readonly approximate: number;
  /** Each way in which a shader's target differs between the runs, such as "gm107 -> gk104". */
  readonly targetChanges: readonly string[];
  /** How many of the shared shaders have a different wave size in each run. */
  readonly waveSizeChanges: number;
}

const leading = ['inst', 'gpr', 'demand', 'warps', 'spills', 'fills', 'local'];

export function compareRuns(beforeRun: Run, afterRun: Run): Comparison {
  const { pairs, ...pairing } = pairShaders(beforeRun, afterRun);
  const changes = new Map<string, Change[]>(leading.map((field) => [field, []]));
  const targetChanges = new Set<string>();
  let approximate = 0;
  for (const { name, before, after } of pairs) {
    if (before.isApproximate || after.isApproximate) approximate++;
    if (before.target && after.target && before.target !== after.target) {
      targetChanges.add(`${before.target} -> ${after.target}`);
    }
    for (const [field, value] of before.figures) {
      const now = after.figures.get(field);
      if (now === undefined) continue;
      if (!changes.has(field)) changes.set(field, []);
      changes.get(field)?.push({ name, before: value, after: now });
    }
  }
  const statistics = [...changes]
    .filter(([, all]) => all.length > 0)
    .map(([field, all]) => summarise(field, all));
  const waveSizeChanges = pairs.filter(
    ({ before, after }) => before.waveSize && after.waveSize && before.waveSize !== after.waveSize,
  ).length;
  return {
    ...pairing,
    statistics,
    approximate,
    targetChanges: [...targetChanges],
    waveSizeChanges,
  };
}

function summarise(field: string, changes: readonly Change[]): Statistic {
  const higherIsBetter = field === 'warps';
  const fell = changes.filter(({ before, after }) => after < before);
  const rose = changes.filter(({ before, after }) => after > before);
  const [helped, hurt] = higherIsBetter ? [rose, fell] : [fell, rose];
  return { field, higherIsBetter, ...totalOf(changes), helped, hurt };
}

export function totalOf(changes: readonly Change[]): { before: number; after: number } {
  return {
    before: sum(changes.map(({ before }) => before)),
    after: sum(changes.map(({ after }) => after)),
  };
}
