/** Integer arithmetic. Results wrap, and a division by zero gives 0. */
import type { AluOperation, OperandType } from '../operation';
import { clampInteger, commutative, int, int32, integerRow, operand, uint, uint32 } from './row';

type Compute = (values: bigint[], width: bigint) => bigint;

function binary(
  name: string,
  type: OperandType,
  help: string,
  compute: Compute,
  word?: (a: number, b: number) => number,
): AluOperation {
  return integerRow(name, help, [type, type], type, compute, word);
}

function symmetric(...description: Parameters<typeof binary>): AluOperation {
  return commutative(binary(...description));
}

const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const lesser: Compute = ([a, b]) => (a < b ? a : b);
const greater: Compute = ([a, b]) => (a > b ? a : b);
const quotient: Compute = ([a, b]) => (b === 0n ? 0n : a / b);
const remainder: Compute = ([a, b]) => (b === 0n ? 0n : a % b);
const highProduct: Compute = ([a, b], width) => (a * b) >> width;
const signed24 = (value: bigint): bigint => BigInt.asIntN(24, value);
const unsigned24 = (value: bigint): bigint => BigInt.asUintN(24, value);

function highWordOfProduct(a: number, b: number): number {
  const low = (a & 0xffff) * b;
  return Math.floor(((a >>> 16) * b + Math.floor(low / 0x10000)) / 0x10000);
}

const basic = [
  symmetric(
    'iadd',
    int,
    'a + b',
    ([a, b]) => a + b,
    (a, b) => a + b,
  ),
  binary(
    'isub',
    int,
    'a - b',
    ([a, b]) => a - b,
    (a, b) => a - b,
  ),
  commutative(integerRow('iadd3', 'a + b + c', [int, int, int], int, ([a, b, c]) => a + b + c)),
  integerRow(
    'ineg',
    '-a',
    [int],
    int,
    ([a]) => -a,
    (a) => -a,
  ),
  integerRow('iabs', 'magnitude; the lowest integer stays itself', [int], int, ([a]) =>
    magnitude(a),
  ),
  integerRow('isign', '1, 0 or -1', [int], int, ([a]) => (a === 0n ? 0n : a / magnitude(a))),
  symmetric('imin', int, 'the lesser, signed', lesser, (a, b) => Math.min(a | 0, b | 0)),
  symmetric('imax', int, 'the greater, signed', greater, (a, b) => Math.max(a | 0, b | 0)),
  symmetric('umin', uint, 'the lesser, unsigned', lesser, (a, b) => Math.min(a, b)),
  symmetric('umax', uint, 'the greater, unsigned', greater, (a, b) => Math.max(a, b)),
  symmetric('uabs_isub', int, 'the distance between signed a and b', ([a, b]) => magnitude(a - b)),
  symmetric('uabs_usub', uint, 'the distance between unsigned a and b', ([a, b]) =>
    magnitude(a - b),
  ),
  binary('usub_borrow', uint, '1 when a - b borrows, else 0', ([a, b]) => BigInt(a < b)),
  symmetric(
    'uadd_carry',
    uint,
    '1 when a + b carries, else 0',
    ([a, b], width) => (a + b) >> width,
  ),
];

const bySign = [int, uint].flatMap((type) => {
  const signed = type === int;
  const letter = signed ? 'i' : 'u';
  const sign = signed ? 'signed' : 'unsigned';
  const narrow = operand(type.base, 32);
  return [
    symmetric(`${letter}add_sat`, type, `a + b, clamped to the ${sign} range`, ([a, b], width) =>
      clampInteger(a + b, signed, width),
    ),
    binary(`${letter}sub_sat`, type, `a - b, clamped to the ${sign} range`, ([a, b], width) =>
      clampInteger(a - b, signed, width),
    ),
    symmetric(`${letter}hadd`, type, `the ${sign} mean, rounded down`, ([a, b]) => (a + b) >> 1n),
    symmetric(
      `${letter}rhadd`,
      type,
      `the ${sign} mean, rounded up`,
      ([a, b]) => (a + b + 1n) >> 1n,
    ),
    binary(`${letter}div`, type, `${sign} a / b, towards zero; 0 when b is 0`, quotient),
    commutative(
      integerRow(
        `${letter}mul_2x32_64`,
        `the whole 64-bit product of two ${sign} words`,
        [narrow, narrow],
        operand(type.base, 64),
        ([a, b]) => a * b,
      ),
    ),
    binary(
      `${letter}mul_32x16`,
      narrow,
      `a times the ${sign} low 16 bits of b`,
      ([a, b]) => a * (signed ? BigInt.asIntN(16, b) : BigInt.asUintN(16, b)),
    ),
  ];
});

