import { componentOfSource } from '../../nir/create';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { type Pass, widestVector } from '../pass';

/** Splits component-by-component ALU. `lowerAlu` takes the operations with fixed shapes, such as `fdot3`. */
export const scalarize: Pass = {
  name: 'scalarize',
  run(shader, { capabilities }) {
    const widest = widestVector(capabilities);
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.components <= widest || instruction.kind !== 'alu') return undefined;
      const { operation, sources, components, bitSize } = instruction;
      if (operation.output.components > 0 || operation.name === 'mov') return undefined;
      if (operation.inputs.some((input) => input.components > 0)) return undefined;
      const scalars = Array.from({ length: components }, (_, component) => {
        const operands = sources.map((source) => componentOfSource(source, component));
        return builder.sizedAlu(operation, operands, 1, bitSize);
      });
      return builder.vector(scalars);
    });
  },
};
