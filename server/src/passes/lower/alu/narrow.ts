/** Arithmetic on 1, 8 and 16 bits, done in 32. */
import type { Source } from '../../../nir/shader';
import type { AluOperation, BaseType, BitSize } from '../../../ops/operation';
import { type Rule, type Rules, rulesFor, widthOf } from './rule';

const conversionOf = (base: BaseType, width: number): string =>
  `${base === 'float' ? 'f2f' : base === 'int' ? 'i2i' : 'u2u'}${width}`;

/** For an operation whose result does not depend on the width, but for wrapping or rounding. */
export function widened({ name, inputs, output }: AluOperation, width: BitSize): Rule {
  return ({ op }, ...sources) => {
    const wide = sources.map((source, position): Source => {
      const { base, bitSize } = inputs[position];
      return bitSize === 0 ? op(conversionOf(base, 32), source) : source;
    });
    const result = op(name, ...wide);
    return output.bitSize === 0 ? op(conversionOf(output.base, width), result) : result;
  };
}

function shift(name: string, widen: string): Rule {
  return ({ op }, a, count) =>
    op(`u2u${widthOf(a)}`, op(name, op(widen, a), op('iand', count, widthOf(a) - 1)));
}

/** The operations that do depend on it, and the means, which are simpler with room to carry. */
export const narrowRules: Rules = {
  ...rulesFor(['ihadd', 'uhadd', 'irhadd', 'urhadd'], (name) => ({
    [name]({ op }, a, b) {
      const widen = name.startsWith('i') ? 'i2i32' : 'u2u32';
      const sum = op('iadd3', op(widen, a), op(widen, b), Number(name.includes('rh')));
      return op(`u2u${widthOf(a)}`, op('ishr', sum, 1));
    },
  })),
  ishl: shift('ishl', 'u2u32'),
  ishr: shift('ishr', 'i2i32'),
  ushr: shift('ushr', 'u2u32'),
  ...rulesFor(['i2i32', 'u2u32'], (widen) => ({
    [`${widen[0]}mul_high`]: ({ op }, a, b) =>
      op(`u2u${widthOf(a)}`, op('ushr', op('imul', op(widen, a), op(widen, b)), widthOf(a))),
  })),
  bitfield_reverse: ({ op }, a) =>
    op(`u2u${widthOf(a)}`, op('ushr', op('bitfield_reverse', op('u2u32', a)), 32 - widthOf(a))),
};

export const booleanRules: Rules = {
  ine: ({ op }, a, b) => op('ixor', a, b),
  ieq: ({ op }, a, b) => op('inot', op('ixor', a, b)),
  bcsel: ({ op }, condition, a, b) => op('bitfield_select', condition, a, b),
};
