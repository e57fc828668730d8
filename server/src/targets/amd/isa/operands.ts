/** What an operand's modifiers mean on this hardware, and which constants an instruction can hold. */
import type { Operand } from '../../../machine/program';
import { applySign } from '../../../machine/select/folding';
import { bitsToSigned, floatToBits, floatToHalf, floatToWord, highWord } from '../../../ops/bits';

/** Beside `NEGATE` and `ABSOLUTE`. The immediate holds the high word of a double. */
export const DOUBLE = 1 << 2;
/** The immediate is a 64-bit integer, extended by its sign. */
export const LONG = 1 << 3;
/** It is a 16-bit float. */
export const HALF = 1 << 4;
/** In packed arithmetic, the upper result reads this operand's lower half. */
export const UPPER_FROM_LOWER = 1 << 5;
/** The register is one that both halves of a wave64 share. */
export const SHARED = 1 << 6;
const SIGNED = 1 << 7;
const BYTE_SHIFT = 8;
const BYTES_SHIFT = 10;

/** A byte or a half of a word, extended to 32 bits. */
export interface Field {
  readonly byte: number;
  readonly bytes: 1 | 2;
  readonly signed: boolean;
}

export function fieldModifiers({ byte, bytes, signed }: Field): number {
  return (byte << BYTE_SHIFT) | (bytes << BYTES_SHIFT) | (signed ? SIGNED : 0);
}

/** Null when the operand is the whole word. */
export function fieldIn(modifiers: number): Field | null {
  const bytes = ((modifiers >> BYTES_SHIFT) & 3) as 0 | 1 | 2;
  return bytes === 0
    ? null
    : { byte: (modifiers >> BYTE_SHIFT) & 3, bytes, signed: (modifiers & SIGNED) !== 0 };
}

export function readField(word: number, { byte, bytes, signed }: Field): number {
  const raised = word << (32 - 8 * (byte + bytes));
  return (signed ? raised >> (32 - 8 * bytes) : raised >>> (32 - 8 * bytes)) >>> 0;
}

export function applyModifiers(word: number, modifiers: number): number {
  if (modifiers === 0) return word;
  const field = fieldIn(modifiers);
  const bits = field ? readField(word, field) : word;
  if (!(modifiers & HALF)) return applySign(bits, modifiers, 'float');
  return applySign(bits << 16, modifiers, 'float') >>> 16;
}

/** The floats that an operand's field can name, by their bits at one width. */
function inlineFloatsOf(bitsOf: (value: number) => number): Map<number, string> {
  return new Map(
    [0.5, 1, 2, 4, -0.5, -1, -2, -4].map((value) => [bitsOf(value), value.toFixed(1)]),
  );
}

const turnsPerRadian = 1 / (2 * Math.PI);
const inlineFloats = inlineFloatsOf(floatToWord).set(floatToWord(turnsPerRadian), '0.15915494');
const inlineHalves = inlineFloatsOf(floatToHalf).set(floatToHalf(turnsPerRadian), '0.15915494');

/** By their high word; the low word is zero. */
export const inlineDoubles: ReadonlyMap<number, string> = inlineFloatsOf((value) =>
  highWord(floatToBits(value, 64)),
).set(0, '0');

export function isInlineInteger(value: number): boolean {
  return value >= -16 && value <= 64;
}

/** An inline constant fits in the operand's field. Any other is a literal, in a word of its own. */
function inlineValue(bits: number, modifiers: number): string | number | undefined {
  if (modifiers & DOUBLE) return inlineDoubles.get(bits);
  const integer = bitsToSigned(bits, modifiers & HALF ? 16 : 32);
  if (isInlineInteger(integer)) return integer;
  return (modifiers & HALF ? inlineHalves : inlineFloats).get(bits);
}

export function isInline(bits: number, modifiers = 0): boolean {
  return inlineValue(bits, modifiers) !== undefined;
}

export function isLiteral({ kind, bits, modifiers }: Operand): boolean {
  return kind === 'immediate' && !isInline(bits, modifiers);
}

export function immediateText({ bits, modifiers }: Operand): string {
  return String(inlineValue(bits, modifiers) ?? `0x${bits.toString(16)}`);
}
