/** Turns operands into sources. */
import { aluOperation } from '../../ops/alu';
import { intrinsicOperation } from '../../ops/intrinsics';
import { type BitSize, maxLanes } from '../../ops/operation';
import { counted } from '../../syntax/counted';
import { longLanes, shortLanes } from '../../syntax/line/indices';
import { quote } from '../../syntax/line/scanner';
import { type Operand, type Subscript, swizzleOf, type Word } from '../../syntax/statement';
import { laneOf, wholeOf } from '../create';
import { widthOfRegister } from '../registers';
import type { Instruction, Source, Width } from '../shader';
import type { BuildContext } from './context';
import { integerWord, literalBits, type LiteralType } from './literals';

export function readSource(context: BuildContext, operand: Operand, type: LiteralType): Source {
  if (operand.kind === 'literal') {
    const bits = literalBits(context, operand, type.base, type.bitSize);
    const value = context.constant(bits, type.bitSize);
    return type.lanes === 1
      ? wholeOf(value)
      : { value, swizzle: new Array<number>(type.lanes).fill(0) };
  }
  const named = lookUp(context, operand);
  if (!named) return wholeOf(context.placeholder(type.lanes, type.bitSize));
  const { modifiers } = operand;
  const value =
    operand.kind === 'register'
      ? readRegister(context, named, modifiers?.subscript ?? null)
      : named;
  let source = operand.suffix ? swizzled(context, operand, value) : wholeOf(value);
  if (modifiers?.absolute) {
    source = wholeOf(applyUnary(context, isInteger(type) ? 'iabs' : 'fabs', source));
  }
  if (modifiers?.negate) {
    source = wholeOf(applyUnary(context, isInteger(type) ? 'ineg' : 'fneg', source));
  }
  return source;
}

function isInteger({ base }: LiteralType): boolean {
  return base === 'int' || base === 'uint';
}

/** Null, with the line silenced or noted, when the name gives no usable value. */
export function lookUp(context: BuildContext, name: Word): Instruction | null {
  const value = context.scope.get(name.text);
  if (value && value.lanes > 0) return value;
  if (!value && !context.outer.muted.has(context.line)) {
    context.unresolved.push({ line: context.line, name });
  }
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
  const width = { lanes: source.swizzle.length, bitSize: source.value.bitSize };
  return context.emit('alu', aluOperation(name), null, [source], width);
}

function swizzled(context: BuildContext, operand: Operand, value: Instruction): Source {
  const letters = swizzleOf(operand, operand.kind === 'value' ? context.definitionOf(value) : null);
  if (!letters) return wholeOf(value);
  const { text } = letters;
  const alphabet =
    value.lanes > shortLanes.length && !shortLanes.includes(text[0]) ? longLanes : shortLanes;
  const swizzle: number[] = [];
  for (let position = 0; position < text.length; position++) {
    const lane = alphabet.indexOf(text[position]);
    if (lane < 0 || lane >= value.lanes || position >= maxLanes) {
      const has = `${operand.text} has ${counted(value.lanes, 'lane')} (${alphabet.slice(0, value.lanes)})`;
      context.error(letters, `${has}, so ${quote(text)} is not a swizzle of it`);
      return wholeOf(value);
    }
    if (text.length === 1) return laneOf(value, lane);
    swizzle.push(lane);
  }
  return { value, swizzle };
}

/** A declaration that could not be read has a placeholder for its handle. */
export function registerWidth(handle: Instruction): Width {
  return handle.kind === 'intrinsic' ? widthOfRegister(handle) : { lanes: 1, bitSize: 32 };
}

export function elementSources(
  context: BuildContext,
  handle: Instruction,
  subscript: Subscript | null,
): Source[] {
  const index = subscript?.indirect;
  return index ? [wholeOf(handle), readSource(context, index, integerWord)] : [wholeOf(handle)];
}

function readRegister(
  context: BuildContext,
  handle: Instruction,
  subscript: Subscript | null,
): Instruction {
  const operation = intrinsicOperation(subscript?.indirect ? 'load_reg_indirect' : 'load_reg');
  const sources = elementSources(context, handle, subscript);
  return context.emit(
    'intrinsic',
    operation,
    { base: subscript?.base ?? 0 },
    sources,
    registerWidth(handle),
  );
}
