/** Turns operands into sources, and a result into a named value or a write to a register. */
import { aluOperation } from '../../ops/alu';
import { intrinsicOperation } from '../../ops/intrinsics';
import type { BitSize } from '../../ops/operation';
import { longLanes, maskOf, shortLanes } from '../../syntax/line/indices';
import { quote } from '../../syntax/line/scanner';
import {
  type Definition,
  type Operand,
  type RegisterStatement,
  type Subscript,
  swizzleOf,
  type Word,
} from '../../syntax/statement';
import { createConstant, createInstruction, laneOf, wholeOf } from '../create';
import type { Indices, Instruction, IntrinsicInstruction, Source } from '../shader';
import { counted } from '../validate/problem';
import type { BuildContext } from './context';
import { integerWord, literalBits, type LiteralType } from './literals';

export function readSource(context: BuildContext, operand: Operand, type: LiteralType): Source {
  if (operand.kind === 'literal') {
    const bits = literalBits(context, operand, type.base, type.bitSize);
    const value = context.emit(createConstant(context.shader, [bits], type.bitSize, context.line));
    return type.lanes === 1
      ? wholeOf(value)
      : { value, swizzle: new Array<number>(type.lanes).fill(0) };
  }
  const named = lookUp(context, operand);
  if (!named) return wholeOf(context.placeholder(type.lanes, type.bitSize));
  const { modifiers } = operand;
  const value =
    operand.kind === 'register'
      ? loadRegister(context, named, modifiers?.subscript ?? null)
      : named;
  let source = operand.suffix ? swizzled(context, operand, value) : wholeOf(value);
  if (modifiers?.absolute)
    source = wholeOf(applyUnary(context, isInteger(type) ? 'iabs' : 'fabs', source));
  if (modifiers?.negate)
    source = wholeOf(applyUnary(context, isInteger(type) ? 'ineg' : 'fneg', source));
  return source;
}

function isInteger({ base }: LiteralType): boolean {
  return base === 'int' || base === 'uint';
}

/** Null, with the line silenced or noted, when the name gives no usable value. */
export function lookUp(context: BuildContext, name: Word): Instruction | null {
  const value = context.scope.get(name.text);
  if (value && value.lanes > 0) return value;
  if (!value && !context.outer.muted.has(context.line))
    context.unresolved.push({ line: context.line, name });
  context.mute();
  return null;
}

/** The width that an operand will have, without building it; null for a literal. */
export function bitSizeOf(context: BuildContext, operand: Operand): BitSize | null {
  const value = operand.kind === 'literal' ? undefined : context.scope.get(operand.text);
  if (!value) return null;
  return operand.kind === 'register' ? registerWidth(value).bitSize : value.bitSize;
}

export function applyUnary(context: BuildContext, name: string, source: Source): Instruction {
  const { shader, line } = context;
  const { swizzle, value } = source;
  return context.emit(
    createInstruction(
      shader,
      'alu',
      aluOperation(name),
      null,
      [source],
      swizzle.length,
      value.bitSize,
      line,
    ),
  );
}

const mostLanes = 16;

export function swizzled(context: BuildContext, operand: Operand, value: Instruction): Source {
  const letters = swizzleOf(operand, operand.kind === 'value' ? context.definitionOf(value) : null);
  if (!letters) return wholeOf(value);
  const { text } = letters;
  const alphabet =
    value.lanes > shortLanes.length && !shortLanes.includes(text[0]) ? longLanes : shortLanes;
  const swizzle: number[] = [];
  for (let position = 0; position < text.length; position++) {
    const lane = alphabet.indexOf(text[position]);
    if (lane < 0 || lane >= value.lanes || position >= mostLanes) {
      const has = `${operand.text} has ${counted(value.lanes, 'lane')} (${alphabet.slice(0, value.lanes)})`;
      context.error(letters, `${has}, so ${quote(text)} is not a swizzle of it`);
      return wholeOf(value);
    }
    if (text.length === 1) return laneOf(value, lane);
    swizzle.push(lane);
  }
  return { value, swizzle };
}

function emitIntrinsic(
  context: BuildContext,
  name: string,
  indices: Indices,
  sources: Source[],
  lanes: number,
  bitSize: BitSize,
): IntrinsicInstruction {
  const operation = intrinsicOperation(name);
  return context.emit(
    createInstruction(
      context.shader,
      'intrinsic',
      operation,
      indices,
      sources,
      lanes,
      bitSize,
      context.line,
    ),
  );
}

