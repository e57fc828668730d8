import { wholeOf } from '../../../nir/create';
import type { Instruction, Source } from '../../../nir/shader';
import { aluOperations } from '../../../ops/alu';
import { intrinsicOperations } from '../../../ops/intrinsics';
import type { AluOperation, BitSize } from '../../../ops/operation';
import type { AluStatement } from '../statement';
import type { BuildContext } from './context';
import type { Destination } from './definitions';
import { anyWord, type LiteralType } from './literals';
import { applyUnary, bitSizeOf, readSource } from './sources';
import { buildUnknown } from './unknown';

/** These only move bits, so a literal in them may be of any type. */
const untyped = /^(?:mov|fmov|vec\d+|b\d*csel)$/;

export function buildAlu(
  context: BuildContext,
  statement: AluStatement,
  destination: Destination,
): Instruction {
  const { operands, opcode } = statement;
  const operation = operationOf(context, statement, destination);
  if (!operation) {
    if (intrinsicOperations.has(opcode.text)) {
      context.error(opcode, `${opcode.text} is an intrinsic, written '@${opcode.text} (...)'`);
    }
    return buildUnknown(context, statement, destination);
  }
  const { output } = operation;
  const partOfFixedResult = destination.register && output.components > destination.components;
  const components = partOfFixedResult ? output.components : destination.components;
  const sources = new Array<Source>(operands.length);
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index];
    const typed = operand.kind === 'literal' || operand.modifiers !== null;
    const type = typed ? operandType(context, statement, operation, index, destination) : anyWord;
    sources[index] = readSource(context, operand, type);
  }
  const promise = statement.noUnsignedWrap ? 'nuw' : null;
  const result = context.emit('alu', operation, promise, sources, {
    components,
    bitSize: destination.bitSize,
  });
  result.exact = statement.exact;

  return statement.saturate ? applyUnary(context, 'fsat', wholeOf(result)) : result;
}

function operationOf(
  context: BuildContext,
  statement: AluStatement,
  destination: Destination,
): AluOperation | undefined {
  const { opcode, operands, definition } = statement;
  const operation = aluOperations.get(opcode.text);
  if (!operation || definition?.text.startsWith('%')) return operation;
  // Before Mesa 19, every boolean was 32 bits wide, and no name said so.
  if (operation.output.bitSize === 1 && destination.bitSize === 32) {
    return (
      aluOperations.get(`${operation.name}32`) ??
      aluOperations.get(operation.name.replace(/^b/, 'b32')) ??
      operation
    );
  }
  if (operation.name === 'bcsel' && bitSizeOf(context, operands[0]) === 32) {
    return aluOperations.get('b32csel');
  }
  return operation;
}

function operandType(
  context: BuildContext,
  statement: AluStatement,
  operation: AluOperation,
  index: number,
  destination: Destination,
): LiteralType {
  const input = operation.inputs.at(index);
  if (!input) return anyWord;
  const { text } = statement.opcode;
  return {
    base: input.base !== 'bool' && untyped.test(text) ? null : input.base,
    bitSize:
      input.bitSize ||
      unsizedWidth(context, statement, operation, destination) ||
      (input.base === 'bool' ? 1 : 32),
    components: input.components || destination.components,
  };
}

function unsizedWidth(
  context: BuildContext,
  { operands }: AluStatement,
  { inputs, output }: AluOperation,
  destination: Destination,
): BitSize | null {
  if (output.bitSize === 0) return destination.bitSize;
  for (let index = 0; index < Math.min(inputs.length, operands.length); index++) {
    const width = inputs[index].bitSize === 0 ? bitSizeOf(context, operands[index]) : null;
    if (width) return width;
  }
  return null;
}
