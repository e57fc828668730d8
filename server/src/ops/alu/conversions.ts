/** Conversions. The name gives the result's type and width; the source may have any width. */
import {
  bitsToFloat,
  bitsToSigned,
  booleanToBits,
  floatToBits,
  floatToHalf,
  integerToBits,
  type Rounding,
} from '../bits';
import { roundScaled } from '../exact-float';
import type { AluOperation, Bits, BitSize } from '../operation';
import { booleanSizes, clampInteger, float, int, operand, renamed, row, uint } from './row';

const floatSizes = [16, 32, 64] as const;
const integerSizes = [1, 8, 16, 32, 64] as const;
const bool = operand('bool');

/** NIR leaves NaN and values out of range undefined. They give 0 and the nearest integer here. */
function floatToInteger(value: number, signed: boolean, size: BitSize): Bits {
  const whole = value !== value ? 0 : Math.trunc(Math.max(-(2 ** 64), Math.min(value, 2 ** 64)));
  if (size === 64) return integerToBits(clampInteger(BigInt(whole), signed, 64n), 64);
  const lowest = signed ? -(2 ** (size - 1)) : 0;
  return integerToBits(Math.max(lowest, Math.min(whole, lowest + 2 ** size - 1)), size);
}

function integerToFloat(value: number | bigint, size: BitSize): Bits {
  return floatToBits(typeof value === 'bigint' ? roundScaled(value, 0, size) : value, size);
}

const toFloats = floatSizes.flatMap((size) => {
  const output = operand('float', size);
  const what = `a ${size}-bit float`;
  return [
    row(`f2f${size}`, `rounds a float to ${what}`, [float], output, ([a], from) =>
      floatToBits(bitsToFloat(a, from), size),
    ),
    row(`i2f${size}`, `a signed integer as ${what}`, [int], output, ([a], from) =>
      integerToFloat(bitsToSigned(a, from), size),
    ),
    row(`u2f${size}`, `an unsigned integer as ${what}`, [uint], output, ([a]) =>
      integerToFloat(a, size),
    ),
    row(`b2f${size}`, `1.0 for true and 0.0 for false, as ${what}`, [bool], output, ([a]) =>
      floatToBits(a ? 1 : 0, size),
    ),
  ];
});

const halfRoundings: [suffix: string, rounding: Rounding, words: string][] = [
  ['rtne', 'nearest-even', 'to nearest, ties to even'],
  ['rtz', 'zero', 'towards zero'],
  ['ru', 'up', 'up'],
  ['rd', 'down', 'down'],
];

const toHalves = halfRoundings.map(([suffix, rounding, words]) =>
  row(
    `f2f16_${suffix}`,
    `a float as a 16-bit float, rounded ${words}`,
    [float],
    operand('float', 16),
    ([a], from) => floatToHalf(bitsToFloat(a, from), rounding),
  ),
);

const toIntegers = integerSizes.flatMap((size) => {
  const [signed, unsigned] = [operand('int', size), operand('uint', size)];
  return [
    row(
      `f2i${size}`,
      `truncates a float to a signed ${size}-bit integer`,
      [float],
      signed,
      ([a], from) => floatToInteger(bitsToFloat(a, from), true, size),
    ),
    row(
      `f2u${size}`,
      `truncates a float to an unsigned ${size}-bit integer`,
      [float],
      unsigned,
      ([a], from) => floatToInteger(bitsToFloat(a, from), false, size),
    ),
    row(`i2i${size}`, `sign-extends or cuts to ${size} bits`, [int], signed, ([a], from) =>
      integerToBits(bitsToSigned(a, from), size),
    ),
    row(`u2u${size}`, `zero-extends or cuts to ${size} bits`, [uint], unsigned, ([a]) =>
      integerToBits(a, size),
    ),
    row(`b2i${size}`, `1 for true and 0 for false, in ${size} bits`, [bool], signed, ([a]) =>
      integerToBits(a ? 1 : 0, size),
    ),
  ];
});

const toBooleans = booleanSizes.flatMap((size) => {
  const output = operand('bool', size);
  const what = `a ${size}-bit boolean`;
  return [
    row(`b2b${size}`, `a boolean as ${what}`, [bool], output, ([a]) =>
      booleanToBits(Boolean(a), size),
    ),
    row(`i2b${size}`, `whether a is not 0, as ${what}`, [int], output, ([a]) =>
      booleanToBits(Boolean(a), size),
    ),
    row(`f2b${size}`, `whether a is not 0.0, as ${what}`, [float], output, ([a], from) =>
      booleanToBits(bitsToFloat(a, from) !== 0, size),
    ),
  ];
});

const plain = [...toFloats, ...toHalves, ...toIntegers, ...toBooleans];

/** Other names for a conversion: medium precision, saturation, and those from before widths. */
export const conversionAliases: ReadonlyMap<string, string> = new Map([
  ...['f2f', 'f2i', 'f2u', 'i2f', 'u2f', 'i2i'].map((stem) => [`${stem}mp`, `${stem}16`] as const),
  ...['f2i', 'f2u'].flatMap((stem) =>
    [8, 16, 32, 64].map((size) => [`${stem}${size}_sat`, `${stem}${size}`] as const),
  ),
  ...['b2f', 'b2i', 'f2b', 'i2b', 'f2i', 'f2u', 'i2f', 'u2f'].map(
    (stem) => [stem, `${stem}32`] as const,
  ),
]);

function aliasHelp(alias: string, name: string): string {
  if (alias.endsWith('mp')) return `${name}, which a driver may leave at full precision`;
  if (alias.endsWith('_sat')) return `${name}, clamped to the range; NaN gives 0`;
  return `the older spelling of ${name}`;
}

export const conversionOperations: readonly AluOperation[] = [
  ...plain,
  ...[...conversionAliases].flatMap(([alias, name]) =>
    plain
      .filter((operation) => operation.name === name)
      .map((operation) => renamed(operation, alias, aliasHelp(alias, name))),
  ),
];
