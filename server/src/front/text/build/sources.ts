/** Turns operands into sources. */
import { counted } from '../../../base/wording';
import { componentOf, wholeOf } from '../../../nir/create';
import { widthOfRegister } from '../../../nir/registers';
import type { Instruction, Source, Width } from '../../../nir/shader';
import { aluOperation } from '../../../ops/alu';
import { intrinsicOperation } from '../../../ops/intrinsics';
import {
  type BitSize,
  longComponents,
  maxComponents,
  shortComponents,
} from '../../../ops/operation';
import { quote } from '../line/scanner';
import { type Subscript, swizzleOf, type Token, type WrittenOperand } from '../statement';
import type { BuildContext } from './context';
import { integerWord, literalBits, type LiteralType } from './literals';

export function readSource(
  context: BuildContext,
  operand: WrittenOperand,
  type: LiteralType,
): Source {
  if (operand.kind === 'literal') {
    const bits = literalBits(context, operand, type.base, type.bitSize);
    const value = context.constant(bits, type.bitSize);
    return type.components === 1
      ? wholeOf(value)
      : { value, swizzle: new Array<number>(type.components).fill(0) };
  }
  const named = lookUp(context, operand);
  if (!named) return wholeOf(context.placeholder(type.components, type.bitSize));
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
export function lookUp(context: BuildContext, name: Token): Instruction | null {
  const value = context.scope.get(name.text);
  if (value && value.components > 0) return value;
  if (!value && !context.outer.muted.has(context.line)) {
    context.unresolved.push({ line: context.line, name });
  }
  context.mute();
  return null;
}

/** The width that an operand will have, without building it; null for a literal. */
export function bitSizeOf(context: BuildContext, operand: WrittenOperand): BitSize | null {
  const value = operand.kind === 'literal' ? undefined : context.scope.get(operand.text);
  if (!value) return null;
  return operand.kind === 'register' ? registerWidth(value).bitSize : value.bitSize;
}

export function applyUnary(context: BuildContext, name: string, source: Source): Instruction {
  const width = { components: source.swizzle.length, bitSize: source.value.bitSize };
  return context.emit('alu', aluOperation(name), null, [source], width);
}

function swizzled(context: BuildContext, operand: WrittenOperand, value: Instruction): Source {
  const letters = swizzleOf(operand, operand.kind === 'value' ? context.definitionOf(value) : null);
  if (!letters) return wholeOf(value);
  const { text } = letters;
  const alphabet =
    value.components > shortComponents.length && !shortComponents.includes(text[0])
      ? longComponents
      : shortComponents;
  const swizzle: number[] = [];
  for (let position = 0; position < text.length; position++) {
    const component = alphabet.indexOf(text[position]);
    if (component < 0 || component >= value.components || position >= maxComponents) {
      const has = `${operand.text} has ${counted(value.components, 'lane')} (${alphabet.slice(0, value.components)})`;
      context.error(letters, `${has}, so ${quote(text)} is not a swizzle of it`);
      return wholeOf(value);
    }
    if (text.length === 1) return componentOf(value, component);
    swizzle.push(component);
  }
  return { value, swizzle };
}

/** A declaration that could not be read has a placeholder for its handle. */
export function registerWidth(handle: Instruction): Width {
  return handle.kind === 'intrinsic' ? widthOfRegister(handle) : { components: 1, bitSize: 32 };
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
