/** Makes spills, fills and remakes. Their slots are filled in once all of them are known. */
import type { Origin } from '../../base/locations';
import { type MachineInstruction, NONE, type Operand, type ValueId } from '../../machine/program';
import { createFill, createRemake, createSpill } from '../../machine/transfers';
import type { Steps } from './steps';

export class SpillCode {
  /** The values that need a slot. */
  readonly spilled = new Set<ValueId>();
  private readonly unresolved: { value: ValueId; slot: Operand }[] = [];

  constructor(private readonly steps: Steps) {}

  spill(value: ValueId, register: number, origin: Origin): MachineInstruction {
    const { file, size } = this.steps;
    const spill = createSpill(file, NONE, register, size[value], [value], origin);
    this.refer(value, spill.results[0]);
    return spill;
  }

  /** Brings a value back into a register: a fill, or for a cheap one a remake. */
  restore(value: ValueId, register: number, origin: Origin): MachineInstruction {
    const { file, size, cheap, remakes } = this.steps;
    if (cheap[value]) {
      return createRemake(remakes.get(value) as MachineInstruction, register, origin);
    }
    const fill = createFill(file, register, NONE, size[value], [value], origin);
    this.refer(value, fill.sources[0]);
    return fill;
  }

  resolve(slots: Int32Array): void {
    for (const { value, slot } of this.unresolved) slot.register = slots[value];
  }

  private refer(value: ValueId, slot: Operand): void {
    this.spilled.add(value);
    this.unresolved.push({ value, slot });
  }
}
