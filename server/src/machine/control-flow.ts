/** Questions about blocks and their edges that several passes ask. */
import type { BlockId, EdgeKind, MachineBlock, MachinePhi, MachineProgram } from './program';

/** Whether edges of this kind lead to a block, so that it can hold values of a file that follows them. */
export function isReached(block: MachineBlock, edges: EdgeKind): boolean {
  return block.id === 0 || block[edges].predecessors.length > 0;
}

/** The position of its terminator, or its end without one: where the code for its edge goes. */
export function endOfBody({ instructions }: Pick<MachineBlock, 'instructions'>): number {
  return instructions.length - (instructions.at(-1)?.operation.effect === 'terminator' ? 1 : 0);
}

/** The block that each of a phi's sources comes from. */
export function phiPredecessors(
  { files, values }: MachineProgram,
  block: MachineBlock,
  { result }: MachinePhi,
): readonly BlockId[] {
  return block[files[values[result].file].edges].predecessors;
}

/**
 * By block: which source the phis of its successors take from it. One number is enough, because a
 * block with two successors is the only predecessor of each.
 */
export function phiSourceIndices({ blocks }: MachineProgram, edges: EdgeKind): Int32Array {
  const indices = new Int32Array(blocks.length);
  for (const block of blocks) {
    block[edges].predecessors.forEach((predecessor, index) => (indices[predecessor] = index));
  }
  return indices;
}
