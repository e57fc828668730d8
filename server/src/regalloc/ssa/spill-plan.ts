/**
 * Decides which values leave their registers, and where, so that the demand fits the budget (Braun
 * and Hack, "Register spilling and live-range splitting for SSA-form programs", 2009).
 *
 * Two departures save reloads on edges: a join keeps only what all its predecessors have, and a
 * loop does not start with a value that it would have to reload just to go round again. The plan
 * lists no reloads, because a value that is not in a register is reloaded where it is next read.
 */
import type { InstructionTable } from '../../machine/instruction-table';
import { type InstructionId, NONE, PADDING, type ValueId } from '../../machine/program';
import type { SpillChoice } from '../allocator';
import { NEVER } from '../live-ranges';
import { NextUses } from './next-use';
import type { Step, Steps } from './steps';

export interface SpillPlan {
  /** In layout order. A value that its instruction reads leaves once it has been read. */
  readonly evictions: readonly { readonly position: number; readonly value: ValueId }[];
  /** By join: the values and phi results that may start in registers. Absent means all. */
  readonly atEntry: readonly (readonly ValueId[] | undefined)[];
  /** By value: the position at which it first leaves, or `NEVER`. */
  readonly firstEviction: Int32Array;
  /**
   * By value: whether to store it at its definition. That is done when it runs no more often than
   * stores at its evictions would.
   */
  readonly spillEarly: Uint8Array;
  readonly choices: SpillChoice[];
}

/**
 * Evicting a value costs less if it is already stored, and less still if it can be remade. The
 * distance to its next use is multiplied by these, so that it is chosen sooner.
 */
const storedWeight = 2;
const cheapWeight = 4;

export function planSpills(steps: Steps, budget: number): SpillPlan {
  const count = steps.program.values.count;
  const plan: Draft = {
    evictions: [],
    atEntry: [],
    firstEviction: new Int32Array(count).fill(NEVER),
    spillEarly: new Uint8Array(count),
    choices: [],
  };
  if (steps.need.some((need) => need > budget)) new Planner(steps, budget, plan).run();
  return plan;
}

export function spillChoice(
  steps: Steps,
  value: ValueId,
  runnerUp: ValueId | undefined,
  distance: (value: ValueId) => number,
): SpillChoice {
  return {
    value,
    remade: steps.cheap[value] === 1,
    measure: 'next-use',
    score: distance(value),
    runnerUp: runnerUp === undefined ? null : { value: runnerUp, score: distance(runnerUp) },
    lastResort: false,
  };
}

interface Draft extends SpillPlan {
  readonly evictions: { position: number; value: ValueId }[];
  readonly atEntry: (ValueId[] | undefined)[];
}

class Planner {
  /** The values in registers, each one's index in that list, and their total size. */
  private readonly resident: ValueId[] = [];
  private readonly indexOf: Int32Array;
  private units = 0;
  private readonly atExit: ValueId[][] = [];
  /** By value: the position of its next use in layout order, and that of its latest. */
  private readonly nextUse: Int32Array;
  private readonly lastUse: Int32Array;
  private readonly votes: Int32Array;
  private readonly nextUses: NextUses;
  private readonly loopNeed: Int32Array;
  private block = 0;
  private position = 0;
  private exit = 0;

  constructor(
    private readonly steps: Steps,
    private readonly budget: number,
    private readonly plan: Draft,
  ) {
    const count = steps.program.values.count;
    this.indexOf = new Int32Array(count).fill(NONE);
    this.nextUse = steps.firstUse.slice();
    this.lastUse = new Int32Array(count);
    this.votes = new Int32Array(count);
    this.nextUses = new NextUses(steps);
    this.loopNeed = needOfLoops(steps);
  }

  run(): void {
    const { flow, byBlock } = this.steps;
    for (let block = 0; block < byBlock.length; block++) {
      if (!flow.reachable[block]) continue;
      [this.block, this.position, this.exit] = [block, flow.entry(block), flow.exit(block)];
      this.nextUses.load(block);
      while (this.resident.length > 0) this.remove(this.resident[0]);
      for (const value of this.chooseEntry(block)) this.add(value);
      for (const step of byBlock[block]) this.visit(step);
      this.atExit[block] = this.resident.slice();
      for (const header of flow.successors(block)) if (header <= block) this.trimLoopEntry(header);
    }
  }

  private chooseEntry(block: number): ValueId[] {
    const { flow, liveness } = this.steps;
    const predecessors = flow.earlierPredecessors(block);
    const { votes } = this;
    for (const other of predecessors) for (const value of this.atExit[other]) votes[value]++;
    const liveIn = liveness.liveIn[block];
    const everywhere = (value: ValueId): boolean => votes[value] === predecessors.length;
    let chosen = liveIn.filter(everywhere);
    if (flow.isJoin(block)) {
      const phis = flow.phis[block]
        .map(({ result }) => result)
        .filter((value) => this.steps.isRead(value));
      const offered = [...phis, ...chosen];
      chosen =
        flow.latch[block] === NONE
          ? this.takeNearest(offered, this.budget)
          : this.chooseLoopEntry(block, [...phis, ...liveIn], offered);
      this.recordDropped(offered, chosen, block);
      this.plan.atEntry[block] = chosen;
    }
    for (const other of predecessors) for (const value of this.atExit[other]) votes[value] = 0;
    return chosen;
  }

