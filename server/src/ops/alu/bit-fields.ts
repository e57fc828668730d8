/** Logic, shifts, bit fields and bit scans. */
import { integerToBits } from '../bits';
import { bitLength } from '../exact-float';
import type { AluOperation, OperandType } from '../operation';
import { commutative, int, int32, integerRow, operand, row, uint, uint32 } from './row';

const ones = (count: bigint): bigint => (1n << count) - 1n;
const highestBit = (value: bigint): bigint => BigInt(bitLength(value < 0n ? ~value : value) - 1);
const lowestBit = (value: bigint): bigint => highestBit(value & -value);
const fromTop = (position: bigint, width: bigint): bigint =>
  position < 0n ? position : width - 1n - position;

/** The same on numbers at every narrow width, so that 1-bit logic is as quick as any. */
function logic(
  name: string,
  help: string,
  wide: (a: bigint, b: bigint) => bigint,
  narrow: (a: number, b: number) => number,
): AluOperation {
  return commutative(
    row(name, help, [uint, uint], uint, (inputs, bitSize) =>
      bitSize === 64
        ? wide(inputs[0] as bigint, inputs[1] as bigint)
        : narrow(inputs[0] as number, inputs[1] as number) >>> 0,
    ),
  );
}

function shift(
  name: string,
  type: OperandType,
  help: string,
  compute: (value: bigint, count: bigint, width: bigint) => bigint,
  word?: (value: number, count: number) => number,
): AluOperation {
  const text = `${help}; the count wraps at the width`;
  return integerRow(
    name,
    text,
    [type, uint32],
    type,
    ([a, b], width) => compute(a, b % width, width),
    word,
  );
}

const logical = [
  logic(
    'iand',
    'bitwise and',
    (a, b) => a & b,
    (a, b) => a & b,
  ),
  logic(
    'ior',
    'bitwise or',
    (a, b) => a | b,
    (a, b) => a | b,
  ),
  logic(
    'ixor',
    'bitwise exclusive or',
    (a, b) => a ^ b,
    (a, b) => a ^ b,
  ),
  row('inot', 'flips every bit', [int], int, ([a], bitSize) =>
    typeof a === 'bigint' ? a ^ ones(64n) : 2 ** bitSize - 1 - a,
  ),
  shift(
    'ishl',
    int,
    'left shift',
    (a, count) => a << count,
    (a, count) => a << count,
  ),
  shift(
    'ishr',
    int,
    'signed right shift',
    (a, count) => a >> count,
    (a, count) => a >> count,
  ),
  shift(
    'ushr',
    uint,
    'unsigned right shift',
    (a, count) => a >> count,
    (a, count) => a >>> count,
  ),
  shift('urol', uint, 'rotates left', (a, count, width) => (a << count) | (a >> (width - count))),
  shift('uror', uint, 'rotates right', (a, count, width) => (a >> count) | (a << (width - count))),
];

/**
 * NIR leaves a field that passes the top bit undefined. Here the offset wraps, the count stops at
 * the width, and the field ends at the top bit, as in the hardware.
 */
function extractField(value: bigint, offset: bigint, count: bigint, signed: boolean): bigint {
  return (signed ? BigInt.asIntN : BigInt.asUintN)(Number(count), value >> offset);
}

const atMost = (count: bigint, width: bigint): bigint => (count < width ? count : width);

const extracts = [int, uint].flatMap((type) => {
  const signed = type === int;
  const letter = signed ? 'i' : 'u';
  const word = signed ? int32 : uint32;
  const help = `the c bits of a from bit b, ${signed ? 'sign' : 'zero'}-extended`;
  return [
    integerRow(
      `${letter}bitfield_extract`,
      help,
      [type, uint32, uint32],
      type,
      ([a, b, c], width) => extractField(a, b % width, atMost(c, width), signed),
    ),
    integerRow(
      `${letter}bfe`,
      `${help}; b and c wrap at 32`,
      [word, uint32, uint32],
      word,
      ([a, b, c]) => extractField(a, b & 31n, c & 31n, signed),
    ),
    ...[8n, 16n].map((size) =>
      integerRow(
        `extract_${letter}${size}`,
        `the ${size}-bit field number b of a, ${signed ? 'sign' : 'zero'}-extended`,
        [type, type],
        type,
        ([a, b], width) => extractField(a, (b * size) & (width - 1n), size, signed),
      ),
    ),
  ];
});

const inserts = [
  ...[8n, 16n].map((size) =>
    integerRow(
      `insert_u${size}`,
      `the low ${size} bits of a, moved to field number b`,
      [uint, uint],
      uint,
      ([a, b], width) => (a & ones(size)) << ((b * size) & (width - 1n)),
    ),
  ),
  integerRow(
    'bitfield_insert',
    'a, with the d bits from bit c replaced by the low bits of b',
    [uint, uint, uint32, uint32],
    uint,
    ([base, insert, offset, count], width) => {
      const mask = ones(atMost(count, width)) << (offset % width);
      return (base & ~mask) | ((insert << (offset % width)) & mask);
    },
  ),
  integerRow(
    'bfm',
    'a mask of a bits from bit b; both wrap at 32',
    [uint32, uint32],
    uint32,
    ([a, b]) => ones(a & 31n) << (b & 31n),
  ),
  integerRow(
    'bfi',
    'c, with b moved up to the lowest bit of the mask a and put in under it',
    [uint32, uint32, uint32],
    uint32,
    ([mask, insert, base]) => ((insert * (mask & -mask)) & mask) | (base & ~mask),
  ),
  integerRow(
    'bitfield_select',
    'b where the mask a is set, and c elsewhere',
    [uint, uint, uint],
    uint,
    ([a, b, c]) => (a & b) | (~a & c),
  ),
];

