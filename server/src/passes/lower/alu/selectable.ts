/** The operations that every target selects, which all lowering ends in. */
import type { AluInstruction } from '../../../nir/shader';
import { operandWidth } from '../../../ops/alu';
import type { BitSize } from '../../../ops/operation';
import type { Capabilities } from '../../pass';

const names = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** By the width that `operandWidth` gives. */
const everywhere: Readonly<Record<BitSize, ReadonlySet<string>>> = {
  1: names('iand ior ixor inot b2f32 b2i32 b2b32'),
  8: names('i2i32 u2u32 bcsel'),
  16: names('i2i32 u2u32 bcsel f2f32'),
  32: names(`
    fadd fmul fneg fabs fsat fmin fmax ffloor fceil ftrunc fround_even
    frcp frsq fexp2 flog2 fsin fcos flt fge feq fneu
    iadd ineg imul umul_high imul_high imin imax umin umax iand ior ixor inot ishl ishr ushr
    ilt ige ult uge ieq ine bcsel f2i32 f2u32 i2f32 u2f32 u2u8 u2u16 f2f16 pack_64_2x32_split`),
  64: names('unpack_64_2x32_split_x unpack_64_2x32_split_y'),
};

const withDoubles: Partial<Record<BitSize, ReadonlySet<string>>> = {
  32: names('f2f64 i2f64 u2f64'),
  64: names(`
    fadd fmul ffma fneg fabs fmin fmax flt fge feq fneu ffloor fceil ftrunc fround_even
    f2f32 f2i32 f2u32`),
};

export function selectsAt(name: string, width: BitSize, capabilities: Capabilities): boolean {
  if (everywhere[width].has(name) || name === 'mov' || name.startsWith('vec')) return true;
  if (capabilities.doubles && withDoubles[width]?.has(name)) return true;
  return capabilities.selects(name, width);
}

export function isSelectable(alu: AluInstruction, capabilities: Capabilities): boolean {
  const { operation, sources } = alu;
  return selectsAt(operation.name, operandWidth(operation, sources), capabilities);
}
