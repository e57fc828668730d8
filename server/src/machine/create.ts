/** Constructors for the machine IR. Each kind of object is made here alone, so it has one shape. */
import { IntList } from '../base/int-list';
import type { Origin } from '../base/locations';
import { withAdded } from '../base/objects';
import { edgesOf } from './control-flow';
import { InstructionTable } from './instruction-table';
import {
  type BlockId,
  type EdgeKind,
  type MachineBlock,
  type MachineInstruction,
  type MachineOperation,
  type MachineProgram,
  NO_INSTRUCTION,
  NONE,
  type Operand,
  type RegisterFile,
  type UnpackedProgram,
  type ValueId,
} from './program';
import { Values } from './values';

/** `capacity` is a guess at the number of instructions. */
export function createProgram(files: readonly RegisterFile[], capacity = 16): MachineProgram {
  const values = new Values(capacity);
  return {
    files,
    blocks: [],
    values,
    table: new InstructionTable(values, capacity),
    regions: [],
    bindings: new IntList(3 * capacity),
    textures: [],
    definitions: null,
    arrayBytes: 0,
    reservedRegisters: 0,
    detail: null,
  };
}

export function unpackProgram(program: MachineProgram): UnpackedProgram {
  const { table } = program;
  const blocks = program.blocks.map((block) =>
    withInstructions(
      block,
      block.instructions.map((id) => table.unpack(id)),
    ),
  );
  return { ...program, blocks };
}

export function withInstructions<Instruction>(
  { id, phis, logical, linear, loopDepth, origin }: MachineBlock,
  instructions: Instruction[],
): MachineBlock<Instruction> {
  return { id, phis, instructions, logical, linear, loopDepth, origin };
}

/** Adds a block at the end of the layout. */
export function addBlock(program: MachineProgram, loopDepth: number, origin: Origin): MachineBlock {
  const logical = { predecessors: [], successors: [] };
  const hasLinearFile = program.files.some((file) => file.edges === 'linear');
  const linear = hasLinearFile ? { predecessors: [], successors: [] } : logical;
  const id = program.blocks.length as BlockId;
  const block = { id, phis: [], instructions: [], logical, linear, loopDepth, origin };
  program.blocks.push(block);
  return block;
}

export function addEdge(from: MachineBlock, to: MachineBlock, kind: EdgeKind = 'logical'): void {
  const leaving = edgesOf(from, kind);
  const entering = edgesOf(to, kind);
  leaving.successors = withAdded(leaving.successors, to.id);
  entering.predecessors = withAdded(entering.predecessors, from.id);
}

export function createInstruction(
  operation: MachineOperation,
  results: Operand[],
  sources: Operand[],
  origin: Origin,
  flags = 0,
  detail: unknown = null,
): MachineInstruction {
  return { id: NO_INSTRUCTION, operation, results, sources, flags, detail, target: NONE, origin };
}

/** Records that a machine value holds a component of a NIR value, so that the editor can show where. */
export function bindValue(
  { bindings }: MachineProgram,
  nirValue: number,
  component: number,
  value: ValueId,
): void {
  bindings.push(nirValue);
  bindings.push(component);
  bindings.push(value);
}
