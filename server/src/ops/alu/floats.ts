/** Float arithmetic. Every step rounds, and denormals are kept. */
import { bitsToFloat, floatToBits, roundEven, roundFloat } from '../bits';
import { frexpExponent, fusedMultiplyAdd, scaleByPowerOfTwo } from '../exact-float';
import type { AluOperation, Bits, BitSize } from '../operation';
import { commutative, float, type FloatFunction, floatRow, int32, row } from './row';

export function minimum(a: number, b: number): number {
  return a !== a ? b : b !== b ? a : Math.min(a, b);
}

export function maximum(a: number, b: number): number {
  return a !== a ? b : b !== b ? a : Math.max(a, b);
}

function negate(bits: Bits, bitSize: BitSize): Bits {
  return typeof bits === 'bigint' ? bits ^ (1n << 63n) : (bits ^ (1 << (bitSize - 1))) >>> 0;
}

function absolute(bits: Bits, bitSize: BitSize): Bits {
  return typeof bits === 'bigint' ? BigInt.asUintN(63, bits) : bits & ~(1 << (bitSize - 1));
}

function remainder(toWhole: (quotient: number) => number): FloatFunction {
  return (a, b, _, size) => a - roundFloat(b * toWhole(roundFloat(a / b, size)), size);
}

const multiplyZero: FloatFunction = (a, b) => (a === 0 || b === 0 ? 0 : a * b);
const fusedZero: FloatFunction = (a, b, c, size) =>
  a === 0 || b === 0 ? 0 + c : fusedMultiplyAdd(a, b, c, size);
const interpolate: FloatFunction = (a, b, t, size) =>
  roundFloat(a * roundFloat(1 - t, size), size) + roundFloat(b * t, size);
const sineOfTurns: FloatFunction = (turns) => Math.sin(2 * Math.PI * (turns % 1));
const cosineOfTurns: FloatFunction = (turns) => Math.cos(2 * Math.PI * (turns % 1));

function quantizeToHalf(value: number): number {
  return Math.abs(value) < 2 ** -14 ? value * 0 : roundFloat(value, 16);
}

