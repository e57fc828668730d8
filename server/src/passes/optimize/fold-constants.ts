import { fold } from '../../nir/edit/fold';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { isIntrinsic, isVector } from '../../nir/queries';
import type { Source } from '../../nir/shader';
import type { Pass } from '../pass';
import { readConstantData } from './arrays/constant-arrays';

export const foldConstants: Pass = {
  name: 'const-fold',
  switch: { name: 'const-fold', help: 'Evaluate operations on constants', onByDefault: true },
  run(shader, { capabilities }) {
    const { constantData } = shader.info;
    return rewriteInstructions(shader, (instruction, builder) => {
      if (constantData && isIntrinsic(instruction, 'load_constant')) {
        const values = readConstantData(instruction, constantData);
        return values ? builder.constant(values, instruction.bitSize) : undefined;
      }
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
