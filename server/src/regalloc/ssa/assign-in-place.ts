/** The common case of assignment: every source is where it can be read, and results fit in gaps. */
import {
  type MachineInstruction,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../machine/program';
import type { Assignment } from './assignment';
import { FREE } from './registers';
import { ceilingOf } from './requests';

/** Gives each source the registers that its values are in. False if that will not do for one. */
export function readInPlace(assignment: Assignment, { sources }: MachineInstruction): boolean {
  const { steps, registers } = assignment;
  for (const source of sources) {
    if (!steps.owns(source)) continue;
    const start =
      source.values.length === 1
        ? registers.of[source.values[0]]
        : commonStart(assignment, source, registers.of);
    if (start === NONE || (source.fixed !== NONE && source.fixed !== start)) return false;
    if (source.lateKill && source.values.includes(PADDING)) return false;
    source.register = start;
  }
  return true;
}

/**
 * Puts the results into free registers, once the dying sources have been released. If one has no
 * place, it puts none.
 */
export function writeInPlace(
  assignment: Assignment,
  instruction: MachineInstruction,
  time: number,
): boolean {
  const { steps, registers } = assignment;
  const { results } = instruction;
  for (let index = 0; index < results.length; index++) {
    const result = results[index];
    if (!steps.owns(result)) continue;
    result.register = freeStart(assignment, instruction, result, time);
    if (result.register !== NONE) {
      occupyResult(assignment, result);
      continue;
    }
    for (const earlier of results.slice(0, index)) {
      if (steps.owns(earlier)) for (const value of earlier.values) registers.release(value);
    }
    if (index > 0) registers.forgetCopies();
    return false;
  }
  return true;
}

export function occupyResult({ registers }: Assignment, { values, register, size }: Operand): void {
  if (values.length > 1) registers.held.fill(FREE, register, register + size);
  for (let member = 0; member < values.length; member++) {
    if (values[member] === PADDING) continue;
    registers.occupy(values[member], register + (member * size) / values.length);
    registers.stored[values[member]] = 0;
  }
}

function freeStart(
  assignment: Assignment,
  { results, sources }: MachineInstruction,
  result: Operand,
  time: number,
): number {
  const { steps, registers, homes } = assignment;
  const { values, size, tiedTo, fixed } = result;
  if (tiedTo === NONE && fixed === NONE && values.length === 1) {
    return registers.choose(values[0], time);
  }
  // Padding holds no value, so nothing would keep another result out of it.
  if (results.length > 1 && values.includes(PADDING)) return NONE;
  let start = tiedTo === NONE ? fixed : sources[tiedTo].register;
  if (start === NONE) start = commonStart(assignment, result, homes.of);
  const legal = start + size <= ceilingOf(steps, result) && start % steps.alignmentOf(result) === 0;
  return legal && registers.isFree(start, size) ? start : NONE;
}

/** Where a tuple starts if each member is at its entry in `places`; `NONE` if that is no tuple. */
function commonStart({ steps, registers }: Assignment, tuple: Operand, places: Int32Array): number {
  const { values, size } = tuple;
  let start = NONE;
  for (let member = 0; member < values.length; member++) {
    const value: ValueId = values[member];
    if (value === PADDING) continue;
    const implied = places[value] - (member * size) / values.length;
    if (implied < 0 || (start !== NONE && implied !== start)) return NONE;
    start = implied;
  }
  return start % steps.alignmentOf(tuple) === 0 && start + size <= registers.bound ? start : NONE;
}
