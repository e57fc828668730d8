/** Works out an operation on constants. */
import type { Builder } from './builder';
import type { AluInstruction, Source } from '../shader';
import { operandWidth } from '../../ops/alu';
import { zeroBits } from '../../ops/bits';
import { Bits } from '../../ops/operation';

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
