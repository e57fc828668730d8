import { rewriteInstructions } from '../../nir/rewrite';
import type { AluInstruction, Source } from '../../nir/shader';
import { operandWidth } from '../../ops/alu';
import { zeroBits } from '../../ops/bits';
import type { Bits } from '../../ops/operation';
import type { Pass } from '../pass';
import { isVector } from '../queries';

export const foldConstants: Pass = {
  name: 'const-fold',
  switch: { name: 'const-fold', help: 'Evaluate operations on constants', onByDefault: true },
  run(shader, { capabilities }) {
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'alu' || !instruction.sources.every(isKnown)) return undefined;
      // A scalar target reads through a vecN, so a vector constant would only hide the scalars.
      if (!capabilities.vectors && isVector(instruction)) return undefined;
      const lanes = Array.from({ length: instruction.lanes }, (_, lane) =>
        evaluateLane(instruction, lane),
      );
      return builder.constant(lanes, instruction.bitSize);
    });
  },
};

function isKnown({ value }: Source): boolean {
  return value.kind === 'constant' || value.kind === 'undefined';
}

function evaluateLane({ operation, sources }: AluInstruction, lane: number): Bits {
  const inputs = sources.flatMap(({ value, swizzle }, position) => {
    const read = operation.inputs[position].lanes > 0 ? swizzle : [swizzle[lane]];
    const zero = zeroBits(value.bitSize);
    return read.map((each) => (value.kind === 'constant' ? value.detail[each] : zero));
  });
  return operation.evaluate(inputs, operandWidth(operation, sources), lane);
}
