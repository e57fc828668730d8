/** How large an unsigned value can be, as far as the few instructions that compute it show. */
import { numericIndex } from './operands';
import { constantNumber } from './queries';
import type { IntrinsicInstruction, ShaderInfo, Source } from './shader';
import { invocationsOf } from './workgroups';

/** Enough for an index made of a few shifts and sums, and it bounds the search. */
const deepest = 6;

/** No workgroup has more. */
const mostInvocations = 1024;

type Bound = (first: number, second: number, third: number) => number;

const aluBounds = new Map(
  Object.entries<Bound>({
    iand: (first, second) => Math.min(first, second),
    umin: (first, second) => Math.min(first, second),
    umax: (first, second) => Math.max(first, second),
    umod: (first, second) => Math.min(first, second),
    udiv: (first) => first,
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
  }),
);

/** By width. */
const widestValues = Array.from({ length: 65 }, (_, bitSize) => 2 ** bitSize - 1);

export function upperBound(source: Source, info: ShaderInfo, depth = 0): number {
  const { value, swizzle } = source;
  const widest = widestValues[value.bitSize];
  if (value.kind === 'constant') return constantNumber(source) ?? widest;
  if (depth === deepest || value.bitSize !== 32 || swizzle.length > 1) return widest;
  if (value.kind === 'intrinsic') {
    return Math.min(widest, boundOfIntrinsic(value, swizzle[0], info, depth));
  }
  if (value.kind !== 'alu') return widest;
  const { operation, sources } = value;
  const divisor = sources.length === 2 ? constantNumber(sources[1]) : undefined;
  if (operation.name === 'ushr') return upperBound(sources[0], info, depth + 1) >>> (divisor ?? 0);
  if (operation.name === 'udiv' && divisor) {
    return Math.floor(upperBound(sources[0], info, depth + 1) / divisor);
  }
  const bound = aluBounds.get(operation.name);
  if (!bound) return widest;
  const first = upperBound(sources[0], info, depth + 1);
  const second = sources.length > 1 ? upperBound(sources[1], info, depth + 1) : 0;
  const third = sources.length > 2 ? upperBound(sources[2], info, depth + 1) : 0;
  // The comparison also catches the NaN that 0 times an unbounded operand gives.
  const result = bound(first, second, third);
  return result < widest ? result : widest;
}

function boundOfIntrinsic(
  { operation: { name }, detail, sources }: IntrinsicInstruction,
  component: number,
  info: ShaderInfo,
  depth: number,
): number {
  const { workgroupSize } = info;
  if (name === 'mbcnt_amd') return 63 + upperBound(sources[1], info, depth + 1);
  if (name === 'read_first_invocation') return upperBound(sources[0], info, depth + 1);
  if (name === 'load_subgroup_invocation') return 63;
  if (name === 'load_local_invocation_id') {
    return (workgroupSize?.[component] ?? mostInvocations) - 1;
  }
  if (name === 'load_local_invocation_index') {
    return (workgroupSize ? invocationsOf(info) : mostInvocations) - 1;
  }
  return numericIndex(detail, 'arg_upper_bound_u32_amd') || Infinity;
}
