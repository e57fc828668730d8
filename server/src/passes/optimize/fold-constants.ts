import { fold } from '../../nir/edit/fold';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { isVector } from '../../nir/queries';
import type { Source } from '../../nir/shader';
import type { Pass } from '../pass';

export const foldConstants: Pass = {
  name: 'const-fold',
  switch: { name: 'const-fold', help: 'Evaluate operations on constants', onByDefault: true },
  run(shader, { capabilities }) {
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'alu' || !instruction.sources.every(isKnown)) return undefined;
      // A scalar target reads through a vecN, so a vector constant would only hide the scalars.
      if (!capabilities.vectors && isVector(instruction)) return undefined;
      return fold(instruction, builder);
    });
  },
};

function isKnown({ value }: Source): boolean {
  return value.kind === 'constant' || value.kind === 'undefined';
}
