/** Which ALU operations a chip takes, and the way to each one's selector. */
import { Unsupported } from '../../../base/errors';
import type { AluInstruction } from '../../../nir/shader';
import type { BitSize } from '../../../ops/operation';
import type { Chip } from '../chips';
import { booleanSelectors } from './booleans';
import { doubleSelectors } from './doubles';
import { floatSelectors } from './floats';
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

/** These convert from another width, so at 32 bits they do nothing, and lowering removes them. */
const fromOtherWidths = new Set(['i2i32', 'u2u32', 'f2f32']);

/** What it takes beyond the operations that every target must. */
export function selectsAlu(chip: Chip, name: string, bitSize: BitSize): boolean {
  if (bitSize !== 32) return false;
  if (name === 'fsqrt') return chip.squareRoot;
  if (name in bitFieldSelectors) return chip.bitFields;
  return wordSelectors.has(name) && !fromOtherWidths.has(name);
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
