/** The table of ALU operations. In a row's help, a, b, c and d are its sources. */
import { bitFieldOperations } from './alu/bit-fields';
import { comparisonOperations } from './alu/comparisons';
import { conversionOperations } from './alu/conversions';
import { derivativeNames, floatOperations } from './alu/floats';
import { integerOperations } from './alu/integers';
import { packingOperations } from './alu/packing';
import { vectorOperations } from './alu/vectors';
import {
  type AluOperation,
  type Bits,
  type BitSize,
  maxComponents,
  numbered,
  requiredRow,
  tableOf,
} from './operation';

export const aluOperations: ReadonlyMap<string, AluOperation> = tableOf(
  numbered([
    ...vectorOperations,
    ...floatOperations,
    ...integerOperations,
    ...bitFieldOperations,
    ...comparisonOperations,
    ...conversionOperations,
    ...packingOperations,
  ]),
);

export function aluOperation(name: string): AluOperation {
  return requiredRow(aluOperations, name);
}

const vectorNames = Array.from({ length: maxComponents + 1 }, (_, size) => `vec${size}`);

/** Of the operation that gathers this many scalars, whether or not NIR has it. */
export function vectorName(size: number): string {
  return vectorNames[size] ?? `vec${size}`;
}

/** `fddx` and its kin, which read other components, with the intrinsic that each has become. */
export const derivativeIntrinsics: ReadonlyMap<AluOperation, string> = new Map(
  derivativeNames.map((name) => [aluOperation(`f${name}`), name]),
);

/**
 * The `bitSize` that `evaluate` and `Capabilities.selects` take: that of the first unsized source,
 * or with none, of the first source.
 */
export function operandWidth(
  operation: AluOperation,
  sources: readonly { readonly value: { readonly bitSize: BitSize } }[],
): BitSize {
  const { inputs } = operation;
  for (let index = 0; index < inputs.length; index++) {
    if (inputs[index].bitSize === 0) return sources[index].value.bitSize;
  }
  return sources[0].value.bitSize;
}

export type Compute = (...inputs: Bits[]) => Bits;

/** An operation as a function. Machine instructions compute with these, so they give NIR's bits. */
export function nirFunction(name: string, bitSize: BitSize = 32, component = 0): Compute {
  const { evaluate } = aluOperation(name);
  return (...inputs) => evaluate(inputs, bitSize, component);
}
