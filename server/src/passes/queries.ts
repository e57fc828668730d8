/** Questions about single instructions that several passes ask. */
import { numericIndex } from '../nir/operands';
import type { Instruction, IntrinsicInstruction, Source } from '../nir/shader';
import type { Bits } from '../ops/operation';

export function isAlu(instruction: Instruction, name: string): boolean {
  return instruction.kind === 'alu' && instruction.operation.name === name;
}

export function isIntrinsic(instruction: Instruction, name: string): boolean {
  return instruction.kind === 'intrinsic' && instruction.operation.name === name;
}

/** Whether it is a vecN, the only operations that have a one-lane input for each result lane. */
export function isVector(instruction: Instruction): boolean {
  return (
    instruction.kind === 'alu' &&
    instruction.operation.output.lanes === instruction.sources.length &&
    instruction.operation.name.startsWith('vec')
  );
}

/** The bits of a constant, if every lane that the source reads has the same. */
export function constantBits({ value, swizzle }: Source): Bits | undefined {
  if (value.kind !== 'constant') return undefined;
  const bits = value.detail[swizzle[0]];
  return swizzle.length === 1 || swizzle.every((lane) => value.detail[lane] === bits)
    ? bits
    : undefined;
}

export function constantNumber(source: Source): number | undefined {
  const bits = constantBits(source);
  return bits === undefined ? undefined : Number(bits);
}

/** The lanes that a store of `lanes` lanes writes. */
export function writeMaskOf(store: IntrinsicInstruction, lanes: number): number {
  const all = (1 << lanes) - 1;
  return numericIndex(store.detail, 'wrmask', all) & all;
}

export function sameSource(first: Source, second: Source): boolean {
  return first.value === second.value && sameLanes(first.swizzle, second.swizzle);
}

export function sameLanes(first: readonly number[], second: readonly number[]): boolean {
  return (
    first === second ||
    (first.length === second.length && first.every((lane, position) => lane === second[position]))
  );
}

/** Whether it gives the same result wherever its sources are available. */
export function isReorderable(instruction: Instruction): boolean {
  switch (instruction.kind) {
    case 'alu':
    case 'constant':
    case 'undefined':
    case 'texture':
      return true;
    case 'intrinsic': {
      const { effect } = instruction.operation;
      if (effect !== 'read') return effect === 'pure';
      return String(instruction.detail.access).includes('reorderable');
    }
    default:
      return false;
  }
}

const constantBufferLoads = new Set(['load_ubo', 'load_uniform', 'load_push_constant']);

/** A constant or a direct constant-buffer load, which usually ends up inside its user's encoding. */
export function isOperandLike(instruction: Instruction): boolean {
  if (instruction.kind === 'constant' || instruction.kind === 'undefined') return true;
  return (
    instruction.kind === 'intrinsic' &&
    constantBufferLoads.has(instruction.operation.name) &&
    instruction.sources.every((source) => source.value.kind === 'constant')
  );
}
