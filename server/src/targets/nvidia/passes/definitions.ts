/**
 * Each value's definition and number of uses. They are found once, after selection, and the machine
 * passes keep them up to date, so that none has to search for what it left dead.
 */
import { mustStay } from '../../../machine/dead-code';
import {
  type MachineInstruction,
  type MachineOperation,
  type MachineProgram,
  type Operand,
  PADDING,
  type ValueId,
} from '../../../machine/program';

const REMOVED: MachineOperation = { name: 'removed', effect: 'none' };

export class Definitions {
  /** By value. Only for an instruction whose one result is that value alone. */
  private readonly instructions: (MachineInstruction | null)[];
  readonly uses: Int32Array;
  private anyRemoved = false;

  /** Also removes what selection made in vain. NIR has no dead phis, so one backward walk finds it all. */
  constructor(private readonly program: MachineProgram) {
    this.instructions = new Array<MachineInstruction | null>(program.values.length).fill(null);
    this.uses = new Int32Array(program.values.length);
    for (const block of program.blocks) {
      for (const phi of block.phis) for (const value of phi.sources) this.uses[value]++;
    }
    for (const { instructions } of program.blocks.toReversed()) {
      for (let position = instructions.length - 1; position >= 0; position--) {
        this.record(instructions[position]);
      }
    }
    this.sweep();
  }

  /** What defines the one value in a source, if anything does so alone. */
  of({ size, values }: Operand): MachineInstruction | null {
    return size === 1 ? this.instructions[values[0]] : null;
  }

  /** Makes `instruction` the definition of its result. */
  define(instruction: MachineInstruction): void {
    const { results } = instruction;
    if (results.length === 1 && results[0].size === 1) {
      this.instructions[results[0].values[0]] = instruction;
    }
  }

  /** Takes away one use of a value. With its last use goes its definition, which must have no effect. */
  release(value: ValueId): void {
    if (--this.uses[value] === 0) this.remove(this.instructions[value] as MachineInstruction);
  }

  /** The instruction stays in its block until `sweep`. */
  remove(instruction: MachineInstruction): void {
    this.count(instruction.sources, -1);
    this.mark(instruction);
  }

  sweep(): void {
    if (!this.anyRemoved) return;
    this.anyRemoved = false;
    for (const { instructions } of this.program.blocks) {
      let kept = 0;
      for (let position = 0; position < instructions.length; position++) {
        if (instructions[position].operation !== REMOVED) {
          instructions[kept++] = instructions[position];
        }
      }
      instructions.length = kept;
    }
  }

  private record(instruction: MachineInstruction): void {
    const { results, sources } = instruction;
    if (!mustStay(instruction) && !this.isRead(results)) return this.mark(instruction);
    this.define(instruction);
    this.count(sources, 1);
  }

  private isRead(results: readonly Operand[]): boolean {
    for (let result = 0; result < results.length; result++) {
      const { values } = results[result];
      for (let at = 0; at < values.length; at++) if (this.uses[values[at]] > 0) return true;
    }
    return false;
  }

  private count(sources: readonly Operand[], change: number): void {
    for (let source = 0; source < sources.length; source++) {
      const { values } = sources[source];
      for (let at = 0; at < values.length; at++) {
        if (values[at] !== PADDING) this.uses[values[at]] += change;
      }
    }
  }

  private mark(instruction: MachineInstruction): void {
    instruction.operation = REMOVED;
    this.anyRemoved = true;
  }
}
