/** Packing several narrow values into one wide one, lowest field first, and unpacking them. */
import {
  bitsToFloat,
  bitsToSigned,
  floatToHalf,
  floatToWord,
  halfToFloat,
  integerToBits,
  roundEven,
  wordToFloat,
} from '../bits';
import type { AluOperation, Bits, BitSize, OperandType } from '../operation';
import { maximum, minimum } from './floats';
import { float32, operand, repeated, row, uint32 } from './row';

function join(fields: readonly Bits[], count: number, width: BitSize): Bits {
  let packed = 0n;
  for (let index = 0; index < count; index++) {
    packed |= BigInt.asUintN(width, BigInt(fields[index])) << BigInt(index * width);
  }
  return integerToBits(packed, (count * width) as BitSize);
}

function field(packed: Bits, index: number, width: BitSize): number {
  return Number(BigInt.asUintN(width, BigInt(packed) >> BigInt(index * width)));
}

const integerPackings = [
  { count: 2, width: 32 },
  { count: 4, width: 16 },
  { count: 2, width: 16 },
  { count: 4, width: 8 },
] as const;

const integers = integerPackings.flatMap(({ count, width }) => {
  const whole = (count * width) as BitSize;
  const shape = `${whole}_${count}x${width}`;
  const packs = `joins ${count} values of ${width} bits, lowest first`;
  const pack = (inputs: readonly Bits[]): Bits => join(inputs, count, width);
  const [packed, fields] = [operand('uint', whole, 1), operand('uint', width, count)];
  const halves = count === 2 ? ['low', 'high'] : [];
  return [
    row(`pack_${shape}`, packs, [fields], packed, pack),
    row(
      `pack_${shape}_split`,
      packs,
      repeated(operand('uint', width), count),
      operand('uint', whole),
      pack,
    ),
    row(
      `unpack_${shape}`,
      `splits into ${count} lanes of ${width} bits, lowest first`,
      [packed],
      fields,
      ([a], _, component) => field(a, component, width),
    ),
    ...halves.map((half, index) =>
      row(
        `unpack_${shape}_split_${'xy'[index]}`,
        `the ${half} ${width} bits`,
        [operand('uint', whole)],
        operand('uint', width),
        ([a]) => field(a, index, width),
      ),
    ),
  ];
});

const word = operand('uint', 32, 1);

export const normalizedPackings = [false, true].flatMap((signed) =>
  ([16, 8] as const).map((width) => ({
    shape: `${signed ? 's' : 'u'}norm_${32 / width}x${width}`,
    width,
    signed,
    scale: 2 ** (signed ? width - 1 : width) - 1,
  })),
);

const normalized = normalizedPackings.flatMap(({ shape, width, signed, scale }) => {
  const count = 32 / width;
  const lowest = signed ? -1 : 0;
  const floats = operand('float', 32, count);
  const what = `${count} floats in [${lowest}, 1] as ${width}-bit fractions`;
  // Mesa leaves the source's width open for the 16-bit fractions alone.
  const packed = width === 16 ? operand('float', 0, count) : floats;
  const encode = (value: number): number =>
    roundEven(Math.fround(minimum(maximum(Math.fround(value), lowest), 1) * scale));
  return [
    row(`pack_${shape}`, `packs ${what}`, [packed], word, (inputs, bitSize) => {
      const fields = inputs.slice(0, count).map((bits) => encode(bitsToFloat(bits, bitSize)));
      return join(fields, count, width);
    }),
    row(`unpack_${shape}`, `unpacks ${what}`, [word], floats, ([a], _, component) => {
      const bits = field(a, component, width);
      return floatToWord(Math.max((signed ? bitsToSigned(bits, width) : bits) / scale, -1));
    }),
  ];
});

function packHalves(inputs: readonly Bits[], rounding?: 'zero'): number {
  const half = (index: number): number =>
    floatToHalf(wordToFloat(inputs[index] as number), rounding);
  return (half(0) | (half(1) << 16)) >>> 0;
}

function unpackHalf(packed: Bits, index: number): number {
  return floatToWord(halfToFloat(field(packed, index, 16)));
}

const floatPair = operand('float', 32, 2);

const halves = [
  row('pack_half_2x16', 'packs two floats as half floats', [floatPair], word, (inputs) =>
    packHalves(inputs),
  ),
  row(
    'pack_half_2x16_split',
    'packs a and b as half floats',
    [float32, float32],
    uint32,
    (inputs) => packHalves(inputs),
  ),
  row(
    'pack_half_2x16_rtz_split',
    'packs a and b as half floats, rounded towards zero',
    [float32, float32],
    uint32,
    (inputs) => packHalves(inputs, 'zero'),
  ),
  row('unpack_half_2x16', 'unpacks two half floats', [word], floatPair, ([a], _, component) =>
    unpackHalf(a, component),
  ),
  row('unpack_half_2x16_split_x', 'the half float in the low 16 bits', [uint32], float32, ([a]) =>
    unpackHalf(a, 0),
  ),
  row('unpack_half_2x16_split_y', 'the half float in the high 16 bits', [uint32], float32, ([a]) =>
    unpackHalf(a, 1),
  ),
];

const words = (count: number): OperandType => operand('uint', 32, count);

const cutWords = [
  row('pack_uvec2_to_uint', 'joins the low 16 bits of two words', [words(2)], word, (inputs) =>
    join(inputs, 2, 16),
  ),
  row('pack_uvec4_to_uint', 'joins the low 8 bits of four words', [words(4)], word, (inputs) =>
    join(inputs, 4, 8),
  ),
  row('pack_uint_2x16', 'packs two words, clamped to 16 bits', [words(2)], word, ([a, b]) =>
    join(
      [a, b].map((value) => Math.min(value as number, 0xffff)),
      2,
      16,
    ),
  ),
  row(
    'pack_sint_2x16',
    'packs two signed words, clamped to 16 bits',
    [operand('int', 32, 2)],
    word,
    ([a, b]) =>
      join(
        [a, b].map((value) => Math.max(-0x8000, Math.min((value as number) | 0, 0x7fff))),
        2,
        16,
      ),
  ),
];

export const packingOperations: readonly AluOperation[] = [
  ...integers,
  ...normalized,
  ...halves,
  ...cutWords,
];
