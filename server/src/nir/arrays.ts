/**
 * An access to scratch or shared memory can say which array it stays in. The middle end then knows
 * every access to that array, and may move it or keep it somewhere else.
 */
import { extended } from '../base/objects';
import { numberOr, numericIndex } from './operands';
import type { Indices, Instruction, IntrinsicInstruction } from './shader';
import type { Offset } from './variables/layout';

export interface ArrayExtent {
  readonly start: number;
  readonly bytes: number;
}

const greatestCommonDivisor = (a: number, b: number): number =>
  b === 0 ? a : greatestCommonDivisor(b, a % b);

/**
 * The indices for an access at an offset from the array's start. Whatever its terms come to, the offset
 * is `phase` plus a multiple of `stride`.
 */
export function indicesInArray(
  { start, bytes }: ArrayExtent,
  { constant, terms }: Offset,
): Indices {
  const stride = terms.reduce((divisor, { scale }) => greatestCommonDivisor(scale, divisor), 0);
  const place = { base: start, array_bytes: bytes };
  return stride === 0
    ? place
    : extended(place, { stride, phase: ((constant % stride) + stride) % stride });
}

export function isArrayAccess(
  instruction: Instruction,
): instruction is IntrinsicInstruction & { detail: { array_bytes: number } } {
  return (
    instruction.kind === 'intrinsic' &&
    instruction.operation.memory !== null &&
    typeof instruction.detail.array_bytes === 'number'
  );
}

export function arrayOf({ detail }: IntrinsicInstruction): ArrayExtent {
  return { start: numberOr(detail.base, 0), bytes: numberOr(detail.array_bytes, 0) };
}

/** Each offset in its array that an access of this many bytes may have. */
export function possibleOffsets({ detail }: IntrinsicInstruction, bytes: number): number[] {
  const [phase, stride] = [numericIndex(detail, 'phase'), numericIndex(detail, 'stride') || bytes];
  const count = Math.floor((numericIndex(detail, 'array_bytes') - bytes - phase) / stride) + 1;
  return Array.from({ length: count }, (_, element) => phase + element * stride);
}

/** To an array of one invocation's own, or to the constant data that such an array became. */
export function isLocalArrayAccess(instruction: Instruction): boolean {
  return isArrayAccess(instruction) && instruction.operation.memory!.space !== 'shared';
}
