/** Questions about blocks and their edges that several passes ask. */
import type { InstructionTable } from './instruction-table';
import type {
  BlockId,
  BlockRegion,
  EdgeKind,
  Edges,
  InstructionId,
  MachineBlock,
  MachinePhi,
  MachineProgram,
  Region,
} from './program';

/** Whether edges of this kind lead to a block, so that it can hold values of a file that follows them. */
export function isReached(block: MachineBlock<unknown>, edges: EdgeKind): boolean {
  return block.id === 0 || block[edges].predecessors.length > 0;
}

export function edgesOf({ logical, linear }: MachineBlock, kind: EdgeKind): Edges {
  return kind === 'logical' ? logical : linear;
}

/** By block. */
export function edgesOfKind({ blocks }: MachineProgram, kind: EdgeKind): Edges[] {
  return blocks.map((block) => edgesOf(block, kind));
}

/** The position of its terminator, or its end without one: where the code for its edge goes. */
export function endOfBody(table: InstructionTable, instructions: readonly InstructionId[]): number {
  const last = instructions.at(-1);
  return (
    instructions.length -
    (last !== undefined && table.operation(last).effect === 'terminator' ? 1 : 0)
  );
}

/** The block that each of a phi's sources comes from. */
export function phiPredecessors(
  { files, values }: MachineProgram<unknown>,
  block: MachineBlock<unknown>,
  { result }: MachinePhi,
): readonly BlockId[] {
  return block[files[values.file(result)].edges].predecessors;
}

/**
 * By block: which source the phis of its successors take from it. One number is enough, because a
 * block with two successors is the only predecessor of each.
 */
export function phiSourceIndices(program: MachineProgram, kind: EdgeKind): Int32Array {
  const indices = new Int32Array(program.blocks.length);
  for (const block of program.blocks) {
    const { predecessors } = edgesOf(block, kind);
    for (let index = 0; index < predecessors.length; index++) indices[predecessors[index]] = index;
  }
  return indices;
}

export function firstRegion(regions: readonly Region[]): BlockRegion {
  return regions[0] as BlockRegion;
}

export function lastRegion(regions: readonly Region[]): BlockRegion {
  return regions[regions.length - 1] as BlockRegion;
}
