/** Integer arithmetic at any width, from adds, multiplies, logic and comparisons. */
import type { Source } from '../../../nir/shader';
import { packedDots } from '../../../ops/alu/integers';
import { clamp, type Emitter, join, type Rule, type Rules, rulesFor, widthOf } from './rule';

/** The top bit of `overflow` says that `wrapped` is wrong; it then went past the end on a's side. */
function saturate({ op, integer }: Emitter, a: Source, wrapped: Source, overflow: Source): Source {
  const top = widthOf(a) - 1;
  const limit = op('ixor', op('ishr', a, top), integer((1n << BigInt(top)) - 1n, a));
  return op('bcsel', op('ilt', overflow, 0), limit, wrapped);
}

const multiply: Rule = ({ op }, a, b) => op('imul', a, b);
const multiplyAdd: Rule = ({ op }, a, b, c) => op('iadd', op('imul', a, b), c);

function lowBits({ op }: Emitter, value: Source, count: number, signed: boolean): Source {
  if (signed) return op('ishr', op('ishl', value, 32 - count), 32 - count);
  return op('iand', value, 2 ** count - 1);
}

const bySign = rulesFor(['i', 'u'], (letter) => {
  const signed = letter === 'i';
  const shift = `${letter}shr`;
  return {
    [`${letter}hadd`]: ({ op }, a, b) =>
      op('iadd', op('iand', a, b), op(shift, op('ixor', a, b), 1)),
    [`${letter}rhadd`]: ({ op }, a, b) =>
      op('isub', op('ior', a, b), op(shift, op('ixor', a, b), 1)),
    [`uabs_${letter}sub`]: ({ op }, a, b) =>
      op('isub', op(`${letter}max`, a, b), op(`${letter}min`, a, b)),
    [`${letter}mul_2x32_64`]: (to, a, b) =>
      join(to, to.op('imul', a, b), to.op(`${letter}mul_high`, a, b)),
    [`${letter}mul_32x16`]: (to, a, b) => to.op('imul', a, lowBits(to, b, 16, signed)),
    [`${letter}mul24`]: (to, a, b) =>
      to.op('imul', lowBits(to, a, 24, signed), lowBits(to, b, 24, signed)),
    [`${letter}mul24_relaxed`]: multiply,
  };
});

const dots = rulesFor(packedDots, ({ stem, signs, width }) => {
  const products = ({ op }: Emitter, a: Source, b: Source): Source[] =>
    Array.from({ length: 32 / width }, (_, index) => {
      const [first, second] = signs.map((signed) => `extract_${signed ? 'i' : 'u'}${width}`);
      return op('imul', op(first, a, index), op(second, b, index));
    });
  const sum = ({ op }: Emitter, terms: Source[]): Source =>
    terms.reduce((a, b) => op('iadd', a, b));
  return {
    [stem]: (to, a, b, c) => sum(to, [...products(to, a, b), c]),
    [`${stem}_sat`](to, a, b, c) {
      const { op } = to;
      const terms = products(to, a, b);
      if (!signs[0]) return terms.reduce((total, term) => op('uadd_sat', total, term), c);
      if (width === 8) return op('iadd_sat', sum(to, terms), c);
      // Two 16-bit products can add up to 2 ** 31, which no signed word holds.
      const total = sum(
        to,
        [...terms, c].map((term) => op('i2i64', term)),
      );
      return op('u2u32', clamp(to, total, -(2 ** 31), 2 ** 31 - 1));
    },
  };
});

export const integerRules: Rules = {
  isub: ({ op }, a, b) => op('iadd', a, op('ineg', b)),
  iadd3: ({ op }, a, b, c) => op('iadd', op('iadd', a, b), c),
  iabs: ({ op }, a) => op('imax', a, op('ineg', a)),
  isign: (to, a) => (widthOf(a) === 1 ? a : clamp(to, a, -1, 1)),
  uadd_carry: ({ op }, a, b) => op(`b2i${widthOf(a)}`, op('ult', op('iadd', a, b), a)),
  usub_borrow: ({ op }, a, b) => op(`b2i${widthOf(a)}`, op('ult', a, b)),
  uadd_sat: ({ op }, a, b) => op('iadd', op('umin', a, op('inot', b)), b),
  usub_sat: ({ op }, a, b) => op('isub', op('umax', a, b), b),
  iadd_sat(to, a, b) {
    const { op } = to;
    const sum = op('iadd', a, b);
    return saturate(to, a, sum, op('iand', op('ixor', sum, a), op('ixor', sum, b)));
  },
  isub_sat(to, a, b) {
    const { op } = to;
    const difference = op('isub', a, b);
    return saturate(to, a, difference, op('iand', op('ixor', difference, a), op('ixor', a, b)));
  },
  amul: multiply,
  imad: multiplyAdd,
  umad24_relaxed: multiplyAdd,
  umad24: ({ op }, a, b, c) => op('iadd', op('umul24', a, b), c),
  umul_low: ({ op }, a, b) => op('imul', op('iand', a, 0xffff), op('iand', b, 0xffff)),
  ...bySign,
  ...dots,
};
