/** 64-bit integers as pairs of words. */
import type { Argument } from '../../../nir/edit/builder';
import type { Source } from '../../../nir/shader';
import { constantOf, type Emitter, halves, join, type Rule, type Rules, rulesFor } from './rule';

type Pair = readonly [low: Source, high: Source];

function onPairs(rule: (to: Emitter, ...pairs: Pair[]) => Source): Rule {
  return (to, ...sources) => rule(to, ...sources.map((source) => halves(to, source)));
}

function wordByWord(name: string): Rule {
  return onPairs((to, ...pairs) => {
    const [low, high] = [0, 1].map((half) => to.op(name, ...pairs.map((pair) => pair[half])));
    return join(to, low, high);
  });
}

/** `near` is the word that bits leave, and `far` the one that they enter. */
function shift(name: 'ishl' | 'ishr' | 'ushr'): Rule {
  const left = name === 'ishl';
  const [onwards, back] = left ? ['ishl', 'ushr'] : ['ushr', 'ishl'];
  return (to, value, count) => {
    const { op } = to;
    const [near, far] = left ? halves(to, value) : halves(to, value).reverse();
    const result = (first: Argument, second: Argument): Source =>
      left ? join(to, first, second) : join(to, second, first);
    const vacated = name === 'ishr' ? op('ishr', near, 31) : 0;
    const moved = op(name, near, count);
    const known = constantOf(count);
    if (known !== null) {
      const bits = Number(known % 64n);
      if (bits === 0) return value;
      if (bits >= 32) return result(vacated, moved);
      return result(moved, op('ior', op(onwards, far, bits), op(back, near, 32 - bits)));
    }
    // Two steps, because a shift by 32 would wrap to none.
    const crossing = op(back, op(back, near, 1), op('inot', count));
    const within = op('ior', op(onwards, far, count), crossing);
    const beyond = op('ine', op('iand', count, 32), 0);
    return result(op('bcsel', beyond, vacated, moved), op('bcsel', beyond, moved, within));
  };
}

const bySign = rulesFor(['i', 'u'], (letter) => ({
  [`${letter}lt`]: onPairs(({ op }, a, b) =>
    op(
      'ior',
      op(`${letter}lt`, a[1], b[1]),
      op('iand', op('ieq', a[1], b[1]), op('ult', a[0], b[0])),
    ),
  ),
  [`${letter}ge`]: ({ op }, a, b) => op('inot', op(`${letter}lt`, a, b)),
  [`${letter}min`]: ({ op }, a, b) => op('bcsel', op(`${letter}lt`, a, b), a, b),
  [`${letter}max`]: ({ op }, a, b) => op('bcsel', op(`${letter}lt`, a, b), b, a),
}));

export const longRules: Rules = {
  ...rulesFor(['iand', 'ior', 'ixor', 'inot'], (name) => ({ [name]: wordByWord(name) })),
  ...bySign,
  ishl: shift('ishl'),
  ishr: shift('ishr'),
  ushr: shift('ushr'),
  ieq: onPairs(({ op }, a, b) => op('iand', op('ieq', a[0], b[0]), op('ieq', a[1], b[1]))),
  ine: onPairs(({ op }, a, b) => op('ior', op('ine', a[0], b[0]), op('ine', a[1], b[1]))),
  bcsel(to, condition, yes, no) {
    const [a, b] = [halves(to, yes), halves(to, no)];
    return join(to, to.op('bcsel', condition, a[0], b[0]), to.op('bcsel', condition, a[1], b[1]));
  },
  iadd: onPairs((to, a, b) => {
    const { op } = to;
    const low = op('iadd', a[0], b[0]);
    return join(to, low, op('iadd3', a[1], b[1], op('b2i32', op('ult', low, a[0]))));
  }),
  isub: onPairs((to, a, b) => {
    const { op } = to;
    const borrow = op('b2b32', op('ult', a[0], b[0]));
    return join(to, op('isub', a[0], b[0]), op('iadd', op('isub', a[1], b[1]), borrow));
  }),
  ineg: ({ op }, a) => op('isub', 0, a),
  imul: onPairs((to, a, b) => {
    const { op } = to;
    const high = op('imad', a[0], b[1], op('imad', a[1], b[0], op('umul_high', a[0], b[0])));
    return join(to, op('imul', a[0], b[0]), high);
  }),
  umul_high: onPairs(({ op }, a, b) => {
    const productPlus = (first: Source, second: Source, addend: Source): Source =>
      op('iadd', op('umul_2x32_64', first, second), addend);
    const inner = productPlus(a[1], b[0], op('u2u64', op('umul_high', a[0], b[0])));
    const outer = productPlus(a[0], b[1], op('u2u64', op('u2u32', inner)));
    return productPlus(a[1], b[1], op('iadd', op('ushr', inner, 32), op('ushr', outer, 32)));
  }),
  imul_high({ op }, a, b) {
    // Read as unsigned, a negative factor is too large by 2 ** 64.
    const excess = op('iadd', op('iand', op('ishr', a, 63), b), op('iand', op('ishr', b, 63), a));
    return op('isub', op('umul_high', a, b), excess);
  },
  bit_count: onPairs(({ op }, a) => op('iadd', op('bit_count', a[0]), op('bit_count', a[1]))),
  // An `or` adds 32 to a position and leaves -1 alone.
  ufind_msb: onPairs(({ op }, a) =>
    op('imax', op('ufind_msb', a[0]), op('ior', op('ufind_msb', a[1]), 32)),
  ),
  find_lsb: onPairs(({ op }, a) =>
    op('umin', op('find_lsb', a[0]), op('ior', op('find_lsb', a[1]), 32)),
  ),
  bitfield_reverse: onPairs((to, a) =>
    join(to, to.op('bitfield_reverse', a[1]), to.op('bitfield_reverse', a[0])),
  ),
};
