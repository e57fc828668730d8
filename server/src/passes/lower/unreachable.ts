import { isUnreachable } from '../../nir/control-flow';
import { pruneControlFlow } from '../../nir/edit/prune';
import type { Pass } from '../pass';

/** Empties the blocks that nothing reaches, and removes the ifs and loops after them. */
export const removeUnreachable: Pass = {
  name: 'unreachable',
  run(shader) {
    const owners = shader.functions.filter((owner) => owner.blocks.some(isUnreachable));
    for (const owner of owners) pruneControlFlow(shader, owner);
    return owners.length > 0;
  },
};
