/** What the families of ALU operations write their rows with. */
import { bitsToFloat, floatToBits, integerToBits } from '../bits';
import type { AluOperation, BaseType, Bits, BitSize, OperandType } from '../operation';

export function operand(base: BaseType, bitSize: BitSize | 0 = 0, components = 0): OperandType {
  return { base, bitSize, components };
}

export const float = operand('float');
export const int = operand('int');
export const uint = operand('uint');
export const float32 = operand('float', 32);
export const int32 = operand('int', 32);
export const uint32 = operand('uint', 32);

export const booleanSizes = [1, 8, 16, 32] as const;

export function repeated(type: OperandType, count: number): OperandType[] {
  return new Array<OperandType>(count).fill(type);
}

export function row(
  name: string,
  help: string,
  inputs: readonly OperandType[],
  output: OperandType,
  evaluate: AluOperation['evaluate'],
): AluOperation {
  return {
    kind: 'alu',
    name,
    number: -1,
    help,
    inputs,
    output,
    commutative: false,
    replicated: false,
    evaluate,
  };
}

/** A copy with changes. It starts as any row does, so that all rows have one hidden class. */
export function variant(operation: AluOperation, changes: Partial<AluOperation>): AluOperation {
  return Object.assign(row('', '', [], float, operation.evaluate), operation, changes);
}

export function commutative(operation: AluOperation): AluOperation {
  return variant(operation, { commutative: true });
}

/** Another spelling of the same operation. */
export function renamed(operation: AluOperation, name: string, help: string): AluOperation {
  return variant(operation, { name, help });
}

/** The result is rounded to the width for it; intermediate results are its own to round. */
export type FloatFunction = (a: number, b: number, c: number, bitSize: BitSize) => number;

export function floatRow(
  name: string,
  arity: number,
  help: string,
  compute: FloatFunction,
): AluOperation {
  return row(name, help, repeated(float, arity), float, (inputs, bitSize) => {
    const a = bitsToFloat(inputs[0], bitSize);
    const b = arity > 1 ? bitsToFloat(inputs[1], bitSize) : 0;
    const c = arity > 2 ? bitsToFloat(inputs[2], bitSize) : 0;
    return floatToBits(compute(a, b, c, bitSize), bitSize);
  });
}

function readInteger(bits: Bits, type: OperandType, bitSize: BitSize): bigint {
  const value = BigInt(bits);
  return type.base === 'int' ? BigInt.asIntN(type.bitSize || bitSize, value) : value;
}

/**
 * An operation on unbounded integers, each read as its type says, whose result wraps to the width.
 * `word` is the same on 32-bit patterns, for the operations that shaders are full of.
 */
export function integerRow(
  name: string,
  help: string,
  inputs: readonly OperandType[],
  output: OperandType,
  compute: (values: bigint[], width: bigint) => bigint,
  word?: (a: number, b: number, c: number) => number,
): AluOperation {
  return row(name, help, inputs, output, (bits, bitSize) => {
    if (word && bitSize === 32) {
      return word(bits[0] as number, bits[1] as number, bits[2] as number) >>> 0;
    }
    const values = inputs.map((type, index) => readInteger(bits[index], type, bitSize));
    return integerToBits(compute(values, BigInt(bitSize)), output.bitSize || bitSize);
  });
}

export function clampInteger(value: bigint, signed: boolean, width: bigint): bigint {
  const lowest = signed ? -(1n << (width - 1n)) : 0n;
  const highest = lowest + (1n << width) - 1n;
  return value < lowest ? lowest : value > highest ? highest : value;
}
