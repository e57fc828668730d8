import type { NirFunction } from '../nir/shader';
import { addBlock, addEdge } from './create';
import type { MachineBlock, MachineProgram } from './program';

/**
 * Gives each reachable NIR block a machine block with the same edges, for targets whose lanes
 * branch by themselves. The result is by NIR block index. Predecessors are in layout order, and
 * each block's `detail` is its NIR block.
 */
export function mirrorBlocks(program: MachineProgram, owner: NirFunction): (MachineBlock | null)[] {
  const mirrors: (MachineBlock | null)[] = [];
  for (const block of owner.blocks) {
    // A back edge alone makes nothing reachable, so one pass in layout order is enough.
    const reachable = block.index === 0 || block.predecessors.some(({ index }) => mirrors[index]);
    const mirror = reachable ? addBlock(program, block.loopDepth, block.origin) : null;
    if (mirror) mirror.detail = block;
    mirrors.push(mirror);
  }
  for (const block of owner.blocks) {
    const from = mirrors[block.index];
    if (!from) continue;
    for (const successor of block.successors) {
      addEdge(from, mirrors[successor.index] as MachineBlock);
    }
  }
  return mirrors;
}
