import { ifAfter } from '../../nir/control-flow';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { isVector } from '../../nir/queries';
import type { Instruction, Shader, Source } from '../../nir/shader';
import type { Pass } from '../pass';

/** Makes sources read through `mov` and `vecN`, wherever all their components come from one value. */
export const propagateCopies: Pass = {
  name: 'copy-prop',
  switch: { name: 'copy-prop', help: 'Read values through mov and vecN', onByDefault: true },
  run(shader) {
    const changed = rewriteInstructions(shader, (instruction) => {
      if (instruction.kind === 'phi') return undefined;
      const shortened = shortenSources(instruction);
      if (instruction.kind === 'alu' && instruction.operation.name === 'mov') {
        return instruction.sources[0];
      }
      const gathered = isVector(instruction) && gather(instruction.sources);
      return gathered || (shortened ? 'changed' : undefined);
    });
    return shortenPhisAndConditions(shader) || changed;
  },
};

function shortenSources({ sources }: Instruction): boolean {
  let changed = false;
  for (let position = 0; position < sources.length; position++) {
    const shorter = readThroughVector(sources[position]);
    if (!shorter) continue;
    sources[position] = shorter;
    changed = true;
  }
  return changed;
}

function shortenPhisAndConditions(shader: Shader): boolean {
  let changed = false;
  for (const block of shader.entry.blocks) {
    for (const instruction of block.instructions) {
      if (instruction.kind !== 'phi') break;
      changed = shortenSources(instruction) || changed;
    }
    const branch = ifAfter(block);
    const shorter = branch && readThroughVector(branch.condition);
    if (!shorter) continue;
    branch.condition = shorter;
    changed = true;
  }
  return changed;
}

function readThroughVector({ value, swizzle }: Source): Source | null {
  if (value.components === 1 || !isVector(value)) return null;
  if (swizzle.length === 1) return value.sources[swizzle[0]];
  return gather(swizzle.map((component) => value.sources[component]));
}

/** One source that reads all the scalars, if they are components of one value. */
function gather(scalars: readonly Source[]): Source | null {
  const { value } = scalars[0];
  if (scalars.some((scalar) => scalar.value !== value)) return null;
  return { value, swizzle: scalars.map((scalar) => scalar.swizzle[0]) };
}
