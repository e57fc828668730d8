/** Float results that would be rounded twice if they were computed in doubles. */
import { bitsToFloat, floatToBits } from './bits';
import type { BitSize } from './operation';

export function bitLength(magnitude: bigint): number {
  return magnitude === 0n ? 0 : magnitude.toString(2).length;
}

/** A finite double as an integer and a power of two. */
function decompose(value: number): [significand: bigint, exponent: number] {
  const bits = floatToBits(value, 64) as bigint;
  const field = Number((bits >> 52n) & 0x7ffn);
  const magnitude = BigInt.asUintN(52, bits) | (field === 0 ? 0n : 1n << 52n);
  return [value < 0 ? -magnitude : magnitude, Math.max(field, 1) - 1075];
}

const formats: Partial<Record<BitSize, { precision: number; lowestBit: number }>> = {
  32: { precision: 24, lowestBit: -149 },
  64: { precision: 53, lowestBit: -1074 },
};
const halfFormat = { precision: 11, lowestBit: -24 };

/** `significand * 2 ** exponent`, rounded once to a format's precision. */
export function roundScaled(significand: bigint, exponent: number, bitSize: BitSize): number {
  const { precision, lowestBit } = formats[bitSize] ?? halfFormat;
  const magnitude = significand < 0n ? -significand : significand;
  const dropped = Math.max(bitLength(magnitude) - precision, lowestBit - exponent, 0);
  let kept = magnitude >> BigInt(dropped);
  const twiceRest = (magnitude - (kept << BigInt(dropped))) << 1n;
  const unit = 1n << BigInt(dropped);
  if (twiceRest > unit || (twiceRest === unit && (kept & 1n) === 1n)) kept++;
  return (significand < 0n ? -1 : 1) * Number(kept) * 2 ** (exponent + dropped);
}

export function scaleByPowerOfTwo(value: number, power: number, bitSize: BitSize): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const [significand, exponent] = decompose(value);
  return roundScaled(significand, exponent + Math.max(-2200, Math.min(power, 2200)), bitSize);
}

/** The exponent that leaves a magnitude in [0.5, 1); 0 for zero, infinity and NaN. */
export function frexpExponent(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 0;
  const [significand, exponent] = decompose(Math.abs(value));
  return exponent + bitLength(significand);
}

/** A double which, rounded to `bitSize`, is `a * b + c` rounded once. */
export function fusedMultiplyAdd(a: number, b: number, c: number, bitSize: BitSize): number {
  if (bitSize === 64) return fusedDoubles(a, b, c);
  const product = a * b;
  const sum = product + c;
  const added = sum - product;
  const error = product - (sum - added) + (c - added);
  if (error === 0 || !Number.isFinite(sum)) return sum;
  // Rounding to odd leaves a trace of the error, which settles the second rounding's ties.
  const bits = floatToBits(sum, 64) as bigint;
  if ((bits & 1n) === 1n) return sum;
  return bitsToFloat(error > 0 === sum > 0 ? bits + 1n : bits - 1n, 64);
}

function fusedDoubles(a: number, b: number, c: number): number {
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [first, firstExponent] = decompose(a);
  const [second, secondExponent] = decompose(b);
  const [addend, addendExponent] = decompose(c);
  const productExponent = firstExponent + secondExponent;
  const exponent = Math.min(productExponent, addendExponent);
  const sum =
    ((first * second) << BigInt(productExponent - exponent)) +
    (addend << BigInt(addendExponent - exponent));
  return sum === 0n ? 0 : roundScaled(sum, exponent, 64);
}
