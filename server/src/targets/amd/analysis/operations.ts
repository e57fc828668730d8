/** Which of NIR's operations can stay on the scalar side. */
import type { AluOperation } from '../../../ops/operation';
import { scalarArithmetic } from '../isa/scalar';

/** Those that only give registers another name. */
export const renamings: ReadonlySet<string> = new Set([
  ...['mov', 'vec2', 'vec3', 'vec4', 'vec5', 'vec8', 'vec16', 'u2u8', 'u2u16'],
  ...['pack_64_2x32_split', 'unpack_64_2x32_split_x', 'unpack_64_2x32_split_y'],
]);

const scalarForms = new Set([
  ...renamings,
  ...scalarArithmetic.keys(),
  ...['ineg', 'fneg', 'fabs', 'bcsel', 'b2f32', 'b2i32', 'b2b32', 'i2i32', 'u2u32', 'ubfe', 'ibfe'],
  ...['extract_u8', 'extract_i8', 'extract_u16', 'extract_i16'],
]);

export function hasScalarForm({ name }: AluOperation): boolean {
  return scalarForms.has(name);
}
