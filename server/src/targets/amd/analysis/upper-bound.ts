/** How large an unsigned value can be, as far as the few instructions that compute it show. */
import { numericIndex } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';

/** Enough for an index made of a few shifts and sums, and it bounds the search. */
const deepest = 6;

/** No workgroup has more invocations. */
const lastInvocation = 1023;

type Bound = (first: number, second: number, third: number) => number;

const aluBounds: Readonly<Record<string, Bound | undefined>> = {
  iand: (first, second) => Math.min(first, second),
  umin: (first, second) => Math.min(first, second),
  umax: (first, second) => Math.max(first, second),
  iadd: (first, second) => first + second,
  ior: (first, second) => first + second,
  ixor: (first, second) => first + second,
  imul: (first, second) => first * second,
  umul_high: (first, second) => Math.floor((first * second) / 2 ** 32) + 1,
  ishl: (value, count) => value * 2 ** count,
  ubfe: (_value, _offset, count) => 2 ** count - 1,
  bcsel: (_, ifTrue, ifFalse) => Math.max(ifTrue, ifFalse),
  u2u32: (value) => value,
  b2i32: () => 1,
  extract_u8: () => 0xff,
  extract_u16: () => 0xffff,
};

export function upperBound(source: Source, depth = 0): number {
  const { value } = source;
  const widest = 2 ** value.bitSize - 1;
  if (value.kind === 'constant') return constantNumber(source)!;
  if (value.kind === 'undefined' || depth === deepest || value.bitSize !== 32) return widest;
  if (value.kind === 'intrinsic') return Math.min(widest, boundOfIntrinsic(value, depth));
  if (value.kind !== 'alu') return widest;
  const { operation, sources } = value;
  if (operation.name === 'ushr') {
    return upperBound(sources[0], depth + 1) >>> (constantNumber(sources[1]) ?? 0);
  }
  const bound = aluBounds[operation.name];
  if (!bound) return widest;
  const [first, second, third] = sources.map((operand) => upperBound(operand, depth + 1));
  return Math.min(widest, bound(first, second, third));
}

function boundOfIntrinsic(
  { operation: { name }, detail, sources }: IntrinsicInstruction,
  depth: number,
): number {
  if (name === 'mbcnt_amd') return 63 + upperBound(sources[1], depth + 1);
  if (/^load_(local_invocation_|subgroup_invocation)/.test(name)) return lastInvocation;
  return numericIndex(detail, 'arg_upper_bound_u32_amd') || Infinity;
}
