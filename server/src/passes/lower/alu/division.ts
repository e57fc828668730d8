/**
 * Integer division at 32 and 64 bits, exactly. A constant divisor becomes a multiplication, after
 * Granlund and Montgomery, "Division by invariant integers using multiplication".
 */
import type { Source } from '../../../nir/shader';
import { bitLength } from '../../../ops/exact-float';
import { constantOf, type Emitter, type Rules, widthOf } from './rule';

interface Division {
  readonly quotient: Source;
  readonly remainder: Source;
}

const isPowerOfTwo = (value: bigint): boolean => value > 0n && (value & (value - 1n)) === 0n;

function unsignedByConstant({ op, integer }: Emitter, dividend: Source, divisor: bigint): Source {
  if (divisor === 0n) return integer(0, dividend);
  const bits = bitLength(divisor - 1n);
  if (isPowerOfTwo(divisor)) return op('ushr', dividend, bits);
  const scaleAt = (shift: number): bigint => 1n << BigInt(widthOf(dividend) + shift);
  const highProduct = (shift: number): Source =>
    op('umul_high', dividend, integer(scaleAt(shift) / divisor + 1n, dividend));
  for (let shift = 0; shift < bits; shift++) {
    const excess = divisor - (scaleAt(shift) % divisor);
    if (excess <= 1n << BigInt(shift)) return op('ushr', highProduct(shift), shift);
  }
  // The multiplier has one bit too many, and that bit's share is the dividend itself.
  const high = highProduct(bits);
  return op('ushr', op('iadd', op('ushr', op('isub', dividend, high), 1), high), bits - 1);
}

function signedByConstant({ op, integer }: Emitter, dividend: Source, divisor: bigint): Source {
  if (divisor === 0n) return integer(0, dividend);
  const width = widthOf(dividend);
  const magnitude = divisor < 0n ? -divisor : divisor;
  const signed = (value: Source): Source => (divisor < 0n ? op('ineg', value) : value);
  if (magnitude === 1n) return signed(dividend);
  const bits = bitLength(magnitude - 1n);
  const sign = op('ishr', dividend, width - 1);
  if (isPowerOfTwo(magnitude)) {
    return signed(op('ishr', op('iadd', dividend, op('ushr', sign, width - bits)), bits));
  }
  const multiplier = integer((1n << BigInt(width + bits - 1)) / magnitude + 1n, dividend);
  const product = op('iadd', op('imul_high', dividend, multiplier), dividend);
  return signed(op('isub', op('ishr', product, bits - 1), sign));
}

/**
 * After Rodeheffer, "Software integer division": a float reciprocal that is never too large and one
 * Newton step leave the quotient at most two short.
 */
function divideWords({ op, float }: Emitter, dividend: Source, divisor: Source): Division {
  const scale = float(2 ** 32 - 512, 32);
  const rough = op('f2u32', op('fmul', op('frcp', op('u2f32', divisor)), scale));
  const negated = op('ineg', divisor);
  const inverse = op('iadd', rough, op('umul_high', rough, op('imul', rough, negated)));
  let quotient = op('umul_high', dividend, inverse);
  let remainder = op('iadd', dividend, op('imul', quotient, negated));
  for (let step = 0; step < 2; step++) {
    const short = op('uge', remainder, divisor);
    quotient = op('bcsel', short, op('iadd', quotient, 1), quotient);
    remainder = op('bcsel', short, op('iadd', remainder, negated), remainder);
  }
  return { quotient, remainder };
}

/** Long division. The dividend's bits shift out at the top as the quotient's shift in. */
function divideLongs({ op, integer }: Emitter, dividend: Source, divisor: Source): Division {
  let quotient = dividend;
  let remainder = integer(0, 64);
  for (let step = 0; step < 64; step++) {
    const doubled = op('ior', op('ishl', remainder, 1), op('ushr', quotient, 63));
    const fits = op('uge', doubled, divisor);
    remainder = op('bcsel', fits, op('isub', doubled, divisor), doubled);
    quotient = op('ior', op('ishl', quotient, 1), op('b2i64', fits));
  }
  return { quotient, remainder };
}

function divide(to: Emitter, dividend: Source, divisor: Source, wanted: keyof Division): Source {
  const division = (widthOf(dividend) === 64 ? divideLongs : divideWords)(to, dividend, divisor);
  return to.op('bcsel', to.op('ieq', divisor, 0), 0, division[wanted]);
}

function remainderByConstant(to: Emitter, name: string, dividend: Source, divisor: Source): Source {
  if (constantOf(divisor) === 0n) return divisor;
  return to.op('isub', dividend, to.op('imul', to.op(name, dividend, divisor), divisor));
}

function withSignOf({ op }: Emitter, signed: Source, magnitude: Source): Source {
  return op('bcsel', op('ilt', signed, 0), op('ineg', magnitude), magnitude);
}

export const divisionRules: Rules = {
  udiv(to, a, b) {
    const known = constantOf(b);
    return known === null ? divide(to, a, b, 'quotient') : unsignedByConstant(to, a, known);
  },
  umod(to, a, b) {
    const known = constantOf(b);
    if (known === null) return divide(to, a, b, 'remainder');
    if (isPowerOfTwo(known)) return to.op('iand', a, to.integer(known - 1n, a));
    return remainderByConstant(to, 'udiv', a, b);
  },
  idiv(to, a, b) {
    const { op } = to;
    const known = constantOf(b);
    if (known !== null) return signedByConstant(to, a, BigInt.asIntN(widthOf(a), known));
    return withSignOf(to, op('ixor', a, b), op('udiv', op('iabs', a), op('iabs', b)));
  },
  irem(to, a, b) {
    const { op } = to;
    if (constantOf(b) !== null) return remainderByConstant(to, 'idiv', a, b);
    return withSignOf(to, a, op('umod', op('iabs', a), op('iabs', b)));
  },
  imod({ op }, a, b) {
    const known = constantOf(b);
    if (known !== null && isPowerOfTwo(BigInt.asIntN(widthOf(a), known))) return op('umod', a, b);
    const remainder = op('irem', a, b);
    const wrongSign = op('iand', op('ine', remainder, 0), op('ilt', op('ixor', remainder, b), 0));
    return op('bcsel', wrongSign, op('iadd', remainder, b), remainder);
  },
};
