import { ifAfter, isEmptyArm } from '../../nir/control-flow';
import { pruneControlFlow } from '../../nir/edit/prune';
import { constantBits } from '../../nir/queries';
import type { Block, ControlNode, If } from '../../nir/shader';
import type { Pass } from '../pass';

/** Replaces an if by one arm when its condition is constant, and removes an if that does nothing. */
export const simplifyBranches: Pass = {
  name: 'dead-branches',
  switch: { name: 'dead-branches', help: 'Remove constant and empty ifs', onByDefault: true },
  run(shader) {
    const found = shader.entry.blocks.some((block) => {
      const branch = ifAfter(block);
      return branch && chooseArm(branch, block.successors[0].successors[0]);
    });
    if (found) pruneControlFlow(shader, shader.entry, chooseArm);
    return found;
  },
};

/** `following` is looked at only when both arms are empty. */
function chooseArm({ condition, thenArm, elseArm }: If, following: Block): ControlNode[] | null {
  const bits = constantBits(condition);
  if (bits !== undefined) return bits ? thenArm : elseArm;
  const idle =
    isEmptyArm(thenArm) && isEmptyArm(elseArm) && following.instructions[0]?.kind !== 'phi';
  return idle ? thenArm : null;
}
