/** The common case of assignment: every source is where it can be read, and results fit in gaps. */
import type { Cell } from '../../machine/instruction-table';
import { tiedSourceOf } from '../../machine/operands';
import { type InstructionId, NONE, PADDING } from '../../machine/program';
import type { Assignment } from './assignment';
import { FREE } from './registers';
import { ceilingOf } from './requests';

/**
 * Lets each source be read where its values already are. Returns false if some source would need a
 * copy.
 */
export function readInPlace(assignment: Assignment, id: InstructionId): boolean {
  const { steps, registers } = assignment;
  const { table } = steps;
  for (let source = table.firstSource(id); source < table.end(id); source = table.next(source)) {
    if (!steps.owns(source)) continue;
    const start =
      table.memberCount(source) === 1
        ? registers.of[table.value(source)]
        : commonStart(assignment, source, registers.of);
    const fixed = table.fixed(source);
    if (start === NONE || (fixed !== NONE && fixed !== start)) return false;
    if (table.isKilledLate(source) && table.members(source).includes(PADDING)) return false;
    table.setRegister(source, start);
  }
  return true;
}

/**
 * Puts the results into free registers, once the dying sources have been released. If one has no
 * place, it puts none.
 */
export function writeInPlace(assignment: Assignment, id: InstructionId, time: number): boolean {
  const { steps, registers } = assignment;
  const { table } = steps;
  const first = table.firstResult(id);
  for (let result = first; result < table.firstSource(id); result = table.next(result)) {
    if (!steps.owns(result)) continue;
    const start = freeStart(assignment, id, result, time);
    table.setRegister(result, start);
    if (start !== NONE) {
      occupyResult(assignment, result);
      continue;
    }
    for (let earlier = first; earlier < result; earlier++) {
      if (table.valueIn(earlier, steps.file) !== PADDING) registers.release(table.value(earlier));
    }
    if (result > first) registers.forgetCopies();
    return false;
  }
  return true;
}

export function occupyResult({ steps: { table }, registers }: Assignment, result: Cell): void {
  const register = table.register(result);
  const count = table.memberCount(result);
  if (count > 1) registers.held.fill(FREE, register, register + table.size(result));
  for (let member = 0; member < count; member++) {
    const value = table.member(result, member);
    if (value === PADDING) continue;
    registers.occupy(value, register + member * table.memberSize(result));
    registers.stored[value] = 0;
  }
}

function freeStart(assignment: Assignment, id: InstructionId, result: Cell, time: number): number {
  const { steps, registers, homes } = assignment;
  const { table } = steps;
  const isTied = table.tiedTo(result) !== NONE;
  if (!isTied && !table.isPinned(result)) return registers.choose(table.value(result), time);
  // Padding holds no value, so nothing would keep another result out of it.
  const hasOtherResults = table.firstSource(id) - table.firstResult(id) > table.memberCount(result);
  if (hasOtherResults && table.members(result).includes(PADDING)) return NONE;
  let start = isTied ? table.register(tiedSourceOf(table, id, result)) : table.fixed(result);
  if (start === NONE) start = commonStart(assignment, result, homes.of);
  const size = table.size(result);
  const legal = start + size <= ceilingOf(steps, result) && start % steps.alignmentOf(result) === 0;
  return legal && registers.isFree(start, size) ? start : NONE;
}

/** Where a tuple starts if each member is at its entry in `places`; `NONE` if that is no tuple. */
function commonStart({ steps, registers }: Assignment, tuple: Cell, places: Int32Array): number {
  const { table } = steps;
  let start = NONE;
  for (let member = 0; member < table.memberCount(tuple); member++) {
    const value = table.member(tuple, member);
    if (value === PADDING) continue;
    const implied = places[value] - member * table.memberSize(tuple);
    if (implied < 0 || (start !== NONE && implied !== start)) return NONE;
    start = implied;
  }
  return start % steps.alignmentOf(tuple) === 0 && start + table.size(tuple) <= registers.bound
    ? start
    : NONE;
}
