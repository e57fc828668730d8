/** Writes a successful colouring into the program. */
import type { Cell } from '../../machine/instruction-table';
import {
  type InstructionId,
  type MachineBlock,
  type MachineInstruction,
  NONE,
  PADDING,
} from '../../machine/program';
import type { Allocation } from '../allocator';
import { type RegisterOrSlot, TransferWriter } from '../transfer-writer';
import { appendWidened } from '../widen-transfers';
import type { CopyGroup, Temporary } from './plan';
import type { SlotLayout, Spills } from './spills';
import { Home, type ValueFacts } from './value-facts';
import type { Webs } from './webs';

export function rewriteProgram(
  facts: ValueFacts,
  webs: Webs,
  spills: Spills,
): Pick<Allocation, 'slots' | 'phiRegisters'> {
  const { plan } = webs;
  const { temporaryOf } = plan;
  for (let operand = 0 as Cell; operand < temporaryOf.length; operand++) {
    if (temporaryOf[operand] !== NONE) {
      facts.program.table.setRegister(operand, webs.registerOf(temporaryOf[operand]));
    }
  }
  const writer = new CopyWriter(facts, webs, spills.assignSlots(plan));
  for (const block of facts.program.blocks) writer.rewrite(block);
  return { slots: writer.slots, phiRegisters: findPhiRegisters(facts, webs) };
}

function findPhiRegisters({ program, file, home }: ValueFacts, webs: Webs): Int32Array {
  const registers = new Int32Array(program.values.count).fill(NONE);
  for (const block of program.blocks) {
    for (const { result } of block.phis) {
      if (program.values.file(result) === file && home[result] === Home.Register) {
        registers[result] = webs.registerOf(result);
      }
    }
  }
  return registers;
}

/** Inserts the plan's groups of copies, so it must be given the blocks in layout order. */
class CopyWriter {
  /** With the spare ones that a group takes for a moment. */
  slots: number;
  private nextGroup = 0;
  /** The transfers since the last instruction that stays. The latest may still be widened. */
  private readonly transfers: MachineInstruction[] = [];

  constructor(
    private readonly facts: ValueFacts,
    private readonly webs: Webs,
    private readonly layout: SlotLayout,
  ) {
    this.slots = layout.slots;
  }

  rewrite(block: MachineBlock): void {
    const { instructions, id } = block;
    const hasGroups = this.webs.plan.groups.at(this.nextGroup)?.block === id;
    if (!hasGroups && !instructions.some((instruction) => this.isAlwaysRemade(instruction))) return;
    const code: InstructionId[] = [];
    for (let position = 0; position < instructions.length; position++) {
      this.addGroups(id, position);
      if (this.isAlwaysRemade(instructions[position])) continue;
      this.packTransfers(code);
      code.push(instructions[position]);
    }
    this.addGroups(id, instructions.length);
    this.packTransfers(code);
    block.instructions = code;
  }

  private isAlwaysRemade(id: InstructionId): boolean {
    const { program, home, cheapDefinition } = this.facts;
    const value = program.table.soleResult(id);
    return value !== PADDING && home[value] === Home.Remade && cheapDefinition[value] === id;
  }

  private addGroups(block: number, position: number): void {
    const { program, file } = this.facts;
    const { groups } = this.webs.plan;
    for (; this.nextGroup < groups.length; this.nextGroup++) {
      const group = groups[this.nextGroup];
      if (group.block !== block || group.position !== position) return;
      for (const added of this.codeFor(group)) {
        appendWidened(this.transfers, added, program.files[file]);
      }
    }
  }

  private packTransfers(code: InstructionId[]): void {
    if (this.transfers.length === 0) return;
    for (const transfer of this.transfers.splice(0)) {
      code.push(this.facts.program.table.pack(transfer));
    }
  }

  private codeFor({ copies, scratch, origin: shared }: CopyGroup): MachineInstruction[] {
    const { facts, webs } = this;
    const transfers = copies.map(({ to, from, remade, origin = shared }) => ({
      origin,
      to: this.placeOf(to),
      from: remade ? { remake: facts.cheapDefinition[from] as InstructionId } : this.placeOf(from),
      size: webs.plan.sizes.at(to),
      source: webs.plan.values.at(from),
      result: webs.plan.values.at(to),
    }));
    const writer = new TransferWriter(
      facts.program.table,
      facts.file,
      transfers,
      this.layout.slots,
    );
    writer.writeSlots(scratch === NONE ? NONE : webs.registerOf(scratch));
    writer.writeUnblocked();
    writer.writeRegisters();
    this.slots = Math.max(this.slots, writer.slotCount);
    return writer.code;
  }

  private placeOf(temporary: Temporary): RegisterOrSlot {
    return this.facts.home[temporary] === Home.Slot
      ? ~this.layout.slotOf[temporary]
      : this.webs.registerOf(temporary);
  }
}
