/**
 * Merges equal instructions where the earlier dominates the later. Constants and direct
 * constant-buffer loads count as equal everywhere but are merged only within a block: making one
 * again costs at most an instruction, and keeping it costs a register.
 */

import { wholeOf } from '../../nir/create';
import { computeDominance, type Dominance } from '../../nir/dominance';
import type { Rewriter } from '../../nir/edit/rewrite';
import { dependsOnRunningLanes } from '../../nir/guarded-operands';
import { isOperandLike, isReorderable } from '../../nir/queries';
import type { Instruction, Source } from '../../nir/shader';
import { localPass } from '../walk';
import { ValueTable } from './value-table';

export const mergeCommonSubexpressions = localPass({
  name: 'cse',
  switch: { name: 'cse', help: 'Compute equal values once', onByDefault: true },
  visitorFor(shader) {
    let dominance: Dominance | undefined;
    const table = new ValueTable(shader);
    const rewrite: Rewriter = (instruction) => {
      if (!isReorderable(instruction)) return undefined;
      const set = table.setOf(instruction);
      const earlier = table.latest[set];
      if (earlier === instruction) return undefined;
      if (earlier.block === instruction.block) return merge(instruction, earlier);
      dominance ??= computeDominance(shader.entry);
      if (isOperandLike(instruction)) table.equate(instruction, earlier);
      else if (dominance.dominates(earlier.block!, instruction.block!)) {
        if (!dependsOnRunningLanes(earlier)) return merge(instruction, earlier);
      }
      table.latest[set] = instruction;
      return undefined;
    };
    return { rewrite };
  },
});

function merge(later: Instruction, earlier: Instruction): Source {
  earlier.exact ||= later.exact;
  return wholeOf(earlier);
}
