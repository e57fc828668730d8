/** Orders copies that happen at once, where sources and destinations may be slots. */
import type { Origin } from '../../base/locations';
import type { InstructionTable } from '../../machine/instruction-table';
import type { InstructionId, MachineInstruction, ValueId } from '../../machine/program';
import { createCopy, createFill, createRemake, createSpill } from '../../machine/transfers';
import { sequenceCopies } from '../parallel-copy';

/** A register's first unit, or the bitwise complement of a slot's. */
export type Where = number;

export interface PlacedCopy {
  readonly to: Where;
  /** Or the instruction that makes the value again. */
  from: Where | { readonly remake: InstructionId };
  readonly size: number;
  /** What a fill reads and what a spill writes: a phi's source and its result. */
  readonly source: ValueId;
  readonly result: ValueId;
  readonly origin: Origin;
}

export interface Surroundings {
  readonly table: InstructionTable;
  readonly file: number;
  /** A free register, for a copy into a slot from anywhere but a register. */
  readonly scratch: number;
  /** Gives a slot that nothing else in this group uses. */
  readonly spareSlot: (size: number) => number;
}

const isSlot = (place: PlacedCopy['from']): boolean => typeof place === 'number' && place < 0;
const unitOf = (place: Where, unit: number): Where => (place < 0 ? place - unit : place + unit);

export function sequence(
  copies: readonly PlacedCopy[],
  around: Surroundings,
): MachineInstruction[] {
  const code: MachineInstruction[] = [];
  let pending = copies.filter(({ to, from }) => to !== from);
  if (pending.length === 1) {
    emit(pending[0], around, code);
    return code;
  }
  const saved = new Set<PlacedCopy>();
  for (;;) {
    pending = emitUnblocked(pending, around, code);
    // Only cycles are left. Swaps undo those among registers; one through memory needs a spare slot.
    const spill = pending.find(
      (copy) => isSlot(copy.to) && typeof copy.from === 'number' && !saved.has(copy),
    );
    if (!spill) break;
    const spare = ~around.spareSlot(spill.size);
    emit({ ...spill, to: spare, result: spill.source }, around, code);
    spill.from = spare;
    saved.add(spill);
  }
  // With values of two sizes, a fill or a remake can wait on such a cycle without being in it.
  const moves = pending.flatMap(({ to, from, size, origin }) =>
    typeof from === 'number' && from >= 0 && to >= 0 ? { to, from, size, origin } : [],
  );
  code.push(...sequenceCopies(around.file, moves));
  for (const copy of pending) {
    if (typeof copy.from !== 'number' || copy.from < 0) emit(copy, around, code);
  }
  return code;
}

/** Emits each copy once nothing is left to read its destination, and returns the rest. */
function emitUnblocked(
  copies: readonly PlacedCopy[],
  around: Surroundings,
  code: MachineInstruction[],
): PlacedCopy[] {
  const readers = new Map<Where, number>();
  const writers = new Map<Where, PlacedCopy>();
  const unitsOf = (place: PlacedCopy['from'], size: number): Where[] =>
    typeof place !== 'number' ? [] : size === 1 ? [place] : [place, unitOf(place, 1)];
  for (const copy of copies) {
    for (const unit of unitsOf(copy.from, copy.size)) {
      readers.set(unit, (readers.get(unit) ?? 0) + 1);
    }
    for (const unit of unitsOf(copy.to, copy.size)) writers.set(unit, copy);
  }
  const isReady = ({ to, size }: PlacedCopy): boolean =>
    unitsOf(to, size).every((unit) => !readers.get(unit));
  const ready = new Set(copies.filter(isReady));
  for (const copy of ready) {
    emit(copy, around, code);
    for (const unit of unitsOf(copy.from, copy.size)) {
      readers.set(unit, (readers.get(unit) ?? 0) - 1);
      const writer = writers.get(unit);
      if (writer && isReady(writer)) ready.add(writer);
    }
  }
  return copies.filter((copy) => !ready.has(copy));
}

function emit(
  { to, from, size, source, result, origin }: PlacedCopy,
  { table, file, scratch }: Surroundings,
  code: MachineInstruction[],
): void {
  const inRegister = typeof from === 'number' && from >= 0;
  const register = to >= 0 ? to : inRegister ? from : scratch;
  if (typeof from !== 'number') code.push(createRemake(table, from.remake, register, origin));
  else if (from < 0) code.push(createFill(file, register, ~from, size, [source], origin));
  else if (to >= 0) code.push(createCopy(file, to, from, size, origin));
  if (to < 0) code.push(createSpill(file, ~to, register, size, [result], origin));
}
