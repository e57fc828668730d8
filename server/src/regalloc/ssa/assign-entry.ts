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
    const wanted = planned ?? steps.liveness.liveIn[block];
    for (let at = 0; at < wanted.length; at++) this.wantedIn[wanted[at]] = block + 1;
    if (this.findsRegistersAsLeft(block)) this.carryOn(block);
    else this.inherit(block);
    this.lastEntered = block;
    if (!flow.isJoin(block)) return;
    if (planned || flow.phis[block].length > 0) this.addArrivals(block, planned);
    atEntry[block] = registers.residents();
  }

  /** Whether every predecessor so far has left the registers as they now are. */
  private findsRegistersAsLeft(block: number): boolean {
    const { steps, atExit } = this.assignment;
    if (this.lastEntered === NONE) return false;
    for (const from of steps.flow.predecessors(block)) {
      if (from < block && atExit[from] !== atExit[this.lastEntered]) return false;
    }
    return true;
  }

  private addArrivals(block: number, planned: readonly ValueId[] | undefined): void {
    const { steps, registers } = this.assignment;
    const { flow } = steps;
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
  }

  /** Only the values that end on the edges must go. */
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
    const suggesting = steps.flow.earlierPredecessors(block).slice(0, mostSuggestions);
    const suggestions = suggesting.map((from) => this.registersOfSources(from, phis));
    const unplaced: ValueId[] = [];
    for (let index = 0; index < phis.length; index++) {
      const { result } = phis[index];
      const home = homes.of[result];
      let best = registers.accepts(result, home) ? home : NONE;
      let most = best === NONE ? 0 : homeWeight + countOf(home, suggestions, index);
      for (const fromEdge of suggestions) {
        const merit = countOf(fromEdge[index], suggestions, index);
        if (merit <= most || !registers.accepts(result, fromEdge[index])) continue;
        best = fromEdge[index];
        most = merit;
      }
      registers.stored[result] = 0;
      if (best === NONE) unplaced.push(result);
      else registers.occupy(result, best);
    }
    return unplaced;
  }

  /** For each phi: where a predecessor leaves its source, or `NONE`. */
  private registersOfSources(from: number, phis: readonly MachinePhi[]): number[] {
    const { steps, atExit } = this.assignment;
    const edge = steps.flow.phiSource[from];
    for (const { value, register } of atExit[from]) this.scratch[value] = register;
    const found = phis.map(({ sources }) => this.scratch[sources[edge]]);
    for (const { value } of atExit[from]) this.scratch[value] = NONE;
    return found;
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

/** How many edges suggest a register for the phi at `index`. */
function countOf(register: number, suggestions: readonly number[][], index: number): number {
  let count = 0;
  for (const fromEdge of suggestions) if (fromEdge[index] === register) count++;
  return count;
}
