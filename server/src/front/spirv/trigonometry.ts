/**
 * The functions that no GPU has an instruction for. The polynomials are from Abramowitz and Stegun's
 * "Handbook of Mathematical Functions", and are as short as Vulkan's precision allows.
 */
import type { Source } from '../../nir/shader';
import type { Reader } from './reader';
import { onSources, type Rules } from './values';

/** Horner's rule. The constant term comes first. */
function polynomial({ op }: Reader, x: Source, coefficients: readonly number[]): Source {
  const [highest, next, ...others] = coefficients.toReversed();
  return others.reduce(
    (sum, coefficient) => op('fadd', op('fmul', sum, x), coefficient),
    op('fadd', op('fmul', x, highest), next),
  );
}

/** Formula 4.4.46: acos(x) is sqrt(1 - x) times this, for x from 0 to 1. */
const arcCosine = [
  1.570796305, -0.2145988016, 0.0889789874, -0.0501743046, 0.030891881, -0.0170881256, 0.0066700901,
  -0.0012624911,
];

/** Formula 4.4.49: atan(x) is x times this of x squared, for x from 0 to 1. */
const arcTangent = [
  1, -0.3333314528, 0.1999355085, -0.1420889944, 0.1065626393, -0.07528964, 0.0429096138,
  -0.0161657367, 0.0028662257,
];

function withSignOf({ op }: Reader, signed: Source, magnitude: Source): Source {
  return op('bcsel', op('flt', signed, 0), op('fneg', magnitude), magnitude);
}

function asin(read: Reader, x: Source): Source {
  const { op } = read;
  const size = op('fabs', x);
  const acos = op('fmul', op('fsqrt', op('fsub', 1, size)), polynomial(read, size, arcCosine));
  return withSignOf(read, x, op('fsub', Math.PI / 2, acos));
}

/** The angle in the first quadrant, from two magnitudes. */
function acuteAngle(read: Reader, rise: Source, run: Source): Source {
  const { op } = read;
  const ratio = op('fdiv', op('fmin', rise, run), op('fmax', rise, run));
  const angle = op('fmul', ratio, polynomial(read, op('fmul', ratio, ratio), arcTangent));
  return op('bcsel', op('flt', run, rise), op('fsub', Math.PI / 2, angle), angle);
}

function atan2(read: Reader, y: Source, x: Source): Source {
  const { op } = read;
  const angle = acuteAngle(read, op('fabs', y), op('fabs', x));
  return withSignOf(read, y, op('bcsel', op('flt', x, 0), op('fsub', Math.PI, angle), angle));
}

const exp = ({ op }: Reader, x: Source): Source => op('fexp2', op('fmul', x, Math.LOG2E));
const log = ({ op }: Reader, x: Source): Source => op('fmul', op('flog2', x), Math.LN2);

function hyperbolic(read: Reader, x: Source, joiner: 'fadd' | 'fsub'): Source {
  const { op } = read;
  return op('fmul', op(joiner, exp(read, x), exp(read, op('fneg', x))), 0.5);
}

function tanh(read: Reader, x: Source): Source {
  const { op } = read;
  // Beyond this the result rounds to 1, and the exponential would soon overflow.
  const bound = x.value.bitSize === 16 ? 4.5 : 10;
  const grown = exp(read, op('fmul', op('fmin', op('fmax', x, -bound), bound), 2));
  return op('fdiv', op('fsub', grown, 1), op('fadd', grown, 1));
}

/** The logarithm of x plus the root of its square and `added`. */
function areaFunction(read: Reader, x: Source, added: number): Source {
  const { op } = read;
  return log(read, op('fadd', x, op('fsqrt', op('fadd', op('fmul', x, x), added))));
}

export const trigonometryRules: Rules = {
  Tan: onSources(({ op }, x) => op('fdiv', op('fsin', x), op('fcos', x))),
  Asin: onSources(asin),
  Acos: onSources((read, x) => read.op('fsub', Math.PI / 2, asin(read, x))),
  Atan: onSources((read, x) =>
    withSignOf(read, x, acuteAngle(read, read.op('fabs', x), read.float(1, x.value.bitSize))),
  ),
  Atan2: onSources(atan2),
  Exp: onSources(exp),
  Log: onSources(log),
  Sinh: onSources((read, x) => hyperbolic(read, x, 'fsub')),
  Cosh: onSources((read, x) => hyperbolic(read, x, 'fadd')),
  Tanh: onSources(tanh),
  Asinh: onSources((read, x) => withSignOf(read, x, areaFunction(read, read.op('fabs', x), 1))),
  Acosh: onSources((read, x) => areaFunction(read, x, -1)),
  Atanh: onSources((read, x) =>
    read.op('fmul', log(read, read.op('fdiv', read.op('fadd', 1, x), read.op('fsub', 1, x))), 0.5),
  ),
};
