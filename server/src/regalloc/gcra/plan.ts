/**
 * One round's view of the program: its constraint copies and spill code, and the live range of each
 * temporary. The program itself is changed only once a round has succeeded.
 *
 * A temporary is what gets a register. Each value is the temporary with its own id, and the copies
 * that constraints and spills need are numbered after them.
 *
 * An instruction has two points: where its sources are read, and where its results are written. The
 * copies that it needs happen all at once just before the first.
 */
import type { IntList } from '../../base/int-list';
import type { Origin } from '../../base/locations';
import type { ValueId } from '../../machine/program';
import type { LiveRanges } from '../live-ranges';

export type Temporary = number;

/** In the order in which they are coalesced. */
export enum CopyKind {
  Phi,
  Tie,
  /** Into a tuple that is the value's only use, which the driver builds without a copy. */
  SoleMember,
  Member,
  /** To or from a slot, or a remake. */
  Memory,
}

export interface Copy {
  readonly to: Temporary;
  readonly from: Temporary;
  readonly kind: CopyKind;
  /** The source is made again in the destination. */
  readonly remade: boolean;
  /** The line of the phi that it is for. Other copies have their group's. */
  readonly origin?: Origin;
}

/** Copies that happen all at once, before the instruction at `position`. */
export interface CopyGroup {
  readonly block: number;
  readonly position: number;
  readonly copies: readonly Copy[];
  /** For what goes into a slot from anywhere but a register; `NONE` when nothing does. */
  readonly scratch: Temporary;
  readonly origin: Origin;
}

/** Temporaries that must lie side by side: a merge when they are sources, a split when results. */
export interface Tuple {
  readonly members: readonly Temporary[];
  readonly fixed: number;
  /** A merge that needs a copy, which the driver never spills. */
  readonly constrained: boolean;
}

export interface Plan {
  /** By temporary. Padding and scratch hold `PADDING`. */
  readonly values: IntList<ValueId>;
  readonly sizes: IntList;
  readonly ranges: LiveRanges;
  /** Those that need a register, in the order in which they become live. */
  readonly inRegisters: IntList;
  /** By point. */
  readonly origins: IntList<Origin>;
  readonly tuples: Tuple[];
  /** The first temporaries of a result and of the source that it overwrites. */
  readonly ties: { readonly result: Temporary; readonly source: Temporary }[];
  readonly groups: CopyGroup[];
  /** By operand: the temporary of its first member, or `NONE` when it is not this file's. */
  readonly temporaryOf: Int32Array;
}
