/**
 * Decides which value is in which register at the start of a block. `edges.ts` later inserts the
 * copies and fills that put them there.
 */
import { type MachinePhi, NONE, type ValueId } from '../../machine/program';
import { adopt } from './arrange';
import { type Assignment, dismiss, squeeze } from './assignment';
import { readTime } from './flow';
import { FREE } from './registers';

/** How many of a phi's sources suggest a register for it. */
const mostSuggestions = 4;

export class EntryAssigner {
  /** By value: the block, plus one, at whose entry it was last wanted in a register. */
  private readonly wantedIn: Int32Array;
  private readonly votes: Int32Array;
  private readonly scratch: Int32Array;
  private lastEntered = NONE;

  constructor(private readonly assignment: Assignment) {
    const count = assignment.steps.program.values.count;
    this.wantedIn = new Int32Array(count);
    this.votes = new Int32Array(count);
    this.scratch = new Int32Array(count).fill(NONE);
  }

  enter(block: number): void {
    const { steps, plan, registers, atEntry } = this.assignment;
    const { flow } = steps;
    const planned = plan.atEntry[block];
    for (const value of planned ?? steps.liveness.liveIn[block]) this.wantedIn[value] = block + 1;
    const previous = this.lastEntered;
    this.lastEntered = block;
    if (!flow.isJoin(block) && flow.predecessors(block)[0] === previous) return this.carryOn(block);
    this.inherit(block);
    if (!flow.isJoin(block)) return;

    const phis = flow.phis[block].filter(({ result }) =>
      planned === undefined ? steps.isRead(result) : this.wantedIn[result] === block + 1,
    );
    const arrivals = this.placePhis(block, phis);
    if (planned !== undefined && flow.latch[block] !== NONE) {
      // What a loop reads is reloaded before it rather than on every trip.
      for (const value of planned) {
        if (registers.of[value] !== NONE || steps.definingBlock[value] === block) continue;
        registers.stored[value] = 1;
        arrivals.push(value);
      }
    }
    this.admit(block, arrivals);
    atEntry[block] = registers.residents();
  }

  /** The registers are as the only predecessor left them, so only the values that end on the edge must go. */
  private carryOn(block: number): void {
    const { registers } = this.assignment;
    for (let unit = 0; unit < registers.used; unit++) {
      const value = registers.content[unit];
      if (value !== FREE && this.wantedIn[value] !== block + 1) registers.release(value);
    }
  }

  /** Keeps the values that every predecessor so far has in a register, where the first has them. */
  private inherit(block: number): void {
    const { steps, registers, homes, atExit } = this.assignment;
    const { votes, wantedIn } = this;
    const predecessors = steps.flow.earlierPredecessors(block);
    registers.clear();
    if (predecessors.length === 0) return;
    const first = atExit[predecessors[0]];
    for (const { value, stored } of first) {
      votes[value] = 1;
      registers.stored[value] = Number(stored);
    }
    for (let index = 1; index < predecessors.length; index++) {
      for (const { value, stored } of atExit[predecessors[index]]) {
        votes[value]++;
        if (!stored) registers.stored[value] = 0;
      }
    }
    for (const { value, register } of first) {
      if (wantedIn[value] === block + 1 && votes[value] === predecessors.length) {
        registers.occupy(value, register);
      }
    }
    // If the arms have a value in different registers, one of them must copy it. Prefer the value's
    // home as the destination.
    for (const { value, register } of predecessors.length > 1 ? atExit[predecessors[1]] : []) {
      if (registers.of[value] === NONE || homes.of[value] !== register) continue;
      if (!registers.accepts(value, register)) continue;
      registers.release(value);
      registers.occupy(value, register);
    }
  }

  /** Puts each phi where the most of its sources are, and returns those whose places were taken. */
  private placePhis(block: number, phis: readonly MachinePhi[]): ValueId[] {
    const { steps, registers, homes } = this.assignment;
    // The sources on a loop's back edge have no registers yet and will aim for the home, so there
    // the home counts for more than one source.
    const homeWeight = steps.flow.latch[block] === NONE ? 0.5 : 1.5;
    const suggestions = this.registersOfSources(block, phis);
    const unplaced: ValueId[] = [];
    phis.forEach(({ result }, index) => {
      const home = homes.of[result];
      const merit = (register: number): number =>
        suggestions[index].filter((other) => other === register).length +
        (register === home ? homeWeight : 0);
      const best = [home, ...suggestions[index]]
        .filter((register) => registers.accepts(result, register))
        .reduce((a, b) => (a === NONE || merit(b) > merit(a) ? b : a), NONE);
      registers.stored[result] = 0;
      if (best === NONE) unplaced.push(result);
      else registers.occupy(result, best);
    });
    return unplaced;
  }

  private registersOfSources(block: number, phis: readonly MachinePhi[]): number[][] {
    const { steps, atExit } = this.assignment;
    const suggestions = phis.map((): number[] => []);
    if (phis.length === 0) return suggestions;
    for (const from of steps.flow.earlierPredecessors(block).slice(0, mostSuggestions)) {
      const edge = steps.flow.phiSource[from];
      for (const { value, register } of atExit[from]) this.scratch[value] = register;
      phis.forEach(({ sources }, index) => suggestions[index].push(this.scratch[sources[edge]]));
      for (const { value } of atExit[from]) this.scratch[value] = NONE;
    }
    return suggestions;
  }

  private admit(block: number, arrivals: readonly ValueId[]): void {
    const { assignment } = this;
    const { steps, registers } = assignment;
    const time = readTime(steps.flow.entry(block));
    let waiting = arrivals.filter((value) => {
      const register = registers.choose(value, time);
      if (register !== NONE) registers.occupy(value, register);
      return register === NONE;
    });
    if (waiting.length === 0) return;
    const arrangement = squeeze(assignment, {
      problem: () => ({ claims: [], arrivals: waiting, lifetime: () => 'lasting', time }),
      victims: () => [[...waiting, ...registers.residents().map(({ value }) => value)]],
      evict: (victim) => {
        waiting = waiting.filter((value) => value !== victim);
        dismiss(assignment, victim);
      },
    });
    // Any value may start in its slot, so some arrangement is always found.
    if (arrangement !== null) adopt(arrangement, registers, steps.table);
  }
}
