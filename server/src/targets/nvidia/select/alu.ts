/** Which ALU operations a chip takes, and the way to each one's selector. */
import type { AluInstruction } from '../../../nir/shader';
import type { BitSize } from '../../../ops/operation';
import { Unsupported } from '../../../passes/pass';
import type { Chip } from '../chips';
import { booleanSelectors } from './booleans';
import { doubleSelectors, floatSelectors } from './floats';
import { bitFieldSelectors, integerSelectors } from './integers';
import type { Selection } from './selection';
import { isRenaming } from './usage';

const wordSelectors = new Map(
  Object.entries({
    ...floatSelectors,
    ...integerSelectors,
    ...bitFieldSelectors,
    ...booleanSelectors,
  }),
);

/** Operations that only rename words, with the half of a 64-bit source that they take. */
const renamedHalves = new Map([
  ['pack_64_2x32_split', 0],
  ['unpack_64_2x32_split_x', 0],
  ['unpack_64_2x32_split_y', 1],
  ['u2u8', 0],
  ['u2u16', 0],
]);

const names = (list: string): ReadonlySet<string> => new Set(list.split(' '));

const narrowOperations = 'i2i32 u2u32 bcsel';
const selectedAt: Readonly<Record<Exclude<BitSize, 32>, ReadonlySet<string>>> = {
  1: names('iand ior ixor inot b2f32 b2i32 b2b32'),
  8: names(narrowOperations),
  16: names(`${narrowOperations} f2f32`),
  64: names(
    'fadd fmul ffma fneg fabs fmin fmax flt fge feq fneu ffloor fceil ftrunc fround_even ' +
      'f2f32 f2i32 f2u32 unpack_64_2x32_split_x unpack_64_2x32_split_y',
  ),
};
const neverAt32 = names('i2i32 u2u32 f2f32');
const wideningAt32 = names('f2f64 i2f64 u2f64 pack_64_2x32_split u2u8 u2u16');

export function selectsAlu(chip: Chip, name: string, bitSize: BitSize): boolean {
  if (name === 'mov' || name.startsWith('vec')) return true;
  if (bitSize !== 32) return selectedAt[bitSize].has(name);
  if (name === 'fsqrt') return chip.squareRoot;
  if (name in bitFieldSelectors) return chip.bitFields;
  return wideningAt32.has(name) || (wordSelectors.has(name) && !neverAt32.has(name));
}

export function selectAlu(selection: Selection, alu: AluInstruction): void {
  const { name } = alu.operation;
  const selector = alu.bitSize === 64 ? undefined : wordSelectors.get(name);
  if (selector) {
    selection.define(alu, selector(selection, alu));
  } else if (isRenaming(alu)) {
    for (const source of alu.sources) {
      for (const word of selection.wordsOf(source)) selection.rename(alu, word);
    }
  } else if (renamedHalves.has(name)) {
    for (const source of alu.sources) {
      selection.rename(alu, selection.word(source, 0, renamedHalves.get(name)));
    }
  } else if (name in doubleSelectors) {
    for (const value of doubleSelectors[name](selection, alu)) selection.define(alu, value);
  } else {
    throw new Unsupported(`${alu.bitSize}-bit ${name} operations`, alu.origin);
  }
}
