/** Writes a successful colouring into the program. */
import { NONE } from '../../machine/program';
import type { MachineInstruction } from '../../machine/program';
import { roundUp } from '../../ops/bits';
import { appendWidened } from '../widen-transfers';
import type { CopyGroup, Temporary } from './plan';
import { sequence } from './sequence';
import type { Place } from './sequence';
import type { Spills } from './spills';
import { Home } from './value-facts';
import type { ValueFacts } from './value-facts';
import type { Webs } from './webs';

export function rewriteProgram(
  facts: ValueFacts,
  webs: Webs,
  spills: Spills,
): { slots: number; phiRegisters: Int32Array } {
  const { program, file, home, cheap } = facts;
  const { plan } = webs;
  plan.operands.forEach((operand, site) => {
    operand.register = webs.registerOf(plan.operandTemporaries[site]);
  });

  const { slotOf, slots: firstSpare } = spills.assignSlots(plan);
  let slots = firstSpare;
  const placeOf = (temporary: Temporary): Place =>
    home[temporary] === Home.Slot ? ~slotOf[temporary] : webs.registerOf(temporary);
  const codeFor = ({ copies, scratch, origin }: CopyGroup): MachineInstruction[] => {
    let nextSpare = firstSpare;
    const spareSlot = (size: number): number => {
      const slot = roundUp(nextSpare, size);
      nextSpare = slot + size;
      slots = Math.max(slots, nextSpare);
      return slot;
    };
    const placed = copies.map(({ to, from, remade }) => ({
      to: placeOf(to),
      from: remade ? (cheap[from] as MachineInstruction) : placeOf(from),
      size: plan.sizes[to],
      source: plan.values[from],
      result: plan.values[to],
    }));
    return sequence(placed, {
      file,
      origin,
      scratch: scratch === NONE ? NONE : webs.registerOf(scratch),
      spareSlot,
    });
  };
  const isDropped = (instruction: MachineInstruction): boolean => {
    const value = instruction.results[0]?.values[0] ?? NONE;
    return value !== NONE && home[value] === Home.Remade && cheap[value] === instruction;
  };

  const phiRegisters = new Int32Array(program.values.length).fill(NONE);
  let next = 0;
  for (const block of program.blocks) {
    for (const { result } of block.phis) {
      if (program.values[result].file === file && home[result] === Home.Register)
        phiRegisters[result] = webs.registerOf(result);
    }
    const code: MachineInstruction[] = [];
    for (let position = 0; position <= block.instructions.length; position++) {
      for (
        ;
        plan.groups[next]?.block === block.id && plan.groups[next].position === position;
        next++
      ) {
        for (const added of codeFor(plan.groups[next]))
          appendWidened(code, added, program.files[file]);
      }
      const instruction = block.instructions.at(position);
      if (instruction && !isDropped(instruction)) code.push(instruction);
    }
    block.instructions = code;
  }
  return { slots, phiRegisters };
}
