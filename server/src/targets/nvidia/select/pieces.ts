/** Covers the lanes of a load or a store with the accesses that the hardware has. */
import type { ValueId } from '../../../machine/program';
import type { IntrinsicInstruction } from '../../../nir/shader';
import type { Selection } from './selection';
import { indexOf } from './selector';

/**
 * Gives each piece of the wanted lanes as [first lane, lane count].
 * `alignmentAt` gives the bytes that a lane's address is known to be a multiple of.
 */
export function coverLanes(
  wanted: number,
  widths: readonly number[],
  alignmentAt: (lane: number) => number,
): [first: number, count: number][] {
  const pieces: [number, number][] = [];
  for (let lane = 0; wanted >> lane !== 0;) {
    const rest = wanted >> lane;
    if ((rest & 1) === 0) {
      lane++;
      continue;
    }
    const fits = (width: number): boolean => {
      const all = (1 << width) - 1;
      return (rest & all) === all && alignmentAt(lane) >= (width === 3 ? 16 : 4 * width);
    };
    const count = widths.find(fits) ?? 1;
    pieces.push([lane, count]);
    lane += count;
  }
  return pieces;
}

/** The largest power of two, up to 16, that divides a number. */
export function alignmentOf(bytes: number): number {
  return (bytes | 16) & -(bytes | 16);
}

/** Defines a loaded value from its pieces. `load` gives the values of one piece's lanes. */
export function defineFromPieces(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  pieces: readonly [number, number][],
  load: (first: number, count: number) => readonly ValueId[],
): void {
  const values = new Array<ValueId | null>(intrinsic.lanes).fill(null);
  for (const [first, count] of pieces) {
    load(first, count).forEach((value, lane) => (values[first + lane] = value));
  }
  for (const value of values) selection.define(intrinsic, value);
}

/** What `align_mul` and `align_offset` promise for each lane. */
export function statedAlignment(intrinsic: IntrinsicInstruction): (lane: number) => number {
  const multiple = indexOf(intrinsic, 'align_mul') || 4;
  const offset = indexOf(intrinsic, 'align_offset');
  return (lane) => Math.min(multiple, alignmentOf(offset + 4 * lane));
}
