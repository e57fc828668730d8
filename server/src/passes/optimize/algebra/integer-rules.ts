/** The middle end's rules for integers. */
import { type AlgebraRule, exact, isPowerOfTwo, type Known } from './rule';

const isShift = (value: Known, ...counts: Known[]): boolean =>
  counts.reduce((sum, { bits }) => sum + bits, 0n) < value.bitSize;
const isPositive = ({ most, bitSize }: Known): boolean => most < 2 ** (bitSize - 1);

/** Bounds are known only for words. */
const isBelow = (value: Known, bound: bigint): boolean =>
  value.bitSize === 32 && value.most < bound;

/** Constants move outwards, where they meet each other or become the offset of an access. */
const constantsOutwards = [
  exact('isub(a, #b)', 'iadd(a, ineg(b))'),
  ...['iadd', 'imul', 'iand', 'ior', 'ixor', 'imin', 'imax', 'umin', 'umax'].map((name) =>
    exact(`${name}(${name}(a, #b), #c)`, `${name}(a, ${name}(b, c))`),
  ),
  exact('iadd(isub(#a, b), #c)', 'isub(iadd(a, c), b)'),
  exact('isub(#a, iadd(b, #c))', 'isub(isub(a, c), b)'),
  exact('iadd(^iadd(&a, #b), &c)', 'iadd(iadd(a, c), b)'),
  exact('ishl(^iadd(a, #b), #c)', 'iadd(ishl(a, c), ishl(b, c))'),
  exact('imul(^iadd(a, #b), #c)', 'iadd(imul(a, c), imul(b, c))'),
  exact('imul(ishl(a, #b), #c)', 'imul(a, ishl(c, b))'),
  exact('ishl(imul(a, #b), #c)', 'imul(a, ishl(b, c))'),
  ...['ishl', 'ushr', 'ishr'].map((name) =>
    exact(`${name}(${name}(a, #b), #c)`, `${name}(a, iadd(b, c))`, isShift),
  ),
];

const cancellations = [
  ...['isub', 'ixor'].map((name) => exact(`${name}(a, a)`, '0')),
  ...['imin', 'imax', 'umin', 'umax'].map((name) => exact(`${name}(a, a)`, 'a')),
  ...['ishl', 'ushr', 'ishr'].map((name) => exact(`${name}(0, a)`, '0')),
  exact('isub(0, a)', 'ineg(a)'),
  exact('imul(a, -1)', 'ineg(a)'),
  exact('iadd(a, ineg(b))', 'isub(a, b)'),
  exact('isub(a, ineg(b))', 'iadd(a, b)'),
  exact('isub(iadd(a, b), a)', 'b'),
  exact('isub(a, iadd(a, b))', 'ineg(b)'),
  exact('iadd(isub(a, b), b)', 'a'),
  exact('ixor(ixor(a, b), a)', 'b'),
  exact('ixor(a, -1)', 'inot(a)'),
  exact('umax(a, 0)', 'a'),
  exact('umin(a, 0)', '0'),
  exact('iabs(ineg(a))', 'iabs(a)'),
  exact('iadd(imul(a, b), imul(a, c))', 'imul(a, iadd(b, c))'),
  exact('iadd(^ishl(a, #b), ^ishl(c, b))', 'ishl(iadd(a, c), b)'),
  exact('ishl(ushr(a, #b), b)', 'iand(a, ishl(-1, b))', (a) => a.bitSize === 32),
  exact('ushr(ishl(a, #b), b)', 'iand(a, ushr(-1, b))', (a) => a.bitSize === 32),
  // A shift reads only the low bits of its count.
  ...['ishl', 'ushr', 'ishr'].map((name) => exact(`${name}(a@32, iand(b, 31))`, `${name}(a, b)`)),
];

const divisions = [
  exact('udiv(a, #b)', 'ushr(a, find_lsb(b))', (_, b) => isPowerOfTwo(b)),
  exact('umod(a, #b)', 'iand(a, iadd(b, -1))', (_, b) => isPowerOfTwo(b)),
  exact('idiv(a, 1)', 'a'),
  ...['udiv', 'umod', 'idiv'].map((name) => exact(`${name}(0, a)`, '0')),
];

