/**
 * Gives spilled values their slots, by a linear scan (Poletto and Sarkar, 1999) that reuses the slots
 * of dead values. A phi shares a slot with its sources where it can, because a move between slots
 * is a fill and a spill.
 */
import { insertAll, type Intervals, overlap } from '../../base/intervals';
import { NONE, type ValueId } from '../../machine/program';
import { writeTime } from './flow';
import type { Steps } from './steps';

export interface Slots {
  /** By value. */
  readonly of: Int32Array;
  readonly count: number;
}

/** Values that share a slot. */
interface Sharers {
  readonly values: ValueId[];
  /** When the slot is in use, in order. */
  readonly intervals: Intervals;
}

type SharersByValue = (Sharers | undefined)[];

/** Beyond this a group stops growing, which keeps the cost linear. */
const mostIntervals = 256;

export function assignSlots(steps: Steps, spilled: ReadonlySet<ValueId>): Slots {
  if (spilled.size === 0) return { of: new Int32Array(0), count: 0 };
  const of = new Int32Array(steps.program.values.count).fill(NONE);
  // An edge reads its slots a moment before it writes the phis', and the two must stay apart.
  const tenants = groupSharers(steps, spilled).map(({ values, intervals }) => ({
    values,
    size: steps.size[values[0]],
    from: intervals[0] - 1,
    to: intervals[intervals.length - 1] - 1,
    slot: NONE,
  }));
  const leaving = tenants.toSorted((a, b) => a.to - b.to);
  /** By size. */
  const vacant: number[][] = [[], [], []];
  let count = 0;
  let left = 0;
  for (const tenant of tenants.sort((a, b) => a.from - b.from)) {
    for (; leaving[left].to < tenant.from; left++) {
      vacant[leaving[left].size].push(leaving[left].slot);
    }
    if (vacant[tenant.size].length === 0) {
      if (count % tenant.size !== 0) vacant[1].push(count++);
      vacant[tenant.size].push(count);
      count += tenant.size;
    }
    tenant.slot = vacant[tenant.size].pop() as number;
    for (const value of tenant.values) of[value] = tenant.slot;
  }
  return { of, count };
}

function groupSharers({ program, flow, ranges }: Steps, spilled: ReadonlySet<ValueId>): Sharers[] {
  const groups: SharersByValue = new Array<undefined>(program.values.count).fill(undefined);
  for (const value of spilled) {
    groups[value] = { values: [value], intervals: ranges.intervalsOf(value) };
  }
  flow.phis.forEach((phis, block) => {
    for (const { result } of phis) {
      const group = groups[result];
      if (group === undefined) continue;
      for (const from of flow.predecessors(block)) {
        const write = [writeTime(flow.exit(from)), writeTime(flow.exit(from)) + 1];
        insertAll(group.intervals, write);
      }
    }
  });
  for (const { result, sources } of flow.phis.flat()) {
    for (const source of sources) join(groups, groups[result], groups[source]);
  }
  return [...new Set(Array.from(spilled, (value) => groups[value] as Sharers))];
}

function join(
  groups: SharersByValue,
  group: Sharers | undefined,
  other: Sharers | undefined,
): void {
  if (group === undefined || other === undefined || group === other) return;
  if (group.intervals.length + other.intervals.length > 2 * mostIntervals) return;
  if (overlap(group.intervals, other.intervals)) return;
  insertAll(group.intervals, other.intervals);
  for (const value of other.values) {
    group.values.push(value);
    groups[value] = group;
  }
}
