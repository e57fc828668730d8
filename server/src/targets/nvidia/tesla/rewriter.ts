/** Rebuilds a program's blocks, an instruction at a time. */
import { addValue, valueOperand } from '../../../machine/create';
import {
  type MachineInstruction,
  type MachineProgram,
  type Operand,
  PADDING,
} from '../../../machine/program';
import { Emitter } from '../emitter';
import type { Fields, Operation } from '../isa/instruction';
import { GPR } from '../register-files';

export class Rewriter extends Emitter {
  /** By value, as they were at the start. */
  private readonly uses: Int32Array;
  /** By value: only for an instruction whose one result is that value alone. */
  private readonly definitions: (MachineInstruction | undefined)[];
  private readonly homes: Int32Array;

  constructor(program: MachineProgram) {
    super(program);
    this.uses = new Int32Array(program.values.length);
    this.homes = new Int32Array(program.values.length);
    this.definitions = new Array(program.values.length);

    for (const { id, phis, instructions } of program.blocks) {
      for (const phi of phis) for (const value of phi.sources) this.uses[value]++;
      for (const instruction of instructions) {
        const { results, sources } = instruction;
        for (const { values } of sources) {
          for (const value of values) if (value !== PADDING) this.uses[value]++;
        }
        if (results.length !== 1 || results[0].values.length !== 1) continue;
        this.definitions[results[0].values[0]] = instruction;
        this.homes[results[0].values[0]] = id;
      }
    }
  }

  /** `visit` emits what goes before an instruction, and returns whether that replaces it. */
  run(visit: (instruction: MachineInstruction) => boolean, enterBlock?: () => void): void {
    for (const block of this.program.blocks) {
      const { instructions } = block;
      this.block = block;
      block.instructions = [];
      enterBlock?.();
      for (const instruction of instructions) {
        this.origin = instruction.origin;
        if (!visit(instruction)) block.instructions.push(instruction);
      }
    }
  }

  definitionOf({ values }: Operand): MachineInstruction | undefined {
    return values.length === 1 ? this.definitions[values[0]] : undefined;
  }

  /** The definition, if it is in this block and nothing else reads it. */
  privateDefinitionOf(source: Operand): MachineInstruction | undefined {
    const [value] = source.values;
    return this.uses[value] === 1 && this.homes[value] === this.block.id
      ? this.definitionOf(source)
      : undefined;
  }

  /** Emits an instruction with a new result, and gives an operand that reads it. */
  compute(operation: Operation, fields: Fields, sources: Operand[], file = GPR): Operand {
    const value = addValue(this.program, file, 1, this.origin);
    this.emit(operation, fields, [valueOperand(this.program, value)], sources);
    return valueOperand(this.program, value);
  }
}