export function declareRegister(context: BuildContext, statement: RegisterStatement): void {
  const indices = {
    num_components: statement.lanes,
    num_array_elems: statement.elements,
    bit_size: statement.bitSize,
    divergent: statement.divergence === 'con' ? 0 : 1,
  };
  const handle =
    statement.lanes > 0
      ? emitIntrinsic(context, 'decl_reg', indices, [], 1, 32)
      : context.placeholder(0);
  bindName(context, statement.name, handle);
}

export function registerWidth(handle: Instruction): { lanes: number; bitSize: BitSize } {
  const indices = handle.kind === 'intrinsic' ? handle.detail : {};
  return {
    lanes: Number(indices.num_components ?? 1),
    bitSize: Number(indices.bit_size ?? 32) as BitSize,
  };
}

function elementSources(
  context: BuildContext,
  handle: Instruction,
  subscript: Subscript | null,
): Source[] {
  const index = subscript?.indirect;
  return index ? [wholeOf(handle), readSource(context, index, integerWord)] : [wholeOf(handle)];
}

function loadRegister(
  context: BuildContext,
  handle: Instruction,
  subscript: Subscript | null,
): Instruction {
  const { lanes, bitSize } = registerWidth(handle);
  const name = subscript?.indirect ? 'load_reg_indirect' : 'load_reg';
  const sources = elementSources(context, handle, subscript);
  return emitIntrinsic(context, name, { base: subscript?.base ?? 0 }, sources, lanes, bitSize);
}

/** Where a line puts its result. */
export interface Destination {
  /** How many lanes are written. */
  readonly lanes: number;
  readonly bitSize: BitSize;
  readonly register?: { readonly handle: Instruction; readonly written: readonly number[] };
}

const noDestination: Destination = { lanes: 0, bitSize: 32 };

/** Null when it is a register that cannot be written. */
export function destinationOf(
  context: BuildContext,
  definition: Definition | null,
): Destination | null {
  if (!definition) return noDestination;
  if (definition.kind === 'value') return definition;
  const handle = lookUp(context, definition);
  if (!handle) return null;
  const { lanes, bitSize } = registerWidth(handle);
  const { suffix } = definition;
  const mask = suffix ? maskOf(suffix.text) : 2 ** lanes - 1;
  const written = Array.from({ length: lanes }, (_, lane) => lane).filter(
    (lane) => (mask ?? 0) & (1 << lane),
  );
  if (suffix && written.length !== suffix.text.length) {
    const has = `${definition.text} has ${counted(lanes, 'lane')}`;
    context.error(suffix, `${has}, so ${quote(suffix.text)} is not a write mask for it`);
    return null;
  }
  return { lanes: written.length, bitSize, register: { handle, written } };
}

export function define(
  context: BuildContext,
  definition: Definition,
  destination: Destination,
  value: Instruction,
): void {
  if (!destination.register) return bindName(context, definition, value);
  const { handle, written } = destination.register;
  const { subscript } = definition;
  // A lane-by-lane operation computed only the written lanes, so they are spread out again.
  const packed = value.lanes === written.length;
  const swizzle = Array.from({ length: registerWidth(handle).lanes }, (_, lane) =>
    packed ? Math.max(0, written.indexOf(lane)) : written.includes(lane) ? lane : 0,
  );
  const indices = {
    base: subscript?.base ?? 0,
    wrmask: written.reduce((mask, lane) => mask | (1 << lane), 0),
  };
  const sources = [{ value, swizzle }, ...elementSources(context, handle, subscript)];
  emitIntrinsic(
    context,
    subscript?.indirect ? 'store_reg_indirect' : 'store_reg',
    indices,
    sources,
    0,
    32,
  );
  recordName(context, definition.text, value);
}

function bindName(context: BuildContext, name: Word, value: Instruction): void {
  const earlier = context.scope.get(name.text);
  if (earlier) {
    context.errorAbout(
      name,
      `${name.text} is already defined`,
      earlier.origin,
      'first defined here',
    );
    // Which of the two a later use means is not known.
    context.scope.set(
      name.text,
      earlier.lanes === value.lanes &&
        earlier.bitSize === value.bitSize &&
        earlier.block === value.block
        ? earlier
        : context.placeholder(0),
    );
    return;
  }
  context.scope.set(name.text, value);
  recordName(context, name.text, value);
}

function recordName({ shader }: BuildContext, name: string, value: Instruction): void {
  while (shader.names.length < value.id) shader.names.push(undefined);
  shader.names[value.id] = name;
  shader.sourceValues.push(value);
}
