import type { Builder } from '../../nir/edit/builder';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { isVector } from '../../nir/queries';
import type { AluInstruction, Source } from '../../nir/shader';
import { operandWidth } from '../../ops/alu';
import { zeroBits } from '../../ops/bits';
import type { Bits } from '../../ops/operation';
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

/** Every source must be a constant or undefined. */
export function fold(alu: AluInstruction, builder: Builder): Source {
  const components = Array.from({ length: alu.components }, (_, component) =>
    evaluateComponent(alu, component),
  );
  return builder.constant(components, alu.bitSize);
}

function evaluateComponent({ operation, sources }: AluInstruction, component: number): Bits {
  const inputs = sources.flatMap(({ value, swizzle }, position) => {
    const read = operation.inputs[position].components > 0 ? swizzle : [swizzle[component]];
    const zero = zeroBits(value.bitSize);
    return read.map((each) => (value.kind === 'constant' ? value.detail[each] : zero));
  });
  return operation.evaluate(inputs, operandWidth(operation, sources), component);
}
