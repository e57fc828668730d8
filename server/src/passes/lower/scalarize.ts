import { laneOfSource } from '../../nir/create';
import { rewriteInstructions } from '../../nir/rewrite';
import { type Pass, widestVector } from '../pass';

/** Splits lane-by-lane ALU. `lowerAlu` takes the operations with fixed shapes, such as `fdot3`. */
export const scalarize: Pass = {
  name: 'scalarize',
  run(shader, { capabilities }) {
    const widest = widestVector(capabilities);
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.lanes <= widest || instruction.kind !== 'alu') return undefined;
      const { operation, sources, lanes, bitSize } = instruction;
      if (operation.output.lanes > 0 || operation.name === 'mov') return undefined;
      if (operation.inputs.some((input) => input.lanes > 0)) return undefined;
      const scalars = Array.from({ length: lanes }, (_, lane) => {
        const operands = sources.map((source) => laneOfSource(source, lane));
        return builder.sizedAlu(operation, operands, 1, bitSize);
      });
      return builder.vector(scalars);
    });
  },
};
