/** `frexp` and `ldexp` on floats and doubles, through the word that holds the exponent. */
import type { Source } from '../../../nir/shader';
import { smallestNormal } from '../../../ops/alu/comparisons';
import type { BitSize } from '../../../ops/operation';
import { clamp, constantOf, type Emitter, halves, join, type Rules, widthOf } from './rule';

/** The exponent's bias, and its position in the top word. */
function formatOf(width: BitSize): { bias: number; shift: number } {
  return width === 64 ? { bias: 1023, shift: 20 } : { bias: 127, shift: 23 };
}

/** Multiplying by 2 to this power makes any denormal normal. */
const normalizingPower = 64;

export function powerOfTwo(to: Emitter, power: Source, width: BitSize): Source {
  const { bias, shift } = formatOf(width);
  const top = to.op('ishl', to.op('iadd', power, bias), shift);
  return width === 64 ? join(to, 0, top) : top;
}

function normalize(
  to: Emitter,
  value: Source,
): Record<'ordinary' | 'denormal' | 'low' | 'top', Source> {
  const { op, float } = to;
  const width = widthOf(value);
  const denormal = op('flt', op('fabs', value), float(smallestNormal(width), value));
  const normal = op(
    'bcsel',
    denormal,
    op('fmul', value, float(2 ** normalizingPower, value)),
    value,
  );
  const [low, top] = width === 64 ? halves(to, normal) : [normal, normal];
  const ordinary = op('iand', op('fisfinite', value), op('fneu', value, float(0, value)));
  return { ordinary, denormal, low, top };
}

export const exponentRules: Rules = {
  frexp_exp(to, a) {
    const { op } = to;
    const { bias, shift } = formatOf(widthOf(a));
    const { ordinary, denormal, top } = normalize(to, a);
    const field = op('iand', op('ushr', top, shift), 2 * bias + 1);
    const offset = op('bcsel', denormal, 1 - bias - normalizingPower, 1 - bias);
    return op('bcsel', ordinary, op('iadd', field, offset), 0);
  },
  frexp_sig(to, a) {
    const { op } = to;
    const { bias, shift } = formatOf(widthOf(a));
    const { ordinary, low, top } = normalize(to, a);
    const scaled = op('ior', op('iand', top, ~((2 * bias + 1) << shift)), (bias - 1) << shift);
    return op('bcsel', ordinary, widthOf(a) === 64 ? join(to, low, scaled) : scaled, a);
  },
  ldexp(to, a, power) {
    const { op } = to;
    const width = widthOf(a);
    const limit = formatOf(width).bias - 1;
    const known = constantOf(power);
    const steps = known !== null && Math.abs(Number(known) | 0) <= limit ? 1 : 3;
    const factors: Source[] = [];
    for (let rest = power; factors.length < steps;) {
      const part = clamp(to, rest, -limit, limit);
      factors.push(powerOfTwo(to, part, width));
      rest = op('isub', rest, part);
    }
    // With the largest step last, only that one can round to a denormal that matters.
    return factors.reduceRight((product, factor) => op('fmul', product, factor), a);
  },
};
