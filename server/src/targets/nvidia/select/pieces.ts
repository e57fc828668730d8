/** Covers the components of a load or a store with the accesses that the hardware has. */
import type { ValueId } from '../../../machine/program';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { indexOf, type Selection } from './selection';

/**
 * Gives each piece of the wanted components as [first component, component count].
 * `alignmentAt` gives the bytes that a component's address is known to be a multiple of.
 */
export function coverComponents(
  wanted: number,
  widths: readonly number[],
  alignmentAt: (component: number) => number,
): [first: number, count: number][] {
  const pieces: [number, number][] = [];
  for (let component = 0; wanted >> component !== 0;) {
    const rest = wanted >> component;
    if ((rest & 1) === 0) {
      component++;
      continue;
    }
    const fits = (width: number): boolean => {
      const all = (1 << width) - 1;
      return (rest & all) === all && alignmentAt(component) >= (width === 3 ? 16 : 4 * width);
    };
    const count = widths.find(fits) ?? 1;
    pieces.push([component, count]);
    component += count;
  }
  return pieces;
}

/** The largest power of two, up to 16, that divides a number. */
export function alignmentOf(bytes: number): number {
  return (bytes | 16) & -(bytes | 16);
}

/** Defines a loaded value from its pieces. `load` gives the values of one piece's components. */
export function defineFromPieces(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  pieces: readonly [number, number][],
  load: (first: number, count: number) => readonly ValueId[],
): void {
  const values = new Array<ValueId | null>(intrinsic.components).fill(null);
  for (const [first, count] of pieces) {
    load(first, count).forEach((value, component) => (values[first + component] = value));
  }
  for (const value of values) selection.define(intrinsic, value);
}

/** What `align_mul` and `align_offset` promise for each component. */
export function statedAlignment(intrinsic: IntrinsicInstruction): (component: number) => number {
  const multiple = indexOf(intrinsic, 'align_mul') || 4;
  const offset = indexOf(intrinsic, 'align_offset');
  return (component) => Math.min(multiple, alignmentOf(offset + 4 * component));
}
