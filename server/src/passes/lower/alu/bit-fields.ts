/** Bit fields, rotations and bit scans, from shifts and masks. */
import { scalarsOf } from '../../../nir/edit/builder';
import type { Source } from '../../../nir/shader';
import { constantOf, type Emitter, type Rule, type Rules, rulesFor, widthOf } from './rule';

/** The low `count` bits of a value as wide as `like`; all of them from the width up. */
function lowMask({ op, integer }: Emitter, count: Source, like: Source): Source {
  const width = widthOf(like);
  const known = constantOf(count);
  if (known !== null) return integer(known < width ? (1n << known) - 1n : -1n, like);
  return op('bcsel', op('ult', count, width), op('inot', op('ishl', integer(-1, like), count)), -1);
}

/** The hardware's extract wraps its count at 32, so a field of the whole width is a shift instead. */
function extractInHardware(letter: 'i' | 'u'): Rule {
  return ({ op }, value, offset, count) => {
    const field = (): Source => op(`${letter}bfe`, value, offset, count);
    const shifted = (): Source => op(`${letter}shr`, value, offset);
    const known = constantOf(count);
    if (known !== null) return known < 32 ? field() : shifted();
    return op('bcsel', op('ult', count, 32), field(), shifted());
  };
}

const extractUnsigned: Rule = (to, value, offset, count) => {
  if (constantOf(count) === null && to.extractsField(value)) {
    return extractInHardware('u')(to, value, offset, count);
  }
  return to.op('iand', to.op('ushr', value, offset), lowMask(to, count, value));
};

const extractSigned: Rule = (to, value, offset, count) => {
  const { op } = to;
  const width = widthOf(value);
  if (to.extractsField(value)) return extractInHardware('i')(to, value, offset, count);
  const known = constantOf(count);
  const spare =
    known === null
      ? op('isub', width, op('umin', count, width))
      : Math.max(width - Number(known), 0);
  const field = op('ishr', op('ishl', op('ishr', value, offset), spare), spare);
  return known ? field : op('bcsel', op('ieq', count, 0), 0, field);
};

function fieldOffset({ op, integer }: Emitter, index: Source, size: number): Source {
  const known = constantOf(index);
  return known === null ? op('imul', op('u2u32', index), size) : integer(known * BigInt(size), 32);
}

const wholeFields = rulesFor([8, 16], (size) => ({
  ...rulesFor(['i', 'u'], (letter) => ({
    [`extract_${letter}${size}`]: (to, a, index) =>
      to.op(`${letter}bitfield_extract`, a, fieldOffset(to, index, size), size),
  })),
  [`insert_u${size}`]: (to, a, index) =>
    to.op('ishl', to.op('iand', a, 2 ** size - 1), fieldOffset(to, index, size)),
}));

function wrapped({ op, integer }: Emitter, count: Source): Source {
  const known = constantOf(count);
  return known === null ? op('iand', count, 31) : integer(known & 31n, 32);
}

const bySign = rulesFor(['i', 'u'], (letter) => ({
  [`${letter}bfe`]: (to, a, offset, count) =>
    to.op(`${letter}bitfield_extract`, a, wrapped(to, offset), wrapped(to, count)),
  [`${letter}find_msb_rev`]({ op }, a) {
    const position = op(`${letter}find_msb`, a);
    return op('bcsel', op('ilt', position, 0), -1, op('isub', widthOf(a) - 1, position));
  },
}));

function testBit(comparison: 'ieq' | 'ine'): Rule {
  return ({ op }, a, position) => op(comparison, op('iand', op('ushr', a, position), 1), 0);
}

/** Joins what `byteAt` gives for each of the four positions of a word. */
function byBytes({ op }: Emitter, joiner: string, byteAt: (position: number) => Source): Source {
  return [0, 1, 2, 3].map(byteAt).reduce((joined, part) => op(joiner, joined, part));
}

