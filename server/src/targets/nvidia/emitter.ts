import type { Origin } from '../../base/locations';
import type {
  MachineBlock,
  MachineInstruction,
  MachineProgram,
  Operand,
} from '../../machine/program';
import { create, type Fields, type Operation } from './isa/instruction';

/** Appends instructions to a block. Selection and Tesla's rewriting both build on it. */
export class Emitter {
  block: MachineBlock;
  origin: Origin = 0;

  constructor(readonly program: MachineProgram) {
    this.block = program.blocks[0];
  }

  emit(
    operation: Operation,
    fields: Fields,
    results: Operand[],
    sources: Operand[],
  ): MachineInstruction {
    const instruction = create(operation, fields, results, sources, this.origin);
    this.block.instructions.push(instruction);
    return instruction;
  }
}
