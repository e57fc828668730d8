import { RunError } from '../nir/environment';
import type { Origin } from '../nir/shader';
import { createInstruction } from './create';
import type { MachineInstruction, MachineOperation, Operand } from './program';

/** Stands for an operation that we do not know: it takes its registers and stays in its place. */
export const OPAQUE: MachineOperation = {
  name: 'unknown',
  effect: 'barrier',
  execute: (_wave, instruction) => {
    throw new RunError(`cannot run the unknown operation ${opaqueName(instruction)}`);
  },
};

/** Give each scalar an operand of its own, so that a guess adds no tuple constraints. */
export function createOpaque(
  name: string,
  results: Operand[],
  sources: Operand[],
  origin: Origin,
): MachineInstruction {
  return createInstruction(OPAQUE, results, sources, origin, 0, name);
}

export function opaqueName(instruction: MachineInstruction): string {
  return instruction.detail as string;
}