const permuteBytes: Rule = (to, high, low, selectors) =>
  byBytes(to, 'ior', (position) => {
    const { op } = to;
    const selector = op('extract_u8', selectors, position);
    const isPlain = op('ult', selector, 8);
    const index = op('bcsel', isPlain, selector, op('iadd', op('ishl', selector, 1), -15));
    const byte = op('extract_i8', op('bcsel', op('ult', index, 4), low, high), index);
    const filler = op(
      'bcsel',
      op('ult', selector, 12),
      op('ishr', byte, 31),
      op('b2b32', op('ine', selector, 12)),
    );
    return op('insert_u8', op('bcsel', isPlain, byte, filler), position);
  });

const byteRules: Rules = {
  // Two steps, because a shift by 32 would wrap to none.
  shfr: ({ op }, high, low, count) =>
    op('ior', op('ushr', low, count), op('ishl', op('ishl', high, 1), op('inot', count))),
  alignbyte_amd: ({ op }, high, low, count) => op('shfr', high, low, op('ishl', count, 3)),
  byte_perm_amd: permuteBytes,
  msad_4x8(to, reference, bytes, sum) {
    const { op } = to;
    const distances = byBytes(to, 'iadd', (position) => {
      const [wanted, found] = [reference, bytes].map((word) => op('extract_u8', word, position));
      return op('bcsel', op('ieq', wanted, 0), 0, op('uabs_usub', wanted, found));
    });
    return op('iadd', distances, sum);
  },
  mqsad_4x8({ op, vector }, reference, bytes, sums) {
    const [low, high] = scalarsOf(bytes);
    return vector(
      scalarsOf(sums).map((sum, shift) =>
        op('msad_4x8', reference, op('alignbyte_amd', high, low, shift), sum),
      ),
    );
  },
};

export const bitFieldRules: Rules = {
  ...byteRules,
  bitz: testBit('ieq'),
  bitnz: testBit('ine'),
  ubitfield_extract: extractUnsigned,
  ibitfield_extract: extractSigned,
  bitfield_insert(to, base, insert, offset, count) {
    const mask = to.op('ishl', lowMask(to, count, base), offset);
    return to.op('bitfield_select', mask, to.op('ishl', insert, offset), base);
  },
  bitfield_select: ({ op }, mask, a, b) =>
    op('ior', op('iand', mask, a), op('iand', op('inot', mask), b)),
  bfm: ({ op }, count, offset) => op('ishl', op('inot', op('ishl', -1, count)), offset),
  bfi: ({ op }, mask, insert, base) =>
    op('bitfield_select', mask, op('imul', insert, op('iand', mask, op('ineg', mask))), base),
  urol: ({ op }, a, count) => op('ior', op('ishl', a, count), op('ushr', a, op('ineg', count))),
  uror: ({ op }, a, count) => op('ior', op('ushr', a, count), op('ishl', a, op('ineg', count))),
  ifind_msb: ({ op }, a) => op('ufind_msb', op('ixor', a, op('ishr', a, widthOf(a) - 1))),
  uclz: ({ op }, a) => op('isub', 31, op('ufind_msb', a)),
  ...wholeFields,
  ...bySign,
};

/** Every other group of 1, 2, 4 and 8 bits. */
const alternateGroups = [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff];

export const wordBitFieldRules: Rules = {
  bit_count({ op }, a) {
    const bytes = alternateGroups
      .slice(0, 3)
      .reduce(
        (sums, mask, level) =>
          op('iadd', op('iand', sums, mask), op('iand', op('ushr', sums, 1 << level), mask)),
        a,
      );
    return op('ushr', op('imul', bytes, 0x01010101), 24);
  },
  bitfield_reverse({ op }, a) {
    const swap = (bits: Source, mask: number, level: number): Source =>
      op(
        'ior',
        op('ishl', op('iand', bits, mask), 1 << level),
        op('iand', op('ushr', bits, 1 << level), mask),
      );
    return op('urol', alternateGroups.reduce(swap, a), 16);
  },
  ufind_msb({ op }, a) {
    // With the bit below the highest cleared, converting cannot round up to the next exponent.
    const asFloat = op('u2f32', op('iand', a, op('inot', op('ushr', a, 1))));
    return op('imax', op('iadd', op('ushr', asFloat, 23), -127), -1);
  },
  find_lsb: ({ op }, a) => op('ufind_msb', op('iand', a, op('ineg', a))),
};
