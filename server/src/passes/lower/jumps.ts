/** Removes `continue`, continue constructs, `return` and `halt`. */
import { jumpOf, lastBlock } from '../../nir/control-flow';
import { lowerExits, joinLists } from '../../nir/edit/exits';
import { type DeclareTemporary, reshape } from '../../nir/edit/reshape';
import type { ControlNode, JumpKind, NirFunction, Shader } from '../../nir/shader';
import type { Pass } from '../pass';

export const lowerJumps: Pass = {
  name: 'lower-jumps',
  run: (shader) => removeJumps(shader, shader.entry, ['return', 'halt']),
};

/** Removes `continue` and the given ways of leaving a pruned function. */
export function removeJumps(
  shader: Shader,
  owner: NirFunction,
  exits: readonly JumpKind[],
): boolean {
  const found = owner.blocks.some((block) => {
    const jump = jumpOf(block);
    if (jump && (jump === 'continue' || exits.includes(jump))) return true;
    return block.loop !== null && block.loop.continueArm.length > 0;
  });
  if (!found) return false;
  reshape(shader, owner, (declare) => {
    removeContinues(shader, owner.body, declare);
    owner.body = lowerExits(shader, owner.body, ({ detail }) => exits.includes(detail), declare);
  });
  return true;
}

function removeContinues(shader: Shader, nodes: ControlNode[], declare: DeclareTemporary): void {
  for (const node of nodes) {
    if (node.kind === 'if') {
      removeContinues(shader, node.thenArm, declare);
      removeContinues(shader, node.elseArm, declare);
    } else if (node.kind === 'loop') {
      const [body, continueArm] = [node.body, node.continueArm].map((part) => {
        removeContinues(shader, part, declare);
        return lowerExits(
          shader,
          part,
          ({ detail }) => detail === 'continue',
          declare,
          'skip-loops',
        );
      });
      node.body = jumpOf(lastBlock(body)) ? body : joinLists(body, continueArm);
      node.continueArm = [];
    }
  }
}
