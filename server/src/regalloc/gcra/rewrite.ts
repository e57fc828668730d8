/** Writes a successful colouring into the program. */
import { type MachineBlock, type MachineInstruction, NONE, PADDING } from '../../machine/program';
import { roundUp } from '../../ops/bits';
import type { Allocation } from '../allocator';
import { appendWidened } from '../widen-transfers';
import type { CopyGroup, Temporary } from './plan';
import { type Place, sequence } from './sequence';
import type { SlotLayout, Spills } from './spills';
import { Home, type ValueFacts } from './value-facts';
import type { Webs } from './webs';

export function rewriteProgram(
  facts: ValueFacts,
  webs: Webs,
  spills: Spills,
): Pick<Allocation, 'slots' | 'phiRegisters'> {
  const { plan } = webs;
  plan.operands.forEach((operand, site) => {
    operand.register = webs.registerOf(plan.operandTemporaries[site]);
  });
  const writer = new CopyWriter(facts, webs, spills.assignSlots(plan));
  for (const block of facts.program.blocks) writer.rewrite(block);
  return { slots: writer.slots, phiRegisters: findPhiRegisters(facts, webs) };
}

function findPhiRegisters({ program, file, home }: ValueFacts, webs: Webs): Int32Array {
  const registers = new Int32Array(program.values.length).fill(NONE);
  for (const block of program.blocks) {
    for (const { result } of block.phis) {
      if (program.values[result].file === file && home[result] === Home.Register) {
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

  constructor(
    private readonly facts: ValueFacts,
    private readonly webs: Webs,
    private readonly layout: SlotLayout,
  ) {
    this.slots = layout.slots;
  }

  rewrite(block: MachineBlock): void {
    const { instructions, id } = block;
    const code: MachineInstruction[] = [];
    for (let position = 0; position < instructions.length; position++) {
      this.appendGroups(code, id, position);
      if (!this.isAlwaysRemade(instructions[position])) code.push(instructions[position]);
    }
    this.appendGroups(code, id, instructions.length);
    block.instructions = code;
  }

  private isAlwaysRemade(instruction: MachineInstruction): boolean {
    const { home, cheap } = this.facts;
    const value = instruction.results[0]?.values[0] ?? PADDING;
    return value !== PADDING && home[value] === Home.Remade && cheap[value] === instruction;
  }

  private appendGroups(code: MachineInstruction[], block: number, position: number): void {
    const { program, file } = this.facts;
    const { groups } = this.webs.plan;
    for (; this.nextGroup < groups.length; this.nextGroup++) {
      const group = groups[this.nextGroup];
      if (group.block !== block || group.position !== position) return;
      for (const added of this.codeFor(group)) appendWidened(code, added, program.files[file]);
    }
  }

  private codeFor({ copies, scratch, origin: shared }: CopyGroup): MachineInstruction[] {
    const { facts, webs } = this;
    let nextSpare = this.layout.slots;
    const spareSlot = (size: number): number => {
      const slot = roundUp(nextSpare, size);
      nextSpare = slot + size;
      this.slots = Math.max(this.slots, nextSpare);
      return slot;
    };
    const placed = copies.map(({ to, from, remade, origin = shared }) => ({
      origin,
      to: this.placeOf(to),
      from: remade ? (facts.cheap[from] as MachineInstruction) : this.placeOf(from),
      size: webs.plan.sizes[to],
      source: webs.plan.values[from],
      result: webs.plan.values[to],
    }));
    return sequence(placed, {
      file: facts.file,
      scratch: scratch === NONE ? NONE : webs.registerOf(scratch),
      spareSlot,
    });
  }

  private placeOf(temporary: Temporary): Place {
    return this.facts.home[temporary] === Home.Slot
      ? ~this.layout.slotOf[temporary]
      : this.webs.registerOf(temporary);
  }
}
