/** Between raw bits and the numbers that they stand for. */
import type { Bits, BitSize } from './operation';

const scratch = new ArrayBuffer(8);
const singles = new Float32Array(scratch);
const words = new Uint32Array(scratch);
const doubles = new Float64Array(scratch);
const longs = new BigUint64Array(scratch);

/** Arithmetic always gives these NaNs, since JavaScript does not promise to keep a payload. */
const quietNan16 = 0x7e00;
export const quietNan32 = 0x7fc00000;
const quietNan64 = 0x7ff8000000000000n;

export const ALL_ONES = 0xffffffff;
export const SIGN_BIT = 0x80000000;
export const FLOAT_ONE = 0x3f800000;

export type Rounding = 'nearest-even' | 'zero' | 'up' | 'down';

export function wordToFloat(word: number): number {
  words[0] = word;
  return singles[0];
}

export function floatToWord(value: number): number {
  if (value !== value) return quietNan32;
  singles[0] = value;
  return words[0];
}

export function isNanWord(word: number): boolean {
  return (word & 0x7fffffff) > 0x7f800000;
}

export function roundEven(value: number): number {
  const nearest = Math.round(value);
  if (nearest - value !== 0.5 || nearest % 2 === 0) return nearest;
  return nearest - 1;
}

export function halfToFloat(half: number): number {
  const exponent = (half >> 10) & 0x1f;
  const fraction = half & 0x3ff;
  const sign = half & 0x8000 ? -1 : 1;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  if (exponent === 0) return sign * fraction * 2 ** -24;
  return sign * (fraction + 0x400) * 2 ** (exponent - 25);
}

export function floatToHalf(value: number, rounding: Rounding = 'nearest-even'): number {
  if (value !== value) return quietNan16;
  const negative = value < 0 || Object.is(value, -0);
  const sign = negative ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return sign | 0x7c00;
  const outwards = rounding === (negative ? 'down' : 'up');
  const round = rounding === 'nearest-even' ? roundEven : outwards ? Math.ceil : Math.floor;
  const exponent = Math.max(exponentOf(magnitude), -14);
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const half = (exponent + 14) * 0x400 + round(magnitude * 2 ** (10 - exponent));
  return sign | Math.min(half, round === Math.floor ? 0x7bff : 0x7c00);
}

/** The floor of log2 of a normal double's magnitude; -1023 for zero and denormals. */
function exponentOf(value: number): number {
  doubles[0] = value;
  return ((words[1] >>> 20) & 0x7ff) - 1023;
}

export function bitsToFloat(bits: Bits, bitSize: BitSize): number {
  if (bitSize === 32) return wordToFloat(bits as number);
  if (bitSize !== 64) return halfToFloat(bits as number);
  longs[0] = bits as bigint;
  return doubles[0];
}

/** Rounds to nearest, ties to even. */
export function floatToBits(value: number, bitSize: BitSize): Bits {
  if (bitSize === 32) return floatToWord(value);
  if (bitSize !== 64) return floatToHalf(value);
  if (value !== value) return quietNan64;
  doubles[0] = value;
  return longs[0];
}

export function roundFloat(value: number, bitSize: BitSize): number {
  if (bitSize === 32) return Math.fround(value);
  return bitSize === 64 ? value : halfToFloat(floatToHalf(value));
}

/** A true of one bit is -1. */
export function bitsToSigned(bits: number, bitSize: BitSize): number;
export function bitsToSigned(bits: Bits, bitSize: BitSize): number | bigint;
export function bitsToSigned(bits: Bits, bitSize: BitSize): number | bigint {
  if (bitSize === 64) return BigInt.asIntN(64, bits as bigint);
  return ((bits as number) << (32 - bitSize)) >> (32 - bitSize);
}

/** Wraps any integer, negative ones too, to a width. */
export function integerToBits(value: number | bigint, bitSize: BitSize): Bits {
  if (bitSize === 64) return BigInt.asUintN(64, BigInt(value));
  if (typeof value === 'bigint') return Number(BigInt.asUintN(bitSize, value));
  return (value << (32 - bitSize)) >>> (32 - bitSize);
}

export function zeroBits(bitSize: BitSize): Bits {
  return bitSize === 64 ? 0n : 0;
}

/** True is all ones at every width. */
export function booleanToBits(value: boolean, bitSize: BitSize): Bits {
  return integerToBits(value ? -1 : 0, bitSize);
}

export function lowWord(bits: Bits): number {
  return typeof bits === 'number' ? bits : Number(bits & 0xffffffffn);
}

export function highWord(bits: Bits): number {
  return typeof bits === 'number' ? 0 : Number(bits >> 32n);
}

export function joinWords(low: number, high: number): bigint {
  return (BigInt(high) << 32n) | BigInt(low);
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Which of a vector's first four components a mask has. */
export function componentsOf(mask: number): number[] {
  return [0, 1, 2, 3].filter((component) => mask & (1 << component));
}

/** The source modifiers of a 32-bit float. The magnitude is taken first. */
export function modifyFloat(word: number, absolute: boolean, negate: boolean): number {
  return ((absolute ? word & ~SIGN_BIT : word) ^ (negate ? SIGN_BIT : 0)) >>> 0;
}

export function modifyInteger(word: number, absolute: boolean, negate: boolean): number {
  const magnitude = absolute ? Math.abs(word | 0) : word;
  return (negate ? -magnitude : magnitude) >>> 0;
}
