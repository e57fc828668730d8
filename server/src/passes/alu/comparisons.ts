/** Comparisons and selections, from the four float comparisons and `bcsel`. */
import { comparisonNames, smallestNormal } from '../../ops/alu/comparisons';
import { type Rules, rulesFor, widthOf } from './rule';

const wideBooleans = rulesFor([8, 16, 32], (size) => ({
  ...rulesFor([...comparisonNames, 'fisfinite'], (name) => ({
    [`${name}${size}`]: ({ op }, ...sources) => op(`b2b${size}`, op(name, ...sources)),
  })),
  [`b${size}csel`]: ({ op }, condition, a, b) => op('bcsel', op('ine', condition, 0), a, b),
}));

const opposites = { fltu: 'fge', fgeu: 'flt', fequ: 'fneo', funord: 'ford' };
const asFloats = { slt: 'flt', sge: 'fge', seq: 'feq', sne: 'fneu' };

export const comparisonRules: Rules = {
  ...wideBooleans,
  ...rulesFor(Object.entries(opposites), ([name, opposite]) => ({
    [name]: ({ op }, a, b) => op('inot', op(opposite, a, b)),
  })),
  ...rulesFor(Object.entries(asFloats), ([name, comparison]) => ({
    [name]: ({ op }, a, b) => op(`b2f${widthOf(a)}`, op(comparison, a, b)),
  })),
  fne: ({ op }, a, b) => op('fneu', a, b),
  fneo: ({ op }, a, b) => op('ior', op('flt', a, b), op('flt', b, a)),
  ford: ({ op }, a, b) => op('iand', op('feq', a, a), op('feq', b, b)),
  fisfinite: ({ op, float }, a) => op('flt', op('fabs', a), float(Infinity, a)),
  fisnormal: ({ op, float }, a) =>
    op('iand', op('fisfinite', a), op('fge', op('fabs', a), float(smallestNormal(widthOf(a)), a))),
  fcsel: ({ op }, condition, a, b) => op('bcsel', op('fneu', condition, 0), a, b),
  fcsel_gt: ({ op }, condition, a, b) => op('bcsel', op('flt', 0, condition), a, b),
  fcsel_ge: ({ op }, condition, a, b) => op('bcsel', op('fge', condition, 0), a, b),
  i32csel_gt: ({ op }, condition, a, b) => op('bcsel', op('ilt', 0, condition), a, b),
  i32csel_ge: ({ op }, condition, a, b) => op('bcsel', op('ige', condition, 0), a, b),
};
