/** An instruction's sources and indices by name, and the words that its value takes. */
import { ALL_ONES, highWord, lowWord } from '../ops/bits';
import { olderAtomics } from '../ops/intrinsics/atomics';
import { axisCount, isTextureDimension } from '../ops/textures';
import { componentOfSource } from './create';
import type {
  ConstantInstruction,
  Indices,
  IntrinsicInstruction,
  Source,
  TextureInstruction,
  TextureShape,
  UndefinedInstruction,
  Width,
} from './shader';

/** By the name that the intrinsic's row gives it. */
export function sourceNamed(
  { operation, sources }: IntrinsicInstruction,
  name: string,
): Source | undefined {
  const position = operation.sources.indexOf(name);
  return position < 0 ? undefined : sources[position];
}

/** For a source that the intrinsic's row is known to have. */
export function requiredSource(intrinsic: IntrinsicInstruction, name: string): Source {
  return sourceNamed(intrinsic, name)!;
}

export function sourceWithRole(
  { sources, detail }: TextureInstruction,
  role: string,
): Source | undefined {
  const position = detail.roles.indexOf(role);
  return position < 0 ? undefined : sources[position];
}

export function numericIndex(indices: Indices, key: string, absent = 0): number {
  return numberOr(indices[key], absent);
}

export function numberOr(value: Indices[string], absent: number): number {
  return typeof value === 'number' ? value : absent;
}

/** Whether its `access` lists a flag, such as `reorderable`. */
export function hasAccess({ detail: { access } }: IntrinsicInstruction, flag: string): boolean {
  return typeof access === 'string' && access.includes(flag);
}

/** The components that a store of `components` components writes. */
export function writeMaskOf(store: IntrinsicInstruction, components: number): number {
  const all = (1 << components) - 1;
  return numberOr(store.detail.wrmask, all) & all;
}

/** The width of what a store writes, or of what any other access gives. */
export function widthMovedBy(access: IntrinsicInstruction): Width {
  const stored = sourceNamed(access, 'value');
  return stored ? { components: stored.swizzle.length, bitSize: stored.value.bitSize } : access;
}

export function atomicOperationOf({ operation, detail }: IntrinsicInstruction): string {
  const fallback = operation.sources.includes('compare') ? 'cmpxchg' : 'iadd';
  return String(olderAtomics.get(operation.name)?.atomicOp ?? detail.atomic_op ?? fallback);
}

/** Whether an address is given as its low and high word. */
export function isWordPair({ value, swizzle }: Source): boolean {
  return swizzle.length === 2 && value.bitSize === 32;
}

/** The size that a buffer's descriptor holds. Null for an index, which has fewer components. */
export function sizeInDescriptor(buffer: Source): Source | null {
  return buffer.swizzle.length >= 4 ? componentOfSource(buffer, 2) : null;
}

/** A subpass input or an external image is addressed as a 2D one. */
export function imageShapeOf({ detail }: IntrinsicInstruction): TextureShape {
  const printed = String(detail.image_dim);
  const otherwise = printed.endsWith('MSAA') ? '2D-MSAA' : '2D';
  return {
    dimension: isTextureDimension(printed) ? printed : otherwise,
    array: detail.image_array === 'true' || detail.image_array === 1,
  };
}

/** With the layer, but not the sample. A cube's third coordinate already counts faces and layers. */
export function imageCoordinateCount({ dimension, array }: TextureShape): number {
  return axisCount(dimension) + Number(array && dimension !== 'Cube');
}

export function wordsPerComponent({ bitSize }: Width): number {
  return bitSize === 64 ? 2 : 1;
}

export function wordCount(value: Width): number {
  return value.components * wordsPerComponent(value);
}

/** What registers hold for a constant: the low word of 64 bits first, and all ones for true. */
export function constantWords(
  value: ConstantInstruction | UndefinedInstruction,
): readonly number[] {
  if (value.kind === 'undefined') return new Array<number>(wordCount(value)).fill(0);
  const { detail, bitSize } = value;
  if (bitSize === 64) return detail.flatMap((bits) => [lowWord(bits), highWord(bits)]);
  return bitSize === 1 ? detail.map((bits) => (bits ? ALL_ONES : 0)) : (detail as number[]);
}
