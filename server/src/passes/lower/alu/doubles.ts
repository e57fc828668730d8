/**
 * Division and square roots of doubles: a 32-bit estimate on operands scaled to about 1, refined
 * by Newton's method. Where an operand is zero, infinite or NaN, the estimate is already right.
 */
import type { Source } from '../../../nir/shader';
import { bitsToFloat } from '../../../ops/bits';
import { constantOf, type Emitter, type Rules } from './rule';

function refinedUnlessSpecial({ op, float }: Emitter, estimate: Source, refined: Source): Source {
  const ordinary = op('iand', op('fisfinite', estimate), op('fneu', estimate, float(0, estimate)));
  return op('bcsel', ordinary, refined, estimate);
}

function exactReciprocal(divisor: Source): number | null {
  const bits = constantOf(divisor);
  if (bits === null || BigInt.asUintN(52, bits) !== 0n) return null;
  return 1 / bitsToFloat(bits, 64);
}

function divide(to: Emitter, dividend: Source, divisor: Source): Source {
  const { op, float } = to;
  const factor = exactReciprocal(divisor);
  if (factor !== null) return op('fmul', dividend, float(factor, 64));
  const [top, bottom] = [op('frexp_sig', dividend), op('frexp_sig', divisor)];
  const negated = op('fneg', bottom);
  let reciprocal = op('f2f64', op('frcp', op('f2f32', bottom)));
  const estimate = op('fmul', top, reciprocal);
  for (let step = 0; step < 2; step++) {
    reciprocal = op('ffma', reciprocal, op('ffma', negated, reciprocal, float(1, 64)), reciprocal);
  }
  const near = op('fmul', top, reciprocal);
  const quotient = op('ffma', op('ffma', negated, near, top), reciprocal, near);
  const power = op('isub', op('frexp_exp', dividend), op('frexp_exp', divisor));
  return refinedUnlessSpecial(to, estimate, op('ldexp', quotient, power));
}

/** The operand is `scaled` times 4 to the `power`, and `inverse` is 1 / sqrt(scaled). */
function inverseRoot(
  { op, float }: Emitter,
  operand: Source,
): Record<'scaled' | 'power' | 'estimate' | 'inverse', Source> {
  const power = op('ishr', op('frexp_exp', operand), 1);
  const scaled = op('ldexp', operand, op('imul', power, -2));
  const estimate = op('frsq', op('f2f32', scaled));
  const minusHalf = op('fmul', scaled, float(-0.5, 64));
  let inverse = op('f2f64', estimate);
  for (let step = 0; step < 2; step++) {
    const error = op('ffma', op('fmul', minusHalf, inverse), inverse, float(0.5, 64));
    inverse = op('ffma', inverse, error, inverse);
  }
  return { scaled, power, estimate, inverse };
}

export const doubleRules: Rules = {
  fdiv: divide,
  frcp: (to, a) => divide(to, to.float(1, 64), a),
  frsq(to, a) {
    const { op } = to;
    const { power, estimate, inverse } = inverseRoot(to, a);
    return refinedUnlessSpecial(to, op('f2f64', estimate), op('ldexp', inverse, op('ineg', power)));
  },
  fsqrt(to, a) {
    const { op, float } = to;
    const { scaled, power, estimate, inverse } = inverseRoot(to, a);
    const near = op('fmul', scaled, inverse);
    const error = op('ffma', op('fneg', near), near, scaled);
    const root = op('ffma', error, op('fmul', inverse, float(0.5, 64)), near);
    return refinedUnlessSpecial(to, op('f2f64', op('frcp', estimate)), op('ldexp', root, power));
  },
  fsat: ({ op, float }, a) => op('fmin', op('fmax', a, float(0, 64)), float(1, 64)),
};
