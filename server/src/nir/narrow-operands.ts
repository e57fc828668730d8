/**
 * Lookups, image accesses and interpolation work on 32 bits. These name the ALU operations that
 * convert their 16-bit operands and results, for the pass that adds them and for the interpreter.
 */
import { takesFloat } from '../ops/textures';
import { givesIntegers, plainWords } from '../ops/vertex-formats';
import { formatOf, isFormattedLoad } from './amd-intrinsics';
import { isImageAccess } from './queries';
import type { IntrinsicInstruction, TextureInstruction } from './shader';

/** Null for a source that needs no conversion. */
export function wideningOf(
  user: TextureInstruction | IntrinsicInstruction,
  position: number,
): string | null {
  if (user.sources[position].value.bitSize !== 16) return null;
  if (user.kind === 'texture') {
    return takesFloat(user.operation, user.detail.roles[position]) ? 'f2f32' : 'i2i32';
  }
  const role = user.operation.sources[position];
  if (!isImageAccess(user) || role === 'data' || role === 'compare') return null;
  const type = role === 'value' ? String(user.detail.src_type ?? 'float') : 'int';
  return `${conversionFor(type)}32`;
}

/** Null for a result that needs none. An atomic's width is that of its memory, so it stays. */
export function narrowingOf(value: TextureInstruction | IntrinsicInstruction): string | null {
  if (value.bitSize !== 16 || value.components === 0) return null;
  if (value.kind === 'texture') return `${conversionFor(value.detail.resultType)}16`;
  const { name, effect } = value.operation;
  if (name === 'load_interpolated_input') return 'f2f16';
  if (isFormattedLoad(value)) return holdsIntegers(value) ? 'u2u16' : 'f2f16';
  if (!isImageAccess(value) || effect === 'write') return null;
  return `${conversionFor(name.endsWith('load') ? String(value.detail.dest_type ?? 'float') : 'uint')}16`;
}

function holdsIntegers(load: IntrinsicInstruction): boolean {
  const format = formatOf(load);
  return format && format !== plainWords
    ? givesIntegers(format)
    : String(load.detail.dest_type).includes('int');
}

function conversionFor(type: string): string {
  if (type.startsWith('float')) return 'f2f';
  return type.startsWith('int') ? 'i2i' : 'u2u';
}
