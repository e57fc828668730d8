/**
 * Packs 8- and 16-bit components into registers, and unpacks them. During selection each component
 * has a word of its own, with the value in the low bits. One that lies higher in its register
 * becomes an extract, which costs nothing if its readers can select that field or pack it back into
 * the same place.
 */
import { wordCount } from '../../../nir/operands';
import type { Width } from '../../../nir/shader';
import type { BitSize } from '../../../ops/operation';
import type { Field } from '../isa/operands';
import { packScalarHalves } from '../isa/scalar';
import { wordsFrom } from '../isa/wave-state';
import type { Arithmetic } from './arithmetic';
import { bitsOf, constant, isConstant, type Word, ZERO } from './words';

type Bytes = Field['bytes'];

/** How many bytes a narrow component has. Null for one that takes whole words. */
export function narrowBytesOf(bitSize: BitSize): Bytes | null {
  return bitSize === 8 ? 1 : bitSize === 16 ? 2 : null;
}

export function componentIn(code: Arithmetic, whole: Word, byte: number, bytes: Bytes): Word {
  return byte === 0 && !isConstant(whole)
    ? whole
    : code.extract(whole, { byte, bytes, signed: false });
}

/** The words of a value, from the registers that hold it. */
export function unpack(
  code: Arithmetic,
  registers: readonly Word[],
  { components, bitSize }: Width,
): readonly Word[] {
  const bytes = narrowBytesOf(bitSize);
  if (!bytes) return registers;
  return wordsFrom(components, (component) =>
    componentIn(code, registers[(component * bytes) >> 2], (component * bytes) & 3, bytes),
  );
}

/** The reverse. What lies above the last component is unspecified. */
export function pack(code: Arithmetic, words: readonly Word[], bitSize: BitSize): Word[] {
  const bytes = narrowBytesOf(bitSize);
  if (!bytes) return [...words];
  const count = 4 / bytes;
  return wordsFrom(words.length / count, (register) =>
    packRegister(code, words.slice(register * count, (register + 1) * count), bytes),
  );
}

export function registerCount(value: Width): number {
  const bytes = narrowBytesOf(value.bitSize);
  return bytes ? Math.ceil((value.components * bytes) / 4) : wordCount(value);
}

export interface Place {
  readonly whole: Word;
  readonly byte: number;
}

/** Where a component lies in the register that it came from. */
export function placeOfComponent({ extracts }: Arithmetic, word: Word, bytes: Bytes): Place {
  const extract = extracts.get(word);
  return extract && extract.bytes >= bytes ? extract : { whole: word, byte: 0 };
}

function packRegister(code: Arithmetic, words: readonly Word[], bytes: Bytes): Word {
  if (words.length === 1) return words[0];
  if (words.every(isConstant)) {
    const mask = 2 ** (8 * bytes) - 1;
    return constant(
      words.reduce((bits, word, index) => bits | ((bitsOf(word) & mask) << (8 * bytes * index)), 0),
    );
  }
  const places = words.map((word) => placeOfComponent(code, word, bytes));
  const [{ whole }] = places;
  if (places.every((place, index) => place.whole === whole && place.byte === index * bytes)) {
    return whole;
  }
  if (code.allScalar(words)) return packScalars(code, words, bytes);
  return permute(
    code,
    places.flatMap(({ whole, byte }) =>
      wordsFrom(bytes, (next) => byte + next).map((byte) => ({ whole, byte })),
    ),
  );
}

function packScalars(code: Arithmetic, words: readonly Word[], bytes: Bytes): Word {
  if (bytes === 2) return code.scalar(packScalarHalves, ...words);
  return words
    .map((word) => code.extract(word, { byte: 0, bytes, signed: false }))
    .reduce((packed, word, index) =>
      code.operate('ior', packed, code.operate('ishl', word, constant(8 * index))),
    );
}

/** The selector that gives a byte of zeros. */
const ZERO_BYTE = 12;

/** Gathers bytes into one register. Each `v_perm_b32` takes them from two. */
function permute(code: Arithmetic, bytes: readonly Place[]): Word {
  const wholes = [...new Set(bytes.map(({ whole }) => whole))].filter((whole) => whole !== ZERO);
  const [low, high = low] = wholes;
  const selectors = bytes.map(({ whole, byte }) =>
    whole === low ? byte : whole === high ? 4 + byte : ZERO_BYTE,
  );
  const control = selectors.reduce((bits, selector, index) => bits | (selector << (8 * index)), 0);
  const gathered = code.permuteBytes(high, low, control);
  if (wholes.length <= 2) return gathered;
  return permute(
    code,
    bytes.map((place, byte) => (selectors[byte] === ZERO_BYTE ? place : { whole: gathered, byte })),
  );
}
