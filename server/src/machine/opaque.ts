import { RunError } from '../nir/environment';
import type { IntrinsicInstruction, UnknownInstruction } from '../nir/shader';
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

/** Reads its sources and does nothing. It is dropped once registers are allocated. */
export const USE: MachineOperation = { name: 'use', effect: 'barrier' };

/** What takes registers, and has no instruction of the target's. */
export type Opaque = UnknownInstruction | IntrinsicInstruction;

export function isUse({ operation }: IntrinsicInstruction): boolean {
  return operation.name === 'use';
}

/** Give each scalar an operand of its own, so that a guess adds no tuple constraints. */
export function createOpaque(
  { kind, detail, origin }: Opaque,
  results: Operand[],
  sources: Operand[],
): MachineInstruction {
  if (kind !== 'unknown') return createInstruction(USE, results, sources, origin);
  return createInstruction(OPAQUE, results, sources, origin, 0, detail.name);
}

export function opaqueName(instruction: MachineInstruction): string {
  return instruction.detail as string;
}
