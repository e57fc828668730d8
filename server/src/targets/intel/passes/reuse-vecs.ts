/**
 * Makes later readers of a vecN's source read the vecN instead, as Mesa's
 * `nir_move_vec_src_uses_to_dest` does. The vecN is then often the source's only use, so it folds.
 */
import { lastBlock } from '../../../nir/control-flow';
import { countUses, someInstruction } from '../../../nir/queries';
import type { Block, Instruction, Source } from '../../../nir/shader';
import type { Pass } from '../../../passes/pass';
import { canWriteAnyComponents, isRegisterVec, storeOf } from './vec-shapes';

interface Holder {
  readonly vec: Instruction;
  /** The vecN dominates every block from its own to this one. */
  readonly untilBlock: number;
}

export const reuseVecs: Pass = {
  name: 'vec-reuse',
  switch: {
    name: 'vec-reuse',
    help: "Let later readers of a vecN's source read the vecN, so that more sources fold (hsw)",
    onByDefault: true,
  },
  run(shader) {
    if (!someInstruction(shader, isRegisterVec)) return false;
    const uses = countUses(shader);
    const holders = new Array<Holder | undefined>(shader.valueCount);
    let changed = false;
    for (const block of shader.entry.blocks) {
      const holderOf = ({ value }: Source): Instruction | null => {
        const holder = holders[value.id];
        return holder && holder.untilBlock >= block.index ? holder.vec : null;
      };
      block.instructions.forEach((instruction, position) => {
        if (instruction.kind !== 'alu') return;
        const { sources } = instruction;
        for (let at = 0; at < sources.length; at++) {
          const vec = holderOf(sources[at]);
          const moved = vec && sameComponentsOf(vec, sources[at]);
          if (moved) [sources[at], changed] = [moved, true];
        }
        if (!isRegisterVec(instruction) || storeOf(block.instructions, position, uses)) return;
        for (const source of sources) {
          if (holderOf(source) || !canWriteAnyComponents(source.value)) continue;
          holders[source.value.id] = { vec: instruction, untilBlock: endOfList(block) };
        }
      });
    }
    return changed;
  },
};

/** The components of `vec` that hold what `source` reads; null if it lacks one. */
function sameComponentsOf(vec: Instruction, source: Source): Source | null {
  const swizzle = source.swizzle.map((component) =>
    vec.sources.findIndex(
      (member) => member.value === source.value && member.swizzle[0] === component,
    ),
  );
  return swizzle.includes(-1) ? null : { value: vec, swizzle };
}

function endOfList({ parent, index }: Block): number {
  if (!parent) return Infinity;
  if (parent.kind === 'loop') return lastBlock(parent.body).index;
  const endOfThen = lastBlock(parent.thenArm).index;
  return index <= endOfThen ? endOfThen : lastBlock(parent.elseArm).index;
}
