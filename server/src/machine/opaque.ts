import { RunError } from '../nir/environment';
import type { IntrinsicInstruction, UnknownInstruction } from '../nir/shader';
import type { MachineInstruction, MachineOperation } from './program';

/** Stands for an operation that we do not know: it takes its registers and stays in its place. */
export const OPAQUE: MachineOperation = {
  name: 'unknown',
  effect: 'barrier',
  execute: (_wave, instruction) => {
    throw new RunError(`cannot run the unknown operation ${opaqueName(instruction)}`);
  },
};

/** Reads its sources and does nothing. It is dropped once registers are allocated. */
export const USE: MachineOperation = { name: 'use', effect: 'barrier' };

/** A NIR instruction that takes registers, but that the target has no instruction for. */
export type Opaque = UnknownInstruction | IntrinsicInstruction;

export function isUse({ operation }: IntrinsicInstruction): boolean {
  return operation.name === 'use';
}

export function opaqueName(instruction: MachineInstruction): string {
  return instruction.detail as string;
}
