/** Sends webs to memory, and lays out their slots. */
import FlatQueue from 'flatqueue';
import { NONE, type ValueId } from '../../machine/program';
import { roundUp } from '../../ops/bits';
import type { SpillChoice } from '../allocator';
import { NEVER } from '../live-ranges';
import type { Plan } from './plan';
import type { Choice } from './simplify';
import { Home, isCheap, type ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

/** The values of one web keep their offsets in memory, so its phis need no copy and its tuples move whole. */
interface SlotGroup {
  readonly members: readonly { readonly value: ValueId; readonly offset: number }[];
  readonly width: number;
}

export interface SlotLayout {
  /** By value. */
  readonly slotOf: Int32Array;
  readonly slots: number;
}

export class Spills {
  readonly choices: SpillChoice[] = [];
  private readonly groups: SlotGroup[] = [];

  constructor(private readonly facts: ValueFacts) {}

  /** Returns whether the web held anything to spill. */
  add(web: Web, webs: Webs, choice?: Choice): boolean {
    const { home, slotOwner, program } = this.facts;
    const values = webs.spillableValues(web);
    const { score = 0, lastResort = false, runnerUp: rival } = choice ?? {};
    const runnerUp = rival
      ? { value: webs.spillableValues(rival.web)[0], score: rival.score }
      : null;
    for (const value of values) {
      home[value] = isCheap(this.facts, value) ? Home.Remade : Home.Slot;
      this.choices.push({
        value,
        remade: home[value] === Home.Remade,
        measure: 'weight-over-degree',
        score,
        runnerUp,
        lastResort,
      });
    }
    const stored = values.filter((value) => home[value] === Home.Slot);
    const shareOffset = stored.every((value) => webs.offsetOf(value) === webs.offsetOf(stored[0]));
    const members = stored.map((value) => ({
      value,
      offset: shareOffset ? 0 : webs.offsetOf(value),
    }));
    const owners: ValueId[] = [];
    for (const { value, offset } of members) slotOwner[value] = owners[offset] ??= value;
    const width = members.reduce(
      (most, { value, offset }) => Math.max(most, offset + program.values.size(value)),
      0,
    );
    if (width > 0) this.groups.push({ members, width });
    return values.length > 0;
  }

  /** A slot is used again once the group in it is dead for good. */
  assignSlots(plan: Plan): SlotLayout {
    const { program, file } = this.facts;
    const slotOf = new Int32Array(program.values.count).fill(NONE);
    const lives = this.groups.map((group) => lifeOf(group, plan));
    const vacancies = new Map<number, FlatQueue<number>>();
    let slots = 0;
    for (const { members, width, start, end } of lives.sort(
      (first, second) => first.start - second.start,
    )) {
      const byEnd = vacancies.get(width) ?? new FlatQueue<number>();
      vacancies.set(width, byEnd);
      const alignment = program.files[file].alignment(width);
      const slot =
        (byEnd.peekValue() ?? Infinity) <= start
          ? (byEnd.pop() as number)
          : roundUp(slots, alignment);
      byEnd.push(slot, end);
      slots = Math.max(slots, slot + width);
      for (const { value, offset } of members) slotOf[value] = slot + offset;
    }
    return { slotOf, slots };
  }
}

function lifeOf(
  { members, width }: SlotGroup,
  { ranges }: Plan,
): SlotGroup & { start: number; end: number } {
  let [start, end] = [NEVER, 0];
  for (const { value } of members) {
    start = Math.min(start, ranges.birth(value));
    end = Math.max(end, ranges.death(value));
  }
  return { members, width, start, end };
}
