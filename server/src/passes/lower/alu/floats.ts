/** Float arithmetic, and the comparisons that four of them and `bcsel` can stand for. */
import type { Source } from '../../../nir/shader';
import { comparisonNames, smallestNormal } from '../../../ops/alu/comparisons';
import { type Emitter, type Rule, type Rules, rulesFor, widthOf } from './rule';

function remainder(toWhole: string): Rule {
  return ({ op }, a, b) => op('fsub', a, op('fmul', b, op(toWhole, op('fdiv', a, b))));
}

function eitherIsZero({ op, float }: Emitter, a: Source, b: Source): Source {
  return op('ior', op('feq', a, float(0, a)), op('feq', b, float(0, a)));
}

function inTurns(name: string): Rule {
  return ({ op, float }, a) => op(name, op('fmul', a, float(2 * Math.PI, a)));
}

export const floatRules: Rules = {
  fsub: ({ op }, a, b) => op('fadd', a, op('fneg', b)),
  fmad: ({ op }, a, b, c) => op('fadd', op('fmul', a, b), c),
  fmadz: ({ op }, a, b, c) => op('fadd', op('fmulz', a, b), c),
  ffma_weak: ({ op, selects }, a, b, c) =>
    op(selects('ffma', widthOf(a)) ? 'ffma' : 'fmad', a, b, c),
  ffma_old: ({ op }, a, b, c) => op('ffma_weak', a, b, c),
  ffmaz_old: ({ op }, a, b, c) => op('ffmaz', a, b, c),
  fmulz: (to, a, b) => to.op('bcsel', eitherIsZero(to, a, b), 0, to.op('fmul', a, b)),
  ffmaz(to, a, b, c) {
    const zero = eitherIsZero(to, a, b);
    return to.op('ffma', to.op('bcsel', zero, 0, a), to.op('bcsel', zero, 0, b), c);
  },
  fmod: remainder('ffloor'),
  frem: remainder('ftrunc'),
  ffract: ({ op }, a) => op('fsub', a, op('ffloor', a)),
  flrp({ op, float, isExact }, a, b, t) {
    // The second form fuses into two instructions, and is still right at both ends.
    const first = isExact()
      ? op('fmul', a, op('fsub', float(1, a), t))
      : op('fmad', op('fneg', a), t, a);
    return op('fmad', b, t, first);
  },
  fsign({ op, float, isExact, selects }, a) {
    // ACO's two instructions. They give +0 for -0, and -1 for a NaN.
    if (!isExact() && selects('fmulz', widthOf(a))) {
      return op('fsat_signed', op('fmulz', a, float(Infinity, a)));
    }
    const zero = float(0, a);
    // Only a zero or a NaN gets this far: the zero keeps its sign, and the NaN becomes +0.
    const rest = op('bcsel', op('feq', a, zero), a, zero);
    return op(
      'bcsel',
      op('flt', zero, a),
      float(1, a),
      op('bcsel', op('flt', a, zero), float(-1, a), rest),
    );
  },
  fsat_signed: ({ op, float }, a) => op('fmin', op('fmax', a, float(-1, a)), float(1, a)),
  fclamp_pos: ({ op, float }, a) => op('fmax', a, float(0, a)),
  fcanonicalize: (_, a) => a,
  fquantize2f16({ op, float }, a) {
    const tiny = op('flt', op('fabs', a), float(2 ** -14, a));
    return op('bcsel', tiny, op('fmul', a, float(0, a)), op(`f2f${widthOf(a)}`, op('f2f16', a)));
  },
};

/** Halves are widened for these, and doubles need more care. */
export const wordFloatRules: Rules = {
  ffma: ({ op }, a, b, c) => op('fmad', a, b, c),
  fdiv: ({ op, float }, a, b) =>
    op('fmul', a, b.value.kind === 'constant' ? op('fdiv', float(1, b), b) : op('frcp', b)),
  // Multiplying by frsq would be shorter, but gives NaN for zero and infinity.
  fsqrt: ({ op }, a) => op('frcp', op('frsq', a)),
  fpow: ({ op }, a, b) => op('fexp2', op('fmul', op('flog2', a), b)),
  fsin_amd: inTurns('fsin'),
  fcos_amd: inTurns('fcos'),
  fsin_normalized_2_pi: inTurns('fsin'),
  fcos_normalized_2_pi: inTurns('fcos'),
};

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
