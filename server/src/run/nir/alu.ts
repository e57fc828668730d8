/** Runs ALU instructions and derivatives. */
import type { AluInstruction, Instruction } from '../../nir/shader';
import { derivativeIntrinsics, operandWidth } from '../../ops/alu';
import { bitsToFloat, floatToBits } from '../../ops/bits';
import type { Bits } from '../../ops/operation';
import type { Invocation } from './invocation';

export function runAlu(alu: AluInstruction, lanes: readonly Invocation[]): void {
  const { operation, sources } = alu;
  const derivative = derivativeIntrinsics.get(operation);
  if (derivative) return runDerivative(alu, derivative, lanes);
  const width = operandWidth(operation, sources);
  const inputs: Bits[] = [];
  for (const invocation of lanes) {
    for (let component = 0; component < alu.components; component++) {
      let count = 0;
      for (let position = 0; position < sources.length; position++) {
        const size = operation.inputs[position].components;
        if (size === 0) inputs[count++] = invocation.read(sources[position], component);
        for (let each = 0; each < size; each++) {
          inputs[count++] = invocation.read(sources[position], each);
        }
      }
      invocation.write(alu, component, operation.evaluate(inputs, width, component));
    }
  }
}

/** Every derivative is a fine one, which NIR allows for the coarse ones too. */
export function runDerivative(
  result: Instruction,
  name: string,
  lanes: readonly Invocation[],
): void {
  const { bitSize, sources } = result;
  const bit = name.startsWith('ddx') ? 1 : 2;
  for (const invocation of lanes) {
    const partner = lanes.find(({ lane }) => lane === (invocation.lane ^ bit)) ?? invocation;
    const [even, odd] = invocation.lane & bit ? [partner, invocation] : [invocation, partner];
    const valueIn = (holder: Invocation, component: number): number =>
      bitsToFloat(holder.read(sources[0], component), bitSize);
    invocation.define(result, (component) =>
      floatToBits(valueIn(odd, component) - valueIn(even, component), bitSize),
    );
  }
}
