/** Builds the instructions of one statement. */
import { closestAmongFew } from '../../../base/wording';
import type { Instruction, JumpKind } from '../../../nir/shader';
import { quote } from '../line/scanner';
import type { CallStatement, DerefStatement, InstructionStatement } from '../statement';
import { buildAlu } from './alu';
import type { BuildContext } from './context';
import { define, type Destination, destinationOf, noDestination } from './definitions';
import { buildIntrinsic } from './intrinsics';
import { anyWord, integerWord, literalBits } from './literals';
import { buildLookup } from './lookups';
import { readSource } from './sources';
import { learnMember } from './type-names';
import { buildUnknown, reportUnknown } from './unknown';
import { variableOf } from './variables';

/** A phi is left without sources, since they may be defined further down. */
export function buildInstruction(
  context: BuildContext,
  statement: InstructionStatement,
): Instruction | null {
  const { definition } = statement;
  if (statement.fault) {
    context.mute();
    if (statement.form === 'jump') context.outer.doubtfulFlow = true;
    if (definition?.kind !== 'value') return null;
    // A placeholder among phis would put those after it out of place.
    if (context.block.instructions.every(({ kind }) => kind === 'phi')) {
      context.outer.doubtfulFlow = true;
    }
    define(
      context,
      definition,
      definition,
      context.placeholder(definition.components, definition.bitSize),
    );
    return null;
  }
  const destination = destinationOf(context, definition);
  if (!destination) return null;
  const instruction = buildOperation(context, statement, destination);
  if (definition) define(context, definition, destination, instruction);
  return instruction;
}

function buildOperation(
  context: BuildContext,
  statement: InstructionStatement,
  destination: Destination,
): Instruction {
  const { components, bitSize } = destination;
  const { form, unmodelled } = statement;
  // These three give the shader its structure, so they keep the meaning that we know.
  const isStructural = form === 'phi' || form === 'jump' || form === 'deref';
  if (unmodelled && !isStructural) return buildUnknown(context, statement, destination, unmodelled);
  if (unmodelled) reportUnknown(context, statement, unmodelled);
  switch (statement.form) {
    case 'alu':
      return buildAlu(context, statement, destination);
    case 'intrinsic':
      return buildIntrinsic(context, statement, destination);
    case 'texture':
      return buildLookup(context, statement, destination);
    case 'constant': {
      const values = statement.detail.map((literal) =>
        literalBits(context, literal, null, bitSize),
      );
      return context.emit('constant', null, values, [], destination);
    }
    case 'undefined':
      return context.placeholder(components, bitSize);
    case 'phi':
      if (destination.register) context.error(statement.opcode, 'a phi cannot write a register');
      return context.emit('phi', null, [], [], destination);
    case 'deref':
      return buildDeref(context, statement, destination);
    case 'call':
      return buildCall(context, statement, destination);
    case 'jump': {
      // `abort` also reports to the host, which changes nothing in the shader's code.
      const { text } = statement.opcode;
      const jump = text === 'abort' ? 'halt' : (text as JumpKind);
      return context.emit('jump', null, jump, [], noDestination);
    }
  }
}

function buildDeref(
  context: BuildContext,
  statement: DerefStatement,
  destination: Destination,
): Instruction {
  const { step, name, mode } = statement.detail;
  const type = context.outer.types.typeOf(statement.detail.type);
  const variable = step === 'var' && name ? variableOf(context, statement, name) : null;
  const sources = statement.operands.map((operand) => readSource(context, operand, integerWord));
  const field = step === 'struct' ? (name?.text ?? null) : null;
  const parent = sources.at(0)?.value;
  if (field !== null && parent?.kind === 'deref') learnMember(parent.detail.type, field, type);
  return context.emit('deref', null, { step, variable, field, mode, type }, sources, destination);
}

function buildCall(
  context: BuildContext,
  statement: CallStatement,
  destination: Destination,
): Instruction {
  const { functions } = context.outer;
  const name = statement.detail;
  const callee = functions.get(name.text);
  if (callee === undefined) {
    const meant = closestAmongFew(name.text, functions);
    context.error(name, `there is no function ${quote(name.text)}`, meant, 'undefined-value');
  }
  if (!callee) {
    return buildUnknown(context, statement, destination, `${quote(name.text)} has no impl`);
  }
  const sources = statement.operands.map((operand) => readSource(context, operand, anyWord));
  return context.emit('call', null, callee, sources, noDestination);
}
