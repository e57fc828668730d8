/** The hardware's sine and cosine take turns rather than radians. */
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import type { Pass } from '../../../passes/pass';

export const anglesInTurns: Pass = {
  name: 'angles-in-turns',
  run: (shader) =>
    rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'alu') return undefined;
      const { name } = instruction.operation;
      if (name !== 'fsin' && name !== 'fcos') return undefined;
      const turns = builder.alu('fmul', instruction.sources[0], builder.float32(1 / (2 * Math.PI)));
      return builder.alu(`${name}_amd`, turns);
    }),
};
