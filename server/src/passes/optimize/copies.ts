import { ifAfter } from '../../nir/control-flow';
import { identitySwizzle } from '../../nir/create';
import type { Outcome } from '../../nir/edit/rewrite';
import { isVector } from '../../nir/queries';
import type { Instruction, Shader, Source } from '../../nir/shader';
import { localPass } from '../walk';

/** Makes sources read through `mov` and `vecN`, wherever all their components come from one value. */
export const propagateCopies = localPass({
  name: 'copy-prop',
  switch: { name: 'copy-prop', help: 'Read values through mov and vecN', onByDefault: true },
  visitorFor: (shader) => ({
    rewrite: propagateInto,
    finish: () => shortenPhisAndConditions(shader),
  }),
});

function propagateInto(instruction: Instruction): Outcome {
  if (instruction.kind === 'phi') return undefined;
  const shortened = shortenSources(instruction);
  if (instruction.kind === 'alu' && instruction.operation.name === 'mov') {
    return instruction.sources[0];
  }
  const gathered =
    isVector(instruction) && gather(instruction, identitySwizzle(instruction.components));
  return gathered || (shortened ? 'changed' : undefined);
}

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
  return swizzle.length === 1 ? value.sources[swizzle[0]] : gather(value, swizzle);
}

/** One source for these components of a vecN, if they all come from one value. */
function gather({ sources }: Instruction, components: readonly number[]): Source | null {
  const { value } = sources[components[0]];
  const swizzle: number[] = [];
  for (const component of components) {
    if (sources[component].value !== value) return null;
    swizzle.push(sources[component].swizzle[0]);
  }
  return { value, swizzle };
}
