/** Operands as objects, and the questions about operands that several passes ask. */
import type { Cell, InstructionTable } from './instruction-table';
import {
  type InstructionId,
  type MachineProgram,
  NONE,
  type Operand,
  type OperandKind,
  PADDING,
  type ValueId,
} from './program';

/** In units. */
export function memberSizeOf({ size, values }: Operand): number {
  return size / values.length;
}

/**
 * The values in an instruction's sources. Padding is left out, and a value that is read twice is
 * listed twice.
 */
export function valuesRead(table: InstructionTable, id: InstructionId): ValueId[] {
  return valuesBetween(table, table.firstSource(id), table.end(id));
}

export function valuesWritten(table: InstructionTable, id: InstructionId): ValueId[] {
  return valuesBetween(table, table.firstResult(id), table.firstSource(id));
}

function valuesBetween(table: InstructionTable, first: Cell, end: Cell): ValueId[] {
  // An array that grows by `push` takes room for seventeen, and most of these hold one or two.
  let count = 0;
  for (let cell = first; cell < end; cell++) if (table.value(cell) !== PADDING) count++;
  const values = new Array<ValueId>(count);
  for (let cell = first, at = 0; cell < end; cell++) {
    if (table.value(cell) !== PADDING) values[at++] = table.value(cell);
  }
  return values;
}

/** The results that an allocator of this file has to place. */
export function resultsIn(table: InstructionTable, id: InstructionId, file: number): Cell[] {
  return operandsBetween(table, table.firstResult(id), table.firstSource(id), file);
}

export function sourcesIn(table: InstructionTable, id: InstructionId, file: number): Cell[] {
  return operandsBetween(table, table.firstSource(id), table.end(id), file);
}

function operandsBetween(table: InstructionTable, first: Cell, end: Cell, file: number): Cell[] {
  const operands: Cell[] = [];
  for (let operand = first; operand < end; operand = table.next(operand)) {
    if (table.holdsValuesOf(operand, file)) operands.push(operand);
  }
  return operands;
}

/** The source that a result overwrites. The result must be tied. */
export function tiedSourceOf(table: InstructionTable, id: InstructionId, result: Cell): Cell {
  return table.source(id, table.tiedTo(result));
}

/** Whether a source needs registers of its own, which its values may or may not be in already. */
export function isConstrained(table: InstructionTable, source: Cell): boolean {
  return table.isPinned(source) || table.isTied(source);
}

/**
 * Whether a result must be in a given register. Only the program's first instruction has such
 * results: the values that the hardware passes in.
 */
export function fixesResults(table: InstructionTable, id: InstructionId): boolean {
  for (let cell = table.firstResult(id); cell < table.firstSource(id); cell++) {
    if (table.fixed(cell) !== NONE) return true;
  }
  return false;
}

export const noValues: readonly ValueId[] = [];

export function createOperand(
  kind: OperandKind,
  file: number,
  values: readonly ValueId[],
  size: number,
  register: number,
  bits: number,
  modifiers: number,
): Operand {
  return {
    kind,
    file,
    values,
    size,
    register,
    bits,
    modifiers,
    fixed: NONE,
    tiedTo: NONE,
    lateKill: false,
  };
}

export function valueOperand({ values }: MachineProgram, value: ValueId, modifiers = 0): Operand {
  return createOperand(
    'register',
    values.file(value),
    [value],
    values.size(value),
    NONE,
    0,
    modifiers,
  );
}

/** At least one member must be a value rather than padding. */
export function tupleOperand(
  { values }: MachineProgram,
  members: readonly ValueId[],
  modifiers = 0,
): Operand {
  const member = members.find((value) => value !== PADDING) as ValueId;
  const size = values.size(member) * members.length;
  return createOperand('register', values.file(member), members, size, NONE, 0, modifiers);
}

/** A register by number, for code made during or after allocation. */
export function physicalOperand(file: number, register: number, size = 1, modifiers = 0): Operand {
  return createOperand('register', file, noValues, size, register, 0, modifiers);
}

export function slotOperand(file: number, slot: number, size: number): Operand {
  return createOperand('slot', file, noValues, size, slot, 0, 0);
}

export function immediateOperand(bits: number, modifiers = 0): Operand {
  return createOperand('immediate', NONE, noValues, 0, NONE, bits, modifiers);
}

export function constantOperand(buffer: number, byteOffset: number, modifiers = 0): Operand {
  // The buffer may be a constant's bits. One number that V8 holds as a double would make it convert
  // the `file` of every later operand, which takes a fifth of a compile.
  return createOperand('constant', buffer | 0, noValues, 0, NONE, byteOffset, modifiers);
}

export function specialOperand(number: number, modifiers = 0): Operand {
  return createOperand('special', NONE, noValues, 0, NONE, number, modifiers);
}

export function cloneOperand(operand: Operand): Operand {
  const { kind, file, values, size, register, bits, modifiers } = operand;
  const clone = createOperand(kind, file, values, size, register, bits, modifiers);
  clone.fixed = operand.fixed;
  clone.tiedTo = operand.tiedTo;
  clone.lateKill = operand.lateKill;
  return clone;
}
