/** Builds the instructions of one statement. */
import { quote } from '../../syntax/line/scanner';
import type { CallStatement, DerefStatement, InstructionStatement } from '../../syntax/statement';
import { closestName } from '../../syntax/suggest';
import type { Instruction, JumpKind, Variable } from '../shader';
import { buildAlu } from './alu';
import type { BuildContext } from './context';
import { define, type Destination, destinationOf, noDestination } from './definitions';
import { buildIntrinsic } from './intrinsics';
import { anyWord, integerWord, literalBits } from './literals';
import { buildLookup } from './lookups';
import { readSource } from './sources';
import { buildUnknown } from './unknown';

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
      context.placeholder(definition.lanes, definition.bitSize),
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
  const { lanes, bitSize } = destination;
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
      return context.placeholder(lanes, bitSize);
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

/** Enough for any real shader, and few enough that many misspellings stay cheap. */
const mostCandidates = 500;

function suggest(name: string, candidates: Iterable<string>, count: number): string | undefined {
  return count <= mostCandidates ? closestName(name, candidates) : undefined;
}

function buildDeref(
  context: BuildContext,
  statement: DerefStatement,
  destination: Destination,
): Instruction {
  const { step, name, mode, type } = statement.detail;
  let variable: Variable | null = null;
  if (step === 'var' && name) {
    const { locals, outer } = context;
    variable = locals.get(name.text) ?? outer.globals.get(name.text) ?? null;
    if (!variable) {
      const meant =
        suggest(name.text, locals.keys(), locals.size) ??
        suggest(name.text, outer.globals.keys(), outer.globals.size);
      context.error(name, `no decl_var declares ${quote(name.text)}`, meant, 'undefined-value');
    }
  }
  const sources = statement.operands.map((operand) => readSource(context, operand, integerWord));
  const detail = {
    step,
    variable,
    field: step === 'struct' ? (name?.text ?? null) : null,
    mode,
    type,
  };
  return context.emit('deref', null, detail, sources, destination);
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
    const meant = suggest(name.text, functions.keys(), functions.size);
    context.error(name, `there is no function ${quote(name.text)}`, meant, 'undefined-value');
  }
  if (!callee) {
    return buildUnknown(context, statement, destination, `${quote(name.text)} has no impl`);
  }
  const sources = statement.operands.map((operand) => readSource(context, operand, anyWord));
  return context.emit('call', null, callee, sources, noDestination);
}
