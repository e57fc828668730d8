/** Constructors for the machine IR. Each kind of object is made here alone, so it has one shape. */
import type { Origin } from '../base/locations';
import {
  type BlockId,
  type EdgeKind,
  type MachineBlock,
  type MachineInstruction,
  type MachineOperation,
  type MachineProgram,
  NONE,
  type Operand,
  type OperandKind,
  PADDING,
  type RegisterFile,
  type ValueId,
} from './program';

const noValues: readonly ValueId[] = [];

export function createProgram(files: readonly RegisterFile[]): MachineProgram {
  return { files, blocks: [], values: [], bindings: [], textures: [], arrayBytes: 0, detail: null };
}

export function addValue(
  program: MachineProgram,
  file: number,
  size: number,
  origin: Origin,
): ValueId {
  return (program.values.push({ file, size, origin, limit: null, replacement: null }) -
    1) as ValueId;
}

/** Adds a block at the end of the layout. */
export function addBlock(program: MachineProgram, loopDepth: number, origin: Origin): MachineBlock {
  const logical = { predecessors: [], successors: [] };
  const hasLinearFile = program.files.some((file) => file.edges === 'linear');
  const linear = hasLinearFile ? { predecessors: [], successors: [] } : logical;
  const id = program.blocks.length as BlockId;
  const block = {
    id,
    phis: [],
    instructions: [],
    logical,
    linear,
    loopDepth,
    origin,
    detail: null,
  };
  program.blocks.push(block);
  return block;
}

export function addEdge(from: MachineBlock, to: MachineBlock, kind: EdgeKind = 'logical'): void {
  from[kind].successors.push(to.id);
  to[kind].predecessors.push(from.id);
}

export function createInstruction(
  operation: MachineOperation,
  results: Operand[],
  sources: Operand[],
  origin: Origin,
  flags = 0,
  detail: unknown = null,
): MachineInstruction {
  return { operation, results, sources, flags, detail, target: NONE, origin };
}

function createOperand(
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

export function valueOperand(program: MachineProgram, value: ValueId, modifiers = 0): Operand {
  const { file, size } = program.values[value];
  return createOperand('register', file, [value], size, NONE, 0, modifiers);
}

/** At least one member must be a value rather than padding. */
export function tupleOperand(
  program: MachineProgram,
  members: readonly ValueId[],
  modifiers = 0,
): Operand {
  const { file, size } = program.values[members.find((member) => member !== PADDING) as ValueId];
  return createOperand('register', file, members, size * members.length, NONE, 0, modifiers);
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
  return createOperand('constant', buffer, noValues, 0, NONE, byteOffset, modifiers);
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

/** Records that a machine value holds a component of a NIR value, so that the editor can show where. */
export function bindValue(
  program: MachineProgram,
  nirValue: number,
  component: number,
  value: ValueId,
): void {
  program.bindings.push(nirValue, component, value);
}
