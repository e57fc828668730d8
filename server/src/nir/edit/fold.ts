/** Works out an operation on constants. */
import { readsConstant } from '../queries';
import type { Argument, Builder } from './builder';
import type { AluInstruction, Instruction, Source } from '../shader';
import { operandWidth } from '../../ops/alu';
import { zeroBits } from '../../ops/bits';
import type { AluOperation, Bits } from '../../ops/operation';

/** Every source must be a constant or undefined. */
export function fold(alu: AluInstruction, builder: Builder): Source {
  return builder.constant(evaluate(alu, alu.sources), alu.bitSize);
}

/** The components that an instruction would give with these sources. */
export function evaluate({ operation, components }: AluInstruction, sources: Source[]): Bits[] {
  const values = [evaluateComponent(operation, sources, 0)];
  while (values.length < components) {
    values.push(evaluateComponent(operation, sources, values.length));
  }
  return values;
}

function evaluateComponent(operation: AluOperation, sources: Source[], component: number): Bits {
  const inputs: Bits[] = [];
  for (let position = 0; position < sources.length; position++) {
    const { value, swizzle } = sources[position];
    if (operation.inputs[position].components === 0) inputs.push(bitsAt(value, swizzle[component]));
    else for (const read of swizzle) inputs.push(bitsAt(value, read));
  }
  return operation.evaluate(inputs, operandWidth(operation, sources), component);
}

function bitsAt(value: Instruction, component: number): Bits {
  return value.kind === 'constant' ? value.detail[component] : zeroBits(value.bitSize);
}

/** Emits an operation, or only its result if all its operands are constants. */
export function foldingAlu(
  builder: Builder,
  operation: AluOperation,
  operands: readonly Argument[],
): Source {
  const result = builder.aluOn(operation, operands);
  const alu = result.value as AluInstruction;
  if (!alu.sources.every(readsConstant)) return result;
  builder.emitted.pop();
  return fold(alu, builder);
}