/** C's `pow`, which differs from JavaScript's where the base is 1 or -1. */
function power(base: number, exponent: number): number {
  return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

const arithmetic = [
  commutative(floatRow('fadd', 2, 'a + b', (a, b) => a + b)),
  floatRow('fsub', 2, 'a - b', (a, b) => a - b),
  commutative(floatRow('fmul', 2, 'a times b', (a, b) => a * b)),
  commutative(floatRow('fmulz', 2, 'a times b, but +0 when either is zero', multiplyZero)),
  commutative(floatRow('ffma', 3, 'a times b plus c, rounded once', fusedMultiplyAdd)),
  commutative(floatRow('ffma_weak', 3, 'a times b plus c, fused or not', fusedMultiplyAdd)),
  commutative(floatRow('ffma_old', 3, 'the older meaning of ffma: fused or not', fusedMultiplyAdd)),
  commutative(floatRow('ffmaz_old', 3, 'the older meaning of ffmaz: fused or not', fusedZero)),
  commutative(floatRow('ffmaz', 3, 'ffma, with a product of +0 when a or b is zero', fusedZero)),
  commutative(
    floatRow(
      'fmad',
      3,
      'a times b plus c, rounded twice',
      (a, b, c, size) => roundFloat(a * b, size) + c,
    ),
  ),
  commutative(
    floatRow(
      'fmadz',
      3,
      'fmad, with a product of +0 when a or b is zero',
      (a, b, c, size) => roundFloat(multiplyZero(a, b, c, size), size) + c,
    ),
  ),
  floatRow('fdiv', 2, 'a divided by b', (a, b) => a / b),
  floatRow('fmod', 2, "a - b times floor(a / b): takes b's sign", remainder(Math.floor)),
  floatRow('frem', 2, "a - b times trunc(a / b): takes a's sign", remainder(Math.trunc)),
  floatRow('flrp', 3, 'a times (1 - c) plus b times c', interpolate),
  commutative(floatRow('fmin', 2, 'the lesser; the other one when either is NaN', minimum)),
  commutative(floatRow('fmax', 2, 'the greater; the other one when either is NaN', maximum)),
];

const signsAndClamps = [
  row('fneg', 'flips the sign bit', [float], float, (inputs, size) => negate(inputs[0], size)),
  row('fabs', 'clears the sign bit', [float], float, (inputs, size) => absolute(inputs[0], size)),
  floatRow('fsign', 1, '1, -1 or the zero itself; 0 for NaN', (a) => (a !== a ? 0 : Math.sign(a))),
  floatRow('fsat', 1, 'clamps to [0, 1]; NaN gives 0', (a) => (a > 0 ? Math.min(a, 1) : 0)),
  floatRow('fsat_signed', 1, 'clamps to [-1, 1]', (a) => minimum(maximum(a, -1), 1)),
  floatRow('fclamp_pos', 1, 'the greater of a and 0', (a) => maximum(a, 0)),
  floatRow('fcanonicalize', 1, 'the same number, with any NaN made quiet', (a) => a),
];

const rounding = [
  floatRow('ffloor', 1, 'rounds down', Math.floor),
  floatRow('fceil', 1, 'rounds up', Math.ceil),
  floatRow('ftrunc', 1, 'rounds towards zero', Math.trunc),
  floatRow('fround_even', 1, 'rounds to the nearest whole number, ties to even', roundEven),
  floatRow('ffract', 1, 'a minus floor(a)', (a) => a - Math.floor(a)),
  floatRow('fquantize2f16', 1, 'rounds to a half float, flushing its denormals', quantizeToHalf),
];

const transcendental = [
  floatRow('frcp', 1, '1 / a', (a) => 1 / a),
  floatRow('frsq', 1, '1 / sqrt(a)', (a) => 1 / Math.sqrt(a)),
  floatRow('fsqrt', 1, 'square root', Math.sqrt),
  floatRow('fexp2', 1, '2 to the power a', (a) => 2 ** a),
  floatRow('flog2', 1, 'logarithm to base 2', Math.log2),
  floatRow('fpow', 2, 'a to the power b', power),
  floatRow('fsin', 1, 'sine of an angle in radians', Math.sin),
  floatRow('fcos', 1, 'cosine of an angle in radians', Math.cos),
  floatRow('fsin_amd', 1, 'sine of an angle in turns', sineOfTurns),
  floatRow('fcos_amd', 1, 'cosine of an angle in turns', cosineOfTurns),
  floatRow('fsin_normalized_2_pi', 1, 'sine of an angle in turns', sineOfTurns),
  floatRow('fcos_normalized_2_pi', 1, 'cosine of an angle in turns', cosineOfTurns),
];

const exponents = [
  row('ldexp', 'a times 2 to the integer power b', [float, int32], float, ([a, b], size) =>
    floatToBits(scaleByPowerOfTwo(bitsToFloat(a, size), (b as number) | 0, size), size),
  ),
  floatRow('frexp_sig', 1, 'a scaled to a magnitude in [0.5, 1)', (a) =>
    scaleByPowerOfTwo(a, -frexpExponent(a), 64),
  ),
  row(
    'frexp_exp',
    'the power of two that frexp_sig divides by',
    [float],
    int32,
    ([a], size) => frexpExponent(bitsToFloat(a, size)) >>> 0,
  ),
];

export const derivativeNames = ['ddx', 'ddy'].flatMap((axis) =>
  ['', '_fine', '_coarse'].map((grain) => axis + grain),
);

/** These read other lanes. Their evaluation is for a source that is the same in all of them. */
const derivatives = derivativeNames.map((name) =>
  floatRow(`f${name}`, 1, `the older spelling of the ${name} intrinsic`, (a) => a - a),
);

export const floatOperations: readonly AluOperation[] = [
  ...arithmetic,
  ...signsAndClamps,
  ...rounding,
  ...transcendental,
  ...exponents,
  ...derivatives,
];
