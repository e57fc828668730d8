/** Recognises the instructions that the lowering of vecN deals with. */
import { isIntrinsic, isVector } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction } from '../../../nir/shader';

/** A vecN that one hardware register can hold. */
export function isRegisterVec(instruction: Instruction): boolean {
  return isVector(instruction) && instruction.lanes <= 4 && instruction.bitSize !== 64;
}

/** The store right after a value, when that is its only use: the value then writes a register. */
export function storeOf(
  instructions: readonly Instruction[],
  position: number,
  uses: Int32Array,
): IntrinsicInstruction | null {
  const value = instructions[position];
  const next = instructions.at(position + 1);
  if (!next || uses[value.id] !== 1 || !isIntrinsic(next, 'store_reg')) return null;
  return next.sources[0].value === value ? (next as IntrinsicInstruction) : null;
}

export function registerReadBy(instruction: Instruction): IntrinsicInstruction | null {
  if (!isIntrinsic(instruction, 'load_reg')) return null;
  return instruction.sources[0].value as IntrinsicInstruction;
}

/** It works lane by lane, or repeats one result in every lane as this hardware's dot products do. */
export function canWriteAnyLanes(instruction: Instruction): boolean {
  if (instruction.kind !== 'alu') return false;
  const { name, inputs, output } = instruction.operation;
  if (name.startsWith('fdot') || name.startsWith('fdph')) return true;
  return output.lanes === 0 && inputs.every((input) => input.lanes === 0);
}
