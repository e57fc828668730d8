/** The forms that arithmetic shares: B as a register, a constant or an immediate, and C as a constant. */
import type { Operand } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import {
  fitsShortImmediate,
  hasLongImmediate,
  HIGH_HALF,
  isZero,
  NOT,
  type Operation,
  SATURATE,
} from '../isa/instruction';
import { PREDICATE } from '../register-files';
import { type Encoded, type EncodedWord, EncodingError, type Row } from './word';

/** The bit for each modifier that a form has. A modifier without one cannot be encoded. */
export interface ModifierBits {
  /** By source: the bit that negates it, inverts it or takes its upper half. */
  readonly negate?: readonly number[];
  readonly absolute?: readonly number[];
  readonly saturate?: number;
}

export interface Form extends ModifierBits {
  /** What else the word holds. */
  readonly more?: Row;
}

export interface Arithmetic extends Form {
  /** With B as a register, a constant and an immediate, then with C as a constant. */
  readonly opcodes: readonly number[];
  /** The field that each source goes in: A, B, C, P for a predicate, or - for one that `more` places. */
  readonly layout: string;
  /** The form with a 32-bit immediate, which has its own bits for everything. */
  readonly long?: Form & { readonly opcode: number };
}

export function arithmetic(row: Arithmetic): Row {
  return (word, encoded) => {
    const [a, b, c, p] = [...'ABCP'].map(
      (field) => encoded.sources[row.layout.indexOf(field)] as Operand | undefined,
    );
    const long = hasLongImmediate(encoded.instruction) ? row.long : undefined;
    const [result] = encoded.results;
    if (result.file !== PREDICATE) word.register('Rd', 0, result);
    if (a) word.register('A', 8, a);
    if (long && b) {
      word.opcode(long.opcode);
      word.put('B', 20, 32, b.bits >>> 0);
    } else {
      putSecondAndThird(word, row, b, c, (encoded.instruction.operation as Operation).type);
    }
    if (row.layout.includes('P')) putPredicate(word, 'P', 39, p);
    putModifiers(word, long ?? row, encoded, row.layout.indexOf('P'));
    (long ?? row).more?.(word, encoded);
  };
}

function putSecondAndThird(
  word: EncodedWord,
  { opcodes }: Arithmetic,
  b: Operand | undefined,
  c: Operand | undefined,
  type: Operation['type'],
): void {
  if (c?.kind === 'constant') {
    word.opcode(opcodes[3]);
    putConstant(word, c);
    word.register('B', 39, b);
    return;
  }
  if (c) word.register('C', 39, c);
  if (b?.kind === 'constant') {
    word.opcode(opcodes[1]);
    putConstant(word, b);
  } else if (b?.kind === 'immediate' && !isZero(b)) {
    word.opcode(opcodes[2]);
    putShortImmediate(word, b.bits, type);
  } else {
    word.opcode(opcodes[0]);
    if (b) word.register('B', 20, b);
  }
}

function putConstant(word: EncodedWord, { file: bank, bits: byteOffset }: Operand): void {
  word.put('offset', 20, 14, byteOffset / 4);
  word.put('bank', 34, 5, bank);
}

function putShortImmediate(word: EncodedWord, bits: number, type: Operation['type']): void {
  if (!fitsShortImmediate(bits, type)) {
    throw new EncodingError(`0x${bits.toString(16)} does not fit a 20-bit immediate`);
  }
  word.put('B', 20, 19, (type === 'float' ? bits >>> 12 : bits) & 0x7ffff);
  word.flag('sign', 56, bits >>> 31);
}

/** Three bits and the one above them, which inverts. */
export function putPredicate(
  word: EncodedWord,
  name: string,
  lowBit: number,
  operand?: Operand | null,
): void {
  word.predicate(name, lowBit, operand);
  word.flag(`not ${name}`, lowBit + 3, operand && operand.modifiers & NOT);
}

export function putModifiers(
  word: EncodedWord,
  { negate, absolute, saturate }: ModifierBits,
  { sources, instruction }: Encoded,
  skipped = -1,
): void {
  const put = (name: string, bit: number | undefined, wanted: number): void => {
    if (!wanted) return;
    if (bit === undefined || bit < 0) throw new EncodingError(`this form cannot ${name}`);
    word.flag(name, bit, true);
  };
  sources.forEach(({ modifiers }, position) => {
    if (position === skipped) return;
    put('negate', negate?.[position], modifiers & (NEGATE | NOT | HIGH_HALF));
    put('take the magnitude', absolute?.[position], modifiers & ABSOLUTE);
  });
  put('saturate', saturate, instruction.flags & SATURATE);
}