const multiplies = [
  symmetric('imul', int, 'the low half of a times b', ([a, b]) => a * b, Math.imul),
  symmetric('amul', int, 'imul, for an address that may fit 24 bits', ([a, b]) => a * b, Math.imul),
  commutative(
    integerRow('imad', 'a times b plus c', [int, int, int], int, ([a, b, c]) => a * b + c),
  ),
  symmetric('imul_high', int, 'the high half of the signed product', highProduct),
  symmetric(
    'umul_high',
    uint,
    'the high half of the unsigned product',
    highProduct,
    highWordOfProduct,
  ),
  symmetric(
    'umul_low',
    uint32,
    'the product of the low halves',
    ([a, b]) => (a & 0xffffn) * (b & 0xffffn),
  ),
  symmetric(
    'imul24',
    int32,
    'the product of the signed low 24 bits',
    ([a, b]) => signed24(a) * signed24(b),
  ),
  symmetric(
    'umul24',
    uint32,
    'the product of the low 24 bits',
    ([a, b]) => unsigned24(a) * unsigned24(b),
  ),
  symmetric('imul24_relaxed', int32, 'imul of values known to fit 24 bits', ([a, b]) => a * b),
  symmetric('umul24_relaxed', uint32, 'imul of values known to fit 24 bits', ([a, b]) => a * b),
  commutative(
    integerRow(
      'umad24',
      'umul24 of a and b, plus c',
      [uint32, uint32, uint32],
      uint32,
      ([a, b, c]) => unsigned24(a) * unsigned24(b) + c,
    ),
  ),
  commutative(
    integerRow(
      'umad24_relaxed',
      'imad of values known to fit 24 bits',
      [uint32, uint32, uint32],
      uint32,
      ([a, b, c]) => a * b + c,
    ),
  ),
];

const remainders = [
  binary('umod', uint, 'the unsigned remainder; 0 when b is 0', remainder),
  binary('irem', int, "the remainder with a's sign; 0 when b is 0", remainder),
  binary('imod', int, "the remainder with b's sign; 0 when b is 0", ([a, b]) =>
    b === 0n ? 0n : ((a % b) + b) % b,
  ),
];

/** The signedness of each factor of a dot product of packed integers, and their width. */
export const packedDots = [
  { stem: 'sdot_4x8_iadd', signs: [true, true], width: 8 },
  { stem: 'udot_4x8_uadd', signs: [false, false], width: 8 },
  { stem: 'sudot_4x8_iadd', signs: [true, false], width: 8 },
  { stem: 'sdot_2x16_iadd', signs: [true, true], width: 16 },
  { stem: 'udot_2x16_uadd', signs: [false, false], width: 16 },
] as const;

const dots = packedDots.flatMap(({ stem, signs, width }) => {
  const type = signs[0] ? int32 : uint32;
  const field = (word: bigint, shift: number, signed: boolean): bigint =>
    (signed ? BigInt.asIntN : BigInt.asUintN)(width, word >> BigInt(shift));
  const total = ([a, b, sum]: bigint[]): bigint => {
    for (let shift = 0; shift < 32; shift += width) {
      sum += field(a, shift, signs[0]) * field(b, shift, signs[1]);
    }
    return sum;
  };
  const help = `the dot product of the ${width}-bit fields of a and b, plus c`;
  const inputs = [uint32, uint32, type];
  return [
    integerRow(stem, help, inputs, type, total),
    integerRow(`${stem}_sat`, `${help}, clamped`, inputs, type, (values) =>
      clampInteger(total(values), signs[0], 32n),
    ),
  ];
});

export const integerOperations: readonly AluOperation[] = [
  ...basic,
  ...bySign,
  ...multiplies,
  ...remainders,
  ...dots,
];
