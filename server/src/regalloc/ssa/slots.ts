/**
 * Gives spilled values their slots, by a linear scan (Poletto and Sarkar, 1999) that reuses the slots
 * of dead values. A phi shares a slot with its sources where it can, because a move between slots
 * is a fill and a spill.
 */
import { NONE, type ValueId } from '../../machine/program';
import { writeTime } from './flow';
import type { Steps } from './steps';

export interface Slots {
  /** By value. */
  readonly of: Int32Array;
  readonly count: number;
}

type Interval = readonly [from: number, to: number];

/** Values that share a slot. */
interface Web {
  readonly values: ValueId[];
  /** When the slot is in use, in order. */
  intervals: Interval[];
}

type WebsByValue = (Web | undefined)[];

/** Beyond this a web stops growing, which keeps the cost linear. */
const mostIntervals = 256;

export function assignSlots(steps: Steps, spilled: ReadonlySet<ValueId>): Slots {
  if (spilled.size === 0) return { of: new Int32Array(0), count: 0 };
  const of = new Int32Array(steps.program.values.length).fill(NONE);
  // An edge reads its slots a moment before it writes the phis', and the two must stay apart.
  const tenants = buildWebs(steps, spilled).map(({ values, intervals }) => ({
    values,
    size: steps.size[values[0]],
    from: intervals[0][0] - 1,
    to: intervals[intervals.length - 1][1],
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

function buildWebs(steps: Steps, spilled: ReadonlySet<ValueId>): Web[] {
  const { flow } = steps;
  const webs: WebsByValue = new Array<undefined>(steps.program.values.length).fill(undefined);
  for (const value of spilled) {
    webs[value] = { values: [value], intervals: intervalsOf(steps, value) };
  }
  flow.phis.forEach((phis, block) => {
    for (const { result } of phis) {
      const web = webs[result];
      if (web === undefined) continue;
      const writes = flow.predecessors(block).map((from) => writeTime(flow.exit(from)));
      web.intervals = inOrder([...web.intervals, ...writes.map((time): Interval => [time, time])]);
    }
  });
  for (const { result, sources } of flow.phis.flat()) {
    for (const source of sources) join(webs, webs[result], webs[source]);
  }
  return [...new Set(Array.from(spilled, (value) => webs[value] as Web))];
}

function join(webs: WebsByValue, web: Web | undefined, other: Web | undefined): void {
  if (web === undefined || other === undefined || web === other) return;
  if (web.intervals.length + other.intervals.length > mostIntervals) return;
  const intervals = inOrder([...web.intervals, ...other.intervals]);
  if (intervals.some(([from], index) => index > 0 && from <= intervals[index - 1][1])) return;
  web.intervals = intervals;
  for (const value of other.values) {
    web.values.push(value);
    webs[value] = web;
  }
}

function intervalsOf({ ranges }: Steps, value: ValueId): Interval[] {
  const intervals: Interval[] = [];
  for (let range = ranges.first[value]; range !== NONE; range = ranges.next[range]) {
    intervals.push([ranges.from[range], ranges.to[range]]);
  }
  return intervals;
}

function inOrder(intervals: Interval[]): Interval[] {
  return intervals.sort((a, b) => a[0] - b[0]);
}
