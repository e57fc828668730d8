/** Works out an operation on constants. */
import type { Argument, Builder } from './builder';
import type { AluInstruction, Source } from '../shader';
import { operandWidth } from '../../ops/alu';
import { zeroBits } from '../../ops/bits';
import type { AluOperation, Bits } from '../../ops/operation';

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

/** Emits an operation, or only its result if all its operands are constants. */
export function foldingAlu(
  builder: Builder,
  operation: AluOperation,
  operands: readonly Argument[],
): Source {
  const result = builder.alu(operation, ...operands);
  const alu = result.value as AluInstruction;
  if (alu.sources.some(({ value }) => value.kind !== 'constant')) return result;
  builder.emitted.pop();
  return fold(alu, builder);
}
