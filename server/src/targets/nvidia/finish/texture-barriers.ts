/**
 * On Kepler nothing stops an instruction from touching a lookup's results too early. Lookups finish in
 * order, and TEXBAR waits until only a given number are still under way.
 */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Fault, MachineCode } from '../../../machine/target';
import { create, fieldsOf, operationOf } from '../isa/instruction';
import { TEXBAR, textureUnitOperations } from '../isa/texture';
import { GPR } from '../register-files';

const mostPending = 63;

/** Numbers lookups as they issue, and knows which one last wrote each register. */
class Lookups {
  private readonly writers = new Int32Array(256);
  private issued = 0;
  private finished = 0;

  get anyPending(): boolean {
    return this.finished < this.issued;
  }

  /** How many lookups may still be under way when this instruction issues; null if all may. */
  allowedPending(instruction: MachineInstruction): number | null {
    if (!this.anyPending) return null;
    // A later lookup may overwrite an earlier one's results without waiting.
    const isLookup = textureUnitOperations.has(instruction.operation);
    const needed = Math.max(
      this.lastWriter(instruction.sources),
      isLookup ? 0 : this.lastWriter(instruction.results),
    );
    return needed > this.finished ? Math.min(this.issued - needed, mostPending) : null;
  }

  step(instruction: MachineInstruction): void {
    if (instruction.operation === TEXBAR) {
      this.finished = Math.max(
        this.finished,
        this.issued - (fieldsOf(instruction).pending as number),
      );
    } else if (textureUnitOperations.has(instruction.operation)) {
      this.issued++;
      for (const { register, size } of instruction.results) {
        this.writers.fill(this.issued, register, register + size);
      }
    }
  }

  private lastWriter(operands: readonly Operand[]): number {
    let last = 0;
    for (const { kind, file, register, size } of operands) {
      if (kind !== 'register' || file !== GPR) continue;
      for (let unit = 0; unit < size; unit++) last = Math.max(last, this.writers[register + unit]);
    }
    return last;
  }
}

const leavesBlock = (instruction: MachineInstruction): boolean =>
  operationOf(instruction)?.effect === 'terminator';

/** Each block waits for its own lookups before it ends, so none is pending across a branch. */
export function addTextureBarriers(block: MachineInstruction[]): MachineInstruction[] {
  if (!block.some(({ operation }) => textureUnitOperations.has(operation))) return block;
  const lookups = new Lookups();
  const result: MachineInstruction[] = [];
  const add = (instruction: MachineInstruction): void => {
    lookups.step(instruction);
    result.push(instruction);
  };
  for (const instruction of block) {
    const pending =
      lookups.anyPending && leavesBlock(instruction) ? 0 : lookups.allowedPending(instruction);
    if (pending !== null) add(create(TEXBAR, { pending }, [], [], instruction.origin));
    add(instruction);
  }
  if (lookups.anyPending) {
    add(create(TEXBAR, { pending: 0 }, [], [], block[block.length - 1].origin));
  }
  return result;
}

export function verifyTextureBarriers({ instructions }: MachineCode): Fault[] {
  const lookups = new Lookups();
  const faults: Fault[] = [];
  for (const instruction of instructions) {
    const { operation, origin } = instruction;
    if (
      lookups.allowedPending(instruction) !== null ||
      (lookups.anyPending && leavesBlock(instruction))
    ) {
      faults.push({ message: `${operation.name} does not wait for a lookup with TEXBAR`, origin });
    }
    lookups.step(instruction);
  }
  return faults;
}
