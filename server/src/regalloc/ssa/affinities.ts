/**
 * Finds the values that need no copy if they get related registers: the members of a tuple, a tied
 * source and its result, and a phi and its sources.
 */
import type { Cell } from '../../machine/instruction-table';
import { resultsIn, sourcesIn, tiedSourceOf } from '../../machine/operands';
import {
  type InstructionId,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { readTime, writeTime } from './flow';
import type { Steps } from './steps';

/** An operand that is a tuple or fixed. */
export interface Tuple {
  readonly operand: Operand;
  readonly alignment: number;
  /** When its members must be in place. */
  readonly time: number;
  settled: boolean;
}

/**
 * One coalescing preference of a value: to be part of a tuple, or to share a partner's register at
 * `time`.
 */
export interface Affinity {
  readonly tuple: Tuple | null;
  readonly partner: ValueId;
  readonly time: number;
  readonly next: Affinity | null;
}

export class Affinities {
  readonly tuples: Tuple[] = [];
  /** By value: the head of its list, with the earliest wish first. */
  readonly of: (Affinity | null)[];

  constructor(private readonly steps: Steps) {
    const { flow, byBlock, program } = steps;
    this.of = new Array<Affinity | null>(program.values.count).fill(null);
    for (let block = byBlock.length - 1; block >= 0; block--) {
      const blockSteps = byBlock[block];
      for (let index = blockSteps.length - 1; index >= 0; index--) {
        const { instruction, constrained, position } = blockSteps[index];
        if (constrained && instruction !== null) this.addInstruction(instruction, position);
      }
      for (const { result, sources } of flow.phis[block]) {
        if (!steps.isRead(result)) continue;
        flow.predecessors(block).forEach((from, edge) => {
          if (flow.reachable[from]) this.pair(result, sources[edge], readTime(flow.exit(from)));
        });
      }
    }
  }

  private addInstruction(id: InstructionId, position: number): void {
    const { table, file } = this.steps;
    for (const result of resultsIn(table, id, file)) {
      this.addTuple(result, writeTime(position));
      if (table.tiedTo(result) === NONE) continue;
      const overwritten = table.members(tiedSourceOf(table, id, result));
      if (overwritten.length !== table.memberCount(result)) continue;
      table
        .members(result)
        .forEach((value, member) => this.pair(value, overwritten[member], readTime(position)));
    }
    for (const source of sourcesIn(table, id, file)) this.addTuple(source, readTime(position));
  }

  private addTuple(cell: Cell, time: number): void {
    if (!this.steps.table.isPinned(cell)) return;
    const operand = this.steps.table.describe(cell);
    const tuple = { operand, alignment: this.steps.alignmentOf(cell), time, settled: false };
    this.tuples.push(tuple);
    for (const value of operand.values) this.add(value, tuple, PADDING, time);
  }

  private pair(one: ValueId, other: ValueId, time: number): void {
    if (one === PADDING || other === PADDING || one === other) return;
    this.add(one, null, other, time);
    this.add(other, null, one, time);
  }

  private add(value: ValueId, tuple: Tuple | null, partner: ValueId, time: number): void {
    if (value !== PADDING) this.of[value] = { tuple, partner, time, next: this.of[value] };
  }
}
