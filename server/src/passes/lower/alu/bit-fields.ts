/** Bit fields, rotations and bit scans, from shifts and masks. */
import type { Source } from '../../../nir/shader';
import { constantOf, type Emitter, type Rule, type Rules, rulesFor, widthOf } from './rule';

/** The low `count` bits of a value as wide as `like`; all of them from the width up. */
function lowMask({ op, integer }: Emitter, count: Source, like: Source): Source {
  const width = widthOf(like);
  const known = constantOf(count);
  if (known !== null) return integer(known < width ? (1n << known) - 1n : -1n, like);
  return op('bcsel', op('ult', count, width), op('inot', op('ishl', integer(-1, like), count)), -1);
}

const extractSigned: Rule = ({ op }, value, offset, count) => {
  const width = widthOf(value);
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

export const bitFieldRules: Rules = {
  ubitfield_extract: (to, a, offset, count) =>
    to.op('iand', to.op('ushr', a, offset), lowMask(to, count, a)),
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
