/**
 * The SSA allocator. It decides what to spill first, then assigns registers in layout order, which
 * is a dominance order, and resolves phis last. `docs/ssa-allocator.md` states what it promises.
 *
 * Words used in this folder: a value's *home* is the register that coalescing would like it to
 * have. Its *ceiling* is the unit that it must end at or below, where an encoding cannot name
 * higher ones. A value is *resident* while it is in a register, and is *evicted* when it loses that
 * to a spill.
 */
import { endOfBody } from '../../machine/control-flow';
import { resultsIn, sourcesIn } from '../../machine/operands';
import { type InstructionId, type MachineBlock, NONE } from '../../machine/program';
import type { Allocator } from '../allocator';
import { BlockAssigner } from './assign-block';
import { EntryAssigner } from './assign-entry';
import { type Assignment, createAssignment } from './assignment';
import { findEdges, writeEdge } from './edges';
import { assignSlots } from './slots';
import { planSpills } from './spill-plan';
import { Steps } from './steps';

export const allocateSsa: Allocator = ({ program, file, budget, liveness }) => {
  const steps = new Steps(program, file, liveness, budget);
  const plan = planSpills(steps, budget);
  const assignment = createAssignment(steps, plan, budget);
  const entries = new EntryAssigner(assignment);
  const blocks = new BlockAssigner(assignment);
  const phiRegisters = new Int32Array(program.values.count).fill(NONE);
  const code: InstructionId[][] = [];
  for (const block of program.blocks) {
    if (!steps.flow.reachable[block.id]) {
      code.push(assignUnreachable(assignment, block));
      continue;
    }
    entries.enter(block.id);
    for (const { result } of steps.flow.phis[block.id]) {
      phiRegisters[result] = assignment.registers.of[result];
    }
    const outcome = blocks.assign(block);
    if (!Array.isArray(outcome)) return outcome;
    code.push(outcome);
  }
  const slots = resolveEdges(assignment, code);
  for (const block of program.blocks) block.instructions = code[block.id];
  return {
    kind: 'allocated',
    units: assignment.registers.used,
    slots,
    spillChoices: plan.choices,
    phiRegisters,
    rounds: 1,
    usedLastResort: false,
  };
};

/** Unreachable code never runs, so any registers will do as long as it can be encoded. */
function assignUnreachable(
  { steps, registers }: Assignment,
  { instructions }: MachineBlock,
): InstructionId[] {
  const { table, file } = steps;
  for (const id of instructions) {
    for (const operand of [...resultsIn(table, id, file), ...sourcesIn(table, id, file)]) {
      const register = Math.max(table.fixed(operand), 0);
      table.setRegister(operand, register);
      registers.touch(register + table.size(operand));
    }
  }
  return instructions;
}

/** Adds the code of the edges to that of the blocks, and returns the number of slots. */
function resolveEdges(assignment: Assignment, code: InstructionId[][]): number {
  const { steps, spillCode } = assignment;
  const edges = findEdges(assignment);
  const slots = assignSlots(steps, spillCode.spilled);
  spillCode.resolve(slots.of);
  let slotCount = slots.count;
  for (const edge of edges) {
    const writer = writeEdge(assignment, slots, edge);
    const added = writer.code.map((transfer) => steps.table.pack(transfer));
    slotCount = Math.max(slotCount, writer.slotCount);
    if (steps.flow.hasOneWayIn(edge.to)) {
      code[edge.to] = added.concat(code[edge.to]);
      continue;
    }
    const end = endOfBody(steps.table, code[edge.from]);
    code[edge.from] = code[edge.from].slice(0, end).concat(added, code[edge.from].slice(end));
  }
  return slotCount;
}
