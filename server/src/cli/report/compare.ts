/** Sets two runs side by side. Totals count only the shaders that are in both. */
import { sum } from 'simple-statistics';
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

export interface Comparison {
  readonly statistics: readonly Statistic[];
  readonly lost: readonly string[];
  readonly gained: readonly string[];
  /** How many of the shared shaders have approximate figures. */
  readonly approximate: number;
}

/** Fields that describe a shader or its run, and measure nothing. */
const labels = new Set(['type', 'cached', 'approximate']);
const leading = ['inst', 'gpr', 'demand', 'warps', 'spills', 'fills', 'local'];

export function compareRuns(before: Run, after: Run): Comparison {
  const changes = new Map<string, Change[]>(leading.map((field) => [field, []]));
  let approximate = 0;
  for (const [name, old] of before) {
    const fresh = after.get(name);
    if (!fresh) continue;
    if (old.get('approximate') || fresh.get('approximate')) approximate++;
    for (const [field, value] of old) {
      const now = fresh.get(field);
      if (now === undefined || labels.has(field)) continue;
      if (!changes.has(field)) changes.set(field, []);
      changes.get(field)?.push({ name, before: value, after: now });
    }
  }
  const onlyIn = (run: Run, other: Run): string[] =>
    [...run.keys()].filter((name) => !other.has(name)).sort();
  const statistics = [...changes]
    .filter(([, all]) => all.length > 0)
    .map(([field, all]) => summarise(field, all));
  return { statistics, lost: onlyIn(before, after), gained: onlyIn(after, before), approximate };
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
