/**
 * What both allocators take and give. Each allocates one file at a time, in place: it sets the
 * register of that file's operands and inserts transfers, ignoring all else in the program. A block
 * that changes gets a new list, so whoever holds the old one still sees the code as it was. Phis
 * stay where they are, as the checker's record of what the copies on each edge were for.
 */
import type { Origin } from '../base/locations';
import type { InstructionTable } from '../machine/instruction-table';
import type { Liveness } from '../machine/liveness';
import { resultsIn, sourcesIn } from '../machine/operands';
import {
  type InstructionId,
  type MachineProgram,
  NONE,
  PADDING,
  type ValueId,
} from '../machine/program';

export interface AllocationJob {
  readonly program: MachineProgram;
  readonly file: number;
  /** In units. */
  readonly budget: number;
  readonly liveness: Liveness;
  /** In units, with ties counted. */
  readonly peakDemand: number;
  readonly enabled: ReadonlySet<string>;
}

/** Why this value left its register rather than another. */
export interface SpillChoice {
  readonly value: ValueId;
  /** Made again at its uses instead of being stored and reloaded. */
  readonly remade: boolean;
  /** The lowest weight over degree goes first; or the furthest next use, in instructions. */
  readonly measure: 'weight-over-degree' | 'next-use';
  readonly score: number;
  readonly runnerUp: { readonly value: ValueId; readonly score: number } | null;
  /** A constrained tuple, spilled because nothing else was left. */
  readonly lastResort: boolean;
}

export interface Allocation {
  readonly kind: 'allocated';
  /** The highest unit used, plus one. */
  readonly units: number;
  readonly slots: number;
  readonly spillChoices: readonly SpillChoice[];
  /** The register that each phi's result starts in, by value; `NONE` when it starts in a slot. */
  readonly phiRegisters: Int32Array;
  /** Colouring attempts; 1 for an allocator that needs no second. */
  readonly rounds: number;
  readonly usedLastResort: boolean;
}

/** All but `uncoloured` say why a value cannot spill. That one could, in a further round. */
export type StuckReason =
  'operand' | 'spill-temporary' | 'constrained-tuple' | 'fixed' | 'uncoloured';

export interface AllocationFailure {
  readonly kind: 'failed';
  /**
   * `instruction` when one instruction alone needs `needed` units, more than the budget, and
   * `minimum` when the driver never reports fewer than that.
   */
  readonly cause: 'instruction' | 'minimum' | 'no-candidates' | 'out-of-rounds';
  readonly origin: Origin;
  readonly needed: number;
  readonly stuck: readonly { readonly value: ValueId; readonly reason: StuckReason }[];
}

export type Allocator = (job: AllocationJob) => Allocation | AllocationFailure;

/** What a failure of one instruction names: each of its values in a file, once. */
export function stuckOperands(
  table: InstructionTable,
  id: InstructionId,
  file: number,
): AllocationFailure['stuck'] {
  const reasons = new Map<ValueId, StuckReason>();
  for (const operand of [...sourcesIn(table, id, file), ...resultsIn(table, id, file)]) {
    const reason = table.fixed(operand) === NONE ? 'operand' : 'fixed';
    for (const value of table.members(operand)) if (value !== PADDING) reasons.set(value, reason);
  }
  return Array.from(reasons, ([value, reason]) => ({ value, reason }));
}
