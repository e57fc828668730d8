/** Rebuilds a program's blocks, an instruction at a time. */
import { Definitions } from '../../../machine/dead-code';
import { valueOperand } from '../../../machine/operands';
import type { MachineInstruction, MachineProgram, Operand } from '../../../machine/program';
import { Emitter } from '../emitter';
import type { Fields, Operation } from '../isa/instruction';
import { GPR } from '../register-files';

export class Rewriter extends Emitter {
  /** As they were at the start. */
  private readonly definitions: Definitions;
  /** By instruction: its block. */
  private readonly homes: Int32Array;

  constructor(program: MachineProgram) {
    super(program);
    this.definitions = new Definitions(program);
    this.homes = new Int32Array(program.table.count);
    for (const { id, instructions } of program.blocks) {
      for (const instruction of instructions) this.homes[instruction] = id;
    }
  }

  /** `visit` may edit an instruction and emit what goes before it. It returns whether that replaces it. */
  run(visit: (instruction: MachineInstruction) => boolean, enterBlock?: () => void): void {
    const { blocks, table } = this.program;
    for (const block of blocks) {
      const { instructions } = block;
      this.block = block;
      block.instructions = [];
      enterBlock?.();
      for (const id of instructions) {
        const instruction = table.unpack(id);
        this.origin = instruction.origin;
        if (visit(instruction)) continue;
        table.replace(instruction);
        block.instructions.push(id);
      }
    }
  }

  definitionOf(source: Operand): MachineInstruction | null {
    return this.definitions.of(source);
  }

  /** The definition, if it is in this block and nothing else reads it. */
  privateDefinitionOf(source: Operand): MachineInstruction | null {
    const definition =
      this.definitions.uses[source.values[0]] === 1 ? this.definitionOf(source) : null;
    return definition && this.homes[definition.id] === this.block.id ? definition : null;
  }

  /** Emits an instruction with a new result, and gives an operand that reads it. */
  compute(operation: Operation, fields: Fields, sources: Operand[], file = GPR): Operand {
    const value = this.program.values.add(file, 1, this.origin);
    this.emit(operation, fields, [value], sources);
    return valueOperand(this.program, value);
  }
}
