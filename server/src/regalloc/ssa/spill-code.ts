/** Makes spills, fills and remakes. Their slots are filled in once all of them are known. */
import type { Origin } from '../../base/locations';
import type { Cell } from '../../machine/instruction-table';
import { type InstructionId, NONE, type ValueId } from '../../machine/program';
import { createFill, createRemake, createSpill } from '../../machine/transfers';
import type { Steps } from './steps';

export class SpillCode {
  /** The values that need a slot. */
  readonly spilled = new Set<ValueId>();
  private readonly unresolved: { value: ValueId; slot: Cell }[] = [];

  constructor(private readonly steps: Steps) {}

  spill(value: ValueId, register: number, origin: Origin): InstructionId {
    const { table, file, size } = this.steps;
    const spill = table.pack(createSpill(file, NONE, register, size[value], [value], origin));
    this.refer(value, table.firstResult(spill));
    return spill;
  }

  /** Brings a value back into a register: a fill, or for a cheap one a remake. */
  restore(value: ValueId, register: number, origin: Origin): InstructionId {
    const { table, file, size, cheap, remakes } = this.steps;
    if (cheap[value]) {
      return table.pack(createRemake(table, remakes.get(value) as InstructionId, register, origin));
    }
    const fill = table.pack(createFill(file, register, NONE, size[value], [value], origin));
    this.refer(value, table.firstSource(fill));
    return fill;
  }

  resolve(slots: Int32Array): void {
    for (const { value, slot } of this.unresolved) this.steps.table.setRegister(slot, slots[value]);
  }

  private refer(value: ValueId, slot: Cell): void {
    this.spilled.add(value);
    this.unresolved.push({ value, slot });
  }
}
