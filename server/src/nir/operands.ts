/** An instruction's sources and indices by name, and the words that its value takes. */
import { isTextureDimension } from '../ops/textures';
import type {
  Indices,
  Instruction,
  IntrinsicInstruction,
  Source,
  TextureInstruction,
  TextureShape,
} from './shader';

/** By the name that the intrinsic's row gives it. */
export function sourceNamed(
  { operation, sources }: IntrinsicInstruction,
  name: string,
): Source | undefined {
  return sources[operation.sources.indexOf(name)];
}

export function sourceWithRole(
  { sources, detail }: TextureInstruction,
  role: string,
): Source | undefined {
  return sources[detail.roles.indexOf(role)];
}

export function numericIndex(indices: Indices, key: string, absent = 0): number {
  const value = indices[key];
  return typeof value === 'number' ? value : absent;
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

export function wordsPerLane({ bitSize }: Instruction): number {
  return bitSize === 64 ? 2 : 1;
}

export function wordCount(value: Instruction): number {
  return value.lanes * wordsPerLane(value);
}
