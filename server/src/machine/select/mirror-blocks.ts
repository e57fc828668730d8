import { jumpOf } from '../../nir/control-flow';
import type { ControlNode, NirFunction } from '../../nir/shader';
import { addBlock, addEdge } from '../create';
import type { MachineBlock, MachineProgram, Region } from '../program';

/**
 * Gives each reachable NIR block a machine block with the same edges, and the program its regions,
 * for targets whose lanes branch by themselves. The result is by NIR block index. Predecessors are in
 * layout order.
 */
export function mirrorBlocks(program: MachineProgram, owner: NirFunction): (MachineBlock | null)[] {
  const mirrors: (MachineBlock | null)[] = [];
  for (const block of owner.blocks) {
    // A back edge alone makes nothing reachable, so one pass in layout order is enough.
    const reachable = block.index === 0 || block.predecessors.some(({ index }) => mirrors[index]);
    mirrors.push(reachable ? addBlock(program, block.loopDepth, block.origin) : null);
  }
  for (const block of owner.blocks) {
    const from = mirrors[block.index];
    if (!from) continue;
    for (const successor of block.successors) {
      addEdge(from, mirrors[successor.index] as MachineBlock);
    }
  }
  program.regions = regionsOf(owner.body, mirrors);
  return mirrors;
}

function regionsOf(
  nodes: readonly ControlNode[],
  mirrors: readonly (MachineBlock | null)[],
): Region[] {
  return nodes.map((node): Region => {
    const { kind, origin } = node;
    if (kind === 'loop') return { kind, body: regionsOf(node.body, mirrors), origin };
    if (kind === 'if') {
      return {
        kind,
        thenArm: regionsOf(node.thenArm, mirrors),
        elseArm: regionsOf(node.elseArm, mirrors),
        origin,
      };
    }
    const breakOrigin = jumpOf(node) === null ? null : node.instructions.at(-1)!.origin;
    return { kind, id: mirrors[node.index]?.id ?? null, breakOrigin, origin };
  });
}
