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
import type { Origin } from '../../base/locations';
import type { Operand, ValueId } from '../../machine/program';

export type Temporary = number;

/** Half-open ranges of points, flat and ascending: start, end, start, end. */
export type Ranges = number[];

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
  readonly values: ValueId[];
  readonly sizes: number[];
  readonly ranges: (Ranges | undefined)[];
  /** Those that need a register, in the order in which they become live. */
  readonly inRegisters: Temporary[];
  /** By point. */
  readonly origins: Origin[];
  readonly tuples: Tuple[];
  /** The first temporaries of a result and of the source that it overwrites. */
  readonly ties: { readonly result: Temporary; readonly source: Temporary }[];
  readonly groups: CopyGroup[];
  /** Each register operand, and beside it the temporary of its first member. */
  readonly operands: Operand[];
  readonly operandTemporaries: Temporary[];
}

export function covers(ranges: Ranges, point: number): boolean {
  const index = firstEndingAfter(ranges, point);
  return index < ranges.length && ranges[index] <= point;
}

/** The index of the start of the first range that ends after a point. */
export function firstEndingAfter(ranges: Ranges, point: number): number {
  let low = 0;
  let high = ranges.length >> 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[2 * middle + 1] > point) high = middle;
    else low = middle + 1;
  }
  return 2 * low;
}

export function overlap(first: Ranges, second: Ranges): boolean {
  if (first.length > second.length) return overlap(second, first);
  for (let at = 0; at < first.length; at += 2) {
    const index = firstEndingAfter(second, first[at]);
    if (index < second.length && second[index] < first[at + 1]) return true;
  }
  return false;
}
