import { componentOfSource } from '../../nir/create';
import { componentsOfSource } from '../../nir/edit/builder';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import type { Source } from '../../nir/shader';
import { type Pass, widestVector } from '../pass';

/** Splits component-by-component ALU. `lowerAlu` takes the operations with fixed shapes, such as `fdot3`. */
export const scalarize: Pass = {
  name: 'scalarize',
  run(shader, { capabilities }) {
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.components <= 1 || instruction.kind !== 'alu') return undefined;
      const widest = widestVector(capabilities, instruction);
      const { operation, sources, components, bitSize } = instruction;
      if (components <= widest) return undefined;
      if (operation.output.components > 0 || operation.name === 'mov') return undefined;
      if (operation.inputs.some((input) => input.components > 0)) return undefined;
      const step = widest === 2 ? 2 : 1;
      const scalars: Source[] = [];
      for (let first = 0; first < components; first += step) {
        const count = Math.min(step, components - first);
        const operands = sources.map((source) =>
          count === 1 ? componentOfSource(source, first) : componentsOfSource(source, first, count),
        );
        const part = builder.sizedAlu(operation, operands, count, bitSize);
        for (let at = 0; at < count; at++) scalars.push(componentOfSource(part, at));
      }
      return builder.vector(scalars);
    });
  },
};
