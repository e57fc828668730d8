/**
 * The instructions that an allocator inserts. They act on places, not on values, and
 * `Target.finish` turns them into the hardware's own.
 */
import type { Origin } from '../base/locations';
import { createInstruction } from './create';
import type { InstructionTable } from './instruction-table';
import { physicalOperand, slotOperand } from './operands';
import {
  type InstructionId,
  type MachineInstruction,
  type MachineOperation,
  NONE,
  PADDING,
  type ValueId,
} from './program';

/** Moves one value from `sources[0]` to `results[0]`, both registers. */
export const COPY: MachineOperation = { name: 'copy', effect: 'none' };
/** Exchanges `results[0]` and `results[1]`, which are equal in size and do not overlap. */
export const SWAP: MachineOperation = { name: 'swap', effect: 'none' };
/** Stores register `sources[0]` in slot `results[0]`. Both are aligned as the file demands. */
export const SPILL: MachineOperation = { name: 'spill', effect: 'write', space: 'spill' };
/** Loads slot `sources[0]` into register `results[0]`. */
export const FILL: MachineOperation = { name: 'fill', effect: 'read', space: 'spill' };

export function isTransfer({ operation }: MachineInstruction): boolean {
  return operation === COPY || operation === SWAP || operation === SPILL || operation === FILL;
}

/** The values that a spill or a fill is meant for. For explanations only: no check relies on it. */
export function transferredValues(transfer: MachineInstruction): readonly ValueId[] {
  return transfer.detail as readonly ValueId[];
}

export function createCopy(
  file: number,
  to: number,
  from: number,
  size: number,
  origin: Origin,
): MachineInstruction {
  return createInstruction(
    COPY,
    [physicalOperand(file, to, size)],
    [physicalOperand(file, from, size)],
    origin,
  );
}

export function createSwap(
  file: number,
  first: number,
  second: number,
  size: number,
  origin: Origin,
): MachineInstruction {
  return createInstruction(
    SWAP,
    [physicalOperand(file, first, size), physicalOperand(file, second, size)],
    [],
    origin,
  );
}

export function createSpill(
  file: number,
  slot: number,
  register: number,
  size: number,
  values: readonly ValueId[],
  origin: Origin,
): MachineInstruction {
  return createInstruction(
    SPILL,
    [slotOperand(file, slot, size)],
    [physicalOperand(file, register, size)],
    origin,
    0,
    values,
  );
}

export function createFill(
  file: number,
  register: number,
  slot: number,
  size: number,
  values: readonly ValueId[],
  origin: Origin,
): MachineInstruction {
  return createInstruction(
    FILL,
    [physicalOperand(file, register, size)],
    [slotOperand(file, slot, size)],
    origin,
    0,
    values,
  );
}

/** Whether an allocator may repeat an instruction anywhere, and drop the original. */
export function canRemake(table: InstructionTable, id: InstructionId): boolean {
  if (table.operation(id).cheap !== true || table.soleResult(id) === PADDING) return false;
  if (table.fixed(table.firstResult(id)) !== NONE) return false;
  for (let cell = table.firstSource(id); cell < table.end(id); cell++) {
    if (table.kind(cell) === 'register') return false;
  }
  return true;
}

/** Repeats a cheap instruction, for the code from `origin`. It defines the same value again. */
export function createRemake(
  table: InstructionTable,
  original: InstructionId,
  register: number,
  origin: Origin,
): MachineInstruction {
  const { operation, results, sources, flags, detail } = table.unpack(original);
  results[0].register = register;
  return createInstruction(operation, results, sources, origin, flags, detail);
}