/** What follows from how large a value can be. */
const ranges = [
  exact('ult(a, #b)', '-1', (a, b) => isBelow(a, b.bits)),
  exact('uge(a, #b)', '0', (a, b) => isBelow(a, b.bits)),
  exact('ult(#a, b)', '0', (a, b) => isBelow(b, a.bits + 1n)),
  exact('uge(#a, b)', '-1', (a, b) => isBelow(b, a.bits + 1n)),
  exact('ieq(a, #b)', '0', (a, b) => isBelow(a, b.bits)),
  exact('ine(a, #b)', '-1', (a, b) => isBelow(a, b.bits)),
  ...Object.entries({
    ilt: 'ult',
    ige: 'uge',
    idiv: 'udiv',
    imod: 'umod',
    irem: 'umod',
    imin: 'umin',
    imax: 'umax',
  }).flatMap(([signed, unsigned]) => [
    exact(`${signed}(a, #b)`, `${unsigned}(a, b)`, (a, b) => isPositive(b) && isPositive(a)),
  ]),
  exact('ishr(a, b)', 'ushr(a, b)', isPositive),
  exact('ushr(a@32, #b)', '0', (a, b) => b.bits < 32 && isBelow(a, 1n << b.bits)),
  exact('iand(a, #b)', 'a', (a, b) => (b.bits & (b.bits + 1n)) === 0n && isBelow(a, b.bits + 1n)),
  exact('udiv(a, #b)', '0', (a, b) => isBelow(a, b.bits)),
  exact('umod(a, #b)', 'a', (a, b) => isBelow(a, b.bits)),
  exact('umin(a, #b)', 'a', (a, b) => isBelow(a, b.bits + 1n)),
];

const conversions = [8, 16, 32, 64].flatMap((width) => [
  ...['u', 'i'].map((sign) => exact(`${sign}2${sign}${width}(a@${width})`, 'a')),
  ...[8, 16, 32, 64]
    .filter((wider) => wider > width)
    .flatMap((wider) => [
      exact(`i2i${width}(a@${wider})`, `u2u${width}(a)`),
      ...['u', 'i'].map((sign) =>
        exact(`u2u${width}(${sign}2${sign}${wider}(a))`, `${sign}2${sign}${width}(a)`),
      ),
      exact(`u2u${wider}(u2u${width}(a))`, `u2u${wider}(a)`, (a) => a.bitSize <= width),
      exact(`i2i${wider}(i2i${width}(a))`, `i2i${wider}(a)`, (a) => a.bitSize <= width),
    ]),
]);

const packing = [
  exact('u2u32(u2u8(a@32))', 'iand(a, 0xff)'),
  exact('u2u32(u2u16(a@32))', 'iand(a, 0xffff)'),
  exact('u2u32(pack_64_2x32_split(a, b))', 'a'),
  exact('unpack_32_2x16_split_x(pack_32_2x16_split(a, b))', 'a'),
  exact('unpack_32_2x16_split_y(pack_32_2x16_split(a, b))', 'b'),
  exact('pack_32_2x16_split(unpack_32_2x16_split_x(a), unpack_32_2x16_split_y(a))', 'a'),
];

export const integerRules: readonly AlgebraRule[] = [
  ...cancellations,
  ...constantsOutwards,
  ...divisions,
  ...ranges,
  ...conversions,
  ...packing,
];

const isMask = ({ bits }: Known): boolean => bits > 0n && (bits & (bits + 1n)) === 0n;

/** These hide what other rules look for, so they come last, and only where the target has the result. */
export const lateIntegerRules: readonly AlgebraRule[] = [
  exact(
    'iand(ushr(a@32, #b), #c)',
    'ushr(a, b)',
    (_, b, c) => b.bits < 32 && isMask(c) && c.bits >= 0xffffffffn >> b.bits,
  ),
  exact(
    'iand(ushr(a@32, b), #c)',
    'ubfe(a, b, bit_count(c))',
    (_a, _b, c) => isMask(c) && c.bits < 0xffffffffn,
  ),
  exact('ine(iand(a@32, #b), 0)', 'bitnz(a, find_lsb(b))', (_, b) => isPowerOfTwo(b)),
  exact('ieq(iand(a@32, #b), 0)', 'bitz(a, find_lsb(b))', (_, b) => isPowerOfTwo(b)),
];