  /** What the loop reads comes first. What only passes through stays if the loop has room for it. */
  private chooseLoopEntry(header: number, live: ValueId[], offered: ValueId[]): ValueId[] {
    const { flow } = this.steps;
    const end = flow.exit(flow.latch[header]);
    const passes = (value: ValueId): boolean => this.nextUse[value] > end;
    const read = this.takeNearest(
      live.filter((value) => !passes(value)),
      this.budget,
    );
    const ownNeed = this.loopNeed[header] - this.unitsOf(live.filter(passes));
    const room = this.budget - Math.max(ownNeed, this.unitsOf(read));
    return [...read, ...this.takeNearest(offered.filter(passes), room)];
  }

  private trimLoopEntry(header: number): void {
    const { definingBlock } = this.steps;
    this.plan.atEntry[header] = this.plan.atEntry[header]?.filter(
      (value) => definingBlock[value] === header || this.indexOf[value] !== NONE,
    );
  }

  private takeNearest(values: ValueId[], room: number): ValueId[] {
    if (this.unitsOf(values) <= room) return values;
    let left = room;
    return values
      .toSorted((a, b) => this.priority(a) - this.priority(b))
      .filter((value) => (left -= this.steps.size[value]) >= 0);
  }

  private recordDropped(offered: ValueId[], chosen: ValueId[], block: number): void {
    const kept = new Set(chosen);
    const runnerUp = chosen.reduce<ValueId | undefined>(
      (best, value) =>
        best === undefined || this.priority(value) > this.priority(best) ? value : best,
      undefined,
    );
    const edgeBlock = this.steps.flow.earlierPredecessors(block)[0];
    for (const value of offered) if (!kept.has(value)) this.record(value, runnerUp, edgeBlock);
  }

  private visit(step: Step): void {
    const { used, usedNext, dies } = this.steps;
    const { instruction } = step;
    this.position = step.position;
    for (let use = step.firstUse; use < step.endUse; use++) {
      this.nextUse[used.at(use)] = usedNext.at(use);
      this.lastUse[used.at(use)] = step.position;
      if (instruction !== null) this.add(used.at(use));
    }
    if (instruction === null) return;
    this.makeRoom(step.copies, null);
    for (let use = step.firstUse; use < step.endUse; use++) {
      if (dies.at(use)) this.remove(used.at(use));
    }
    this.makeRoom(step.written, instruction);
    const { table, file } = this.steps;
    for (let cell = table.firstResult(instruction); cell < table.firstSource(instruction); cell++) {
      const value = table.valueIn(cell, file);
      if (value !== PADDING && this.steps.isRead(value)) this.add(value);
    }
  }

  /**
   * Evicts values until `units` more fit. The sources of `reader` may go too, since it has read
   * them. If nothing can go, assignment reports the failure.
   */
  private makeRoom(units: number, reader: InstructionId | null): void {
    while (this.units + units > this.budget) {
      let victim: ValueId | undefined;
      let runnerUp: ValueId | undefined;
      let highest = -1;
      let second = -1;
      for (const value of this.resident) {
        const priority = this.priority(value);
        if (priority <= second) continue;
        const isSource = this.lastUse[value] === this.position;
        if (isSource && (reader === null || killsLate(this.steps.table, reader, value))) continue;
        if (priority > highest) {
          runnerUp = victim;
          second = highest;
          victim = value;
          highest = priority;
        } else {
          runnerUp = value;
          second = priority;
        }
      }
      if (victim === undefined) return;
      this.record(victim, runnerUp, this.block);
      this.plan.evictions.push({ position: this.position, value: victim });
      this.remove(victim);
    }
  }

  private record(value: ValueId, runnerUp: ValueId | undefined, block: number): void {
    const { plan, steps } = this;
    const { blocks } = steps.program;
    if (blocks[block].loopDepth >= blocks[steps.definingBlock[value]].loopDepth) {
      plan.spillEarly[value] = 1;
    }
    if (plan.firstEviction[value] !== NEVER) return;
    plan.firstEviction[value] = this.position;
    plan.choices.push(spillChoice(steps, value, runnerUp, (other) => this.distance(other)));
  }

  private distance(value: ValueId): number {
    const next = this.nextUse[value];
    if (next <= this.exit) return next - this.position;
    return this.exit - this.position + this.nextUses.fromExit[value];
  }

  private priority(value: ValueId): number {
    const stored = this.plan.firstEviction[value] !== NEVER;
    const weight = this.steps.cheap[value] ? cheapWeight : stored ? storedWeight : 1;
    return this.distance(value) * weight;
  }

  private unitsOf(values: readonly ValueId[]): number {
    return values.reduce((units, value) => units + this.steps.size[value], 0);
  }

  private add(value: ValueId): void {
    if (this.indexOf[value] !== NONE) return;
    this.indexOf[value] = this.resident.push(value) - 1;
    this.units += this.steps.size[value];
  }

  private remove(value: ValueId): void {
    const last = this.resident.pop() as ValueId;
    if (last !== value) {
      this.resident[this.indexOf[value]] = last;
      this.indexOf[last] = this.indexOf[value];
    }
    this.indexOf[value] = NONE;
    this.units -= this.steps.size[value];
  }
}

function killsLate(table: InstructionTable, id: InstructionId, value: ValueId): boolean {
  for (let cell = table.firstSource(id); cell < table.end(id); cell++) {
    if (table.isKilledLate(cell) && table.value(cell) === value) return true;
  }
  return false;
}

/** By header: the most that any block of its loop needs. */
function needOfLoops({ flow, need }: Steps): Int32Array {
  const most = need.slice();
  for (let block = need.length - 1; block >= 0; block--) {
    const around = flow.loop[block] === block ? flow.outerLoop[block] : flow.loop[block];
    if (around !== NONE) most[around] = Math.max(most[around], most[block]);
  }
  return most;
}