function scan(
  name: string,
  type: OperandType,
  help: string,
  compute: (value: bigint, width: bigint) => bigint,
): AluOperation {
  return integerRow(name, help, [type], int32, ([a], width) => compute(a, width));
}

const scans = [
  scan('bit_count', uint, 'how many bits are set', (a) =>
    BigInt(a.toString(2).replaceAll('0', '').length),
  ),
  scan('find_lsb', uint, 'the position of the lowest 1, or -1', lowestBit),
  scan('ufind_msb', uint, 'the position of the highest 1, or -1', highestBit),
  scan(
    'ifind_msb',
    int,
    'the position of the highest bit that differs from the sign, or -1',
    highestBit,
  ),
  scan('ufind_msb_rev', uint, 'ufind_msb, counted from the top', (a, width) =>
    fromTop(highestBit(a), width),
  ),
  scan('ifind_msb_rev', int, 'ifind_msb, counted from the top', (a, width) =>
    fromTop(highestBit(a), width),
  ),
  scan('uclz', uint32, 'how many leading bits are 0', (a) => 31n - highestBit(a)),
  integerRow('bitfield_reverse', 'the bits in reverse order', [uint], uint, ([a], width) =>
    BigInt(`0b${[...a.toString(2).padStart(Number(width), '0')].reverse().join('')}`),
  ),
];

const bitTests = Object.entries({ bitz: 0n, bitnz: 1n }).map(([name, wanted]) =>
  integerRow(
    name,
    `bit b of a is ${wanted}; b wraps at the width`,
    [uint, uint32],
    operand('bool', 1),
    ([a, b], width) => BigInt(((a >> (b % width)) & 1n) === wanted),
  ),
);

const byteOf = (value: bigint, position: bigint): bigint => (value >> (8n * position)) & 0xffn;
const bytePositions = [0n, 1n, 2n, 3n];

/** Selectors 8 to 11 repeat the sign of a 16-bit field, 12 gives zero, and the rest give ones. */
function permutedByte(bytes: bigint, selector: bigint): bigint {
  if (selector < 8n) return byteOf(bytes, selector);
  if (selector < 12n) return (byteOf(bytes, 2n * selector - 15n) >> 7n) * 0xffn;
  return selector === 12n ? 0n : 0xffn;
}

function onTwoWords(
  name: string,
  help: string,
  compute: (joined: bigint, control: bigint) => bigint,
): AluOperation {
  return integerRow(name, help, [uint32, uint32, uint32], uint32, ([high, low, control]) =>
    compute((high << 32n) | low, control),
  );
}

const funnels = [
  onTwoWords(
    'shfr',
    'a above b, shifted right by c bits; c wraps at 32',
    (joined, count) => joined >> (count & 31n),
  ),
  onTwoWords(
    'alignbyte_amd',
    'a above b, shifted right by c bytes; c wraps at 4',
    (joined, count) => joined >> (8n * (count & 3n)),
  ),
  onTwoWords(
    'byte_perm_amd',
    'the bytes of a above b that the bytes of c name',
    (joined, selectors) =>
      bytePositions.reduce(
        (word, position) =>
          word | (permutedByte(joined, byteOf(selectors, position)) << (8n * position)),
        0n,
      ),
  ),
];

function maskedDifference(reference: bigint, bytes: bigint, sum: bigint): bigint {
  return bytePositions.reduce((total, position) => {
    const wanted = byteOf(reference, position);
    const difference = wanted === 0n ? 0n : wanted - byteOf(bytes, position);
    return total + (difference < 0n ? -difference : difference);
  }, sum);
}

const differences = [
  integerRow(
    'msad_4x8',
    'c plus the distances between the bytes of a and b, leaving out the zero bytes of a',
    [uint32, uint32, uint32],
    uint32,
    ([reference, bytes, sum]) => maskedDifference(reference, bytes, sum),
  ),
  row(
    'mqsad_4x8',
    'msad_4x8 of a with each of four places in b, a byte apart',
    [operand('uint', 32, 1), operand('uint', 32, 2), operand('uint', 32, 4)],
    operand('uint', 32, 4),
    (inputs, _, component) => {
      const [reference, low, high, ...sums] = inputs.map(BigInt);
      const bytes = ((high << 32n) | low) >> BigInt(8 * component);
      return integerToBits(maskedDifference(reference, bytes, sums[component]), 32);
    },
  ),
];

export const bitFieldOperations: readonly AluOperation[] = [
  ...logical,
  ...extracts,
  ...inserts,
  ...scans,
  ...bitTests,
  ...funnels,
  ...differences,
];
