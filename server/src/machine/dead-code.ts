/** Finds which instructions are needed, with each value's definition and uses, and removes the rest. */
import {
  type InstructionId,
  type MachineInstruction,
  type MachineOperation,
  type MachinePhi,
  type MachineProgram,
  NO_INSTRUCTION,
  type Operand,
  PADDING,
  type ValueId,
} from './program';

/** Whether it is needed even when nothing reads its results. */
export function mustStay({ effect }: MachineOperation): boolean {
  return effect === 'write' || effect === 'barrier' || effect === 'terminator';
}

/** Removes instructions and phis whose results nothing needs, cycles of them included. */
export function removeDeadCode(program: MachineProgram): void {
  const definitions = (program.definitions = new Definitions(program));
  for (const block of program.blocks) {
    if (block.phis.length > 0) {
      block.phis = block.phis.filter(({ result }) => definitions.uses[result] > 0);
    }
  }
  definitions.sweep();
}

/**
 * Each value's definition and number of uses. A pass that keeps them up to date can remove what it
 * leaves dead without another search.
 */
export class Definitions {
  /** By value: how many sources of needed instructions and phis read it. */
  readonly uses: Int32Array;
  /** By value. `NO_INSTRUCTION` for a phi's result. */
  private readonly instructions: Int32Array;
  private readonly phis = new Map<ValueId, MachinePhi>();
  /** By instruction. One that is added later counts as needed. */
  private readonly unneeded: Uint8Array;
  private unneededCount = 0;

  constructor(private readonly program: MachineProgram) {
    this.uses = new Int32Array(program.values.count);
    this.instructions = new Int32Array(program.values.count).fill(NO_INSTRUCTION);
    this.unneeded = new Uint8Array(program.table.count);
    const pending: InstructionId[] = [];
    for (const { phis, instructions } of program.blocks) {
      for (const phi of phis) this.phis.set(phi.result, phi);
      this.survey(instructions, pending);
    }
    this.countUses(pending);
  }

  /** What defines a value, if it defines nothing else. */
  instructionOf(value: ValueId): InstructionId {
    const id =
      value === PADDING || value >= this.instructions.length
        ? NO_INSTRUCTION
        : (this.instructions[value] as InstructionId);
    return id !== NO_INSTRUCTION && this.program.table.soleResult(id) === value
      ? id
      : NO_INSTRUCTION;
  }

  /** The same, unpacked, for the one value in a source. */
  of({ values }: Operand): MachineInstruction | null {
    const id = values.length === 1 ? this.instructionOf(values[0]) : NO_INSTRUCTION;
    return id === NO_INSTRUCTION ? null : this.program.table.unpack(id);
  }

  /** Makes an instruction the definition of its results. */
  define(id: InstructionId): void {
    const { table } = this.program;
    for (let cell = table.firstResult(id), end = table.firstSource(id); cell < end; cell++) {
      const value = table.value(cell);
      if (value !== PADDING) this.instructions[value] = id;
    }
  }

  /** Takes away one use of a value. With its last use goes its definition, which must have no effect. */
  release(value: ValueId): void {
    if (--this.uses[value] === 0) this.remove(this.instructions[value] as InstructionId);
  }

  /** The instruction stays in its block until `sweep`. */
  remove(id: InstructionId): void {
    const { table } = this.program;
    for (let cell = table.firstSource(id); cell < table.end(id); cell++) {
      if (table.value(cell) !== PADDING) this.uses[table.value(cell)]--;
    }
    this.unneeded[id] = 1;
    this.unneededCount++;
  }

  sweep(): void {
    if (this.unneededCount === 0) return;
    this.unneededCount = 0;
    for (const { instructions } of this.program.blocks) {
      let kept = 0;
      for (let position = 0; position < instructions.length; position++) {
        if (!this.unneeded[instructions[position]]) instructions[kept++] = instructions[position];
      }
      if (kept < instructions.length) instructions.length = kept;
    }
  }

  /**
   * Records definitions, and starts from the assumption that only instructions with effects are
   * needed.
   */
  private survey(instructions: readonly InstructionId[], needed: InstructionId[]): void {
    const { table } = this.program;
    for (let position = 0; position < instructions.length; position++) {
      const id = instructions[position];
      this.define(id);
      if (mustStay(table.operation(id))) {
        needed.push(id);
      } else {
        this.unneeded[id] = 1;
        this.unneededCount++;
      }
    }
  }

  private countUses(pending: InstructionId[]): void {
    const { table } = this.program;
    const pendingPhis: MachinePhi[] = [];
    const use = (value: ValueId): void => {
      if (value === PADDING || this.uses[value]++ > 0) return;
      const id = this.instructions[value] as InstructionId;
      if (id === NO_INSTRUCTION) {
        const phi = this.phis.get(value);
        if (phi) pendingPhis.push(phi);
      } else if (this.unneeded[id]) {
        this.unneeded[id] = 0;
        this.unneededCount--;
        pending.push(id);
      }
    };
    while (pending.length + pendingPhis.length > 0) {
      const id = pending.pop();
      if (id === undefined) pendingPhis.pop()?.sources.forEach(use);
      else {
        for (let cell = table.firstSource(id), end = table.end(id); cell < end; cell++) {
          use(table.value(cell));
        }
      }
    }
  }
}
