/** The two ends of an instruction: what it defines, and the operands that it reads. */
import { type BitSize, isBitSize } from '../../../ops/operation';
import type { Definition, Divergence, Subscript, Token, WrittenOperand } from '../statement';
import { Char, isDigit, isNamePart, quote, type Scanner } from './scanner';

const literalWords = ['true', 'false', 'inf', 'nan'];
const literalShape =
  /^(?:[+-]?(?:0x[\da-f]+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|nan)|true|false)$/i;

function atNumbered(scanner: Scanner, stem: string): boolean {
  if (scanner.next !== stem.charCodeAt(0)) return false;
  const digits = scanner.position + stem.length;
  const end = scanner.digitsEnd(digits);
  return (
    end > digits &&
    !isNamePart(scanner.codeAt(end)) &&
    scanner.text.startsWith(stem, scanner.position)
  );
}

export function atValue(scanner: Scanner): boolean {
  return scanner.at(Char.Percent) || atNumbered(scanner, 'ssa_');
}

export function atRegister(scanner: Scanner): boolean {
  return atNumbered(scanner, 'r');
}

function startsLiteral(scanner: Scanner, position: number): boolean {
  let code = scanner.codeAt(position);
  if (code === Char.Minus || code === Char.Plus) code = scanner.codeAt(++position);
  if (isDigit(code) || (code === Char.Dot && isDigit(scanner.codeAt(position + 1)))) return true;
  return literalWords.includes(scanner.text.slice(position, scanner.nameEnd(position)));
}

export function atOperand(scanner: Scanner): boolean {
  if (scanner.at(Char.End)) return false;
  return (
    atValue(scanner) ||
    atRegister(scanner) ||
    scanner.at(Char.Minus) ||
    scanner.atKeyword('abs') ||
    startsLiteral(scanner, scanner.position)
  );
}

export function readLiteral(scanner: Scanner): Token {
  let end = scanner.position;
  for (; ; end++) {
    const code = scanner.codeAt(end);
    if (!isNamePart(code) && code !== Char.Dot && code !== Char.Minus && code !== Char.Plus) break;
  }
  const literal = scanner.take(end, 'a number');
  if (!literalShape.test(literal.text)) {
    scanner.reject(literal, `${quote(literal.text)} is not a number such as 12, 0xff or 0.5`);
  }
  return literal;
}

export function readOperand(scanner: Scanner, label: Token | null = null): WrittenOperand | null {
  if (scanner.at(Char.Percent)) return readNamed(scanner, label, false, false, true);
  if (!scanner.at(Char.End) && startsLiteral(scanner, scanner.position)) {
    const { start, end, text } = readLiteral(scanner);
    return { line: 0, start, end, text, kind: 'literal', suffix: null, label, modifiers: null };
  }
  const negate = scanner.accept(Char.Minus);
  const absolute = scanner.acceptKeyword('abs');
  if (absolute) scanner.expect(Char.Open);
  const operand = readNamed(scanner, label, negate, absolute, true);
  if (!absolute || !operand) return operand;
  scanner.expect(Char.Close);
  return scanner.touches(Char.Dot) ? { ...operand, suffix: readSuffix(scanner) } : operand;
}

export function addOperand(
  scanner: Scanner,
  operands: WrittenOperand[],
  label: Token | null = null,
): void {
  const operand = readOperand(scanner, label);
  if (operand) operands.push(operand);
}

function readNamed(
  scanner: Scanner,
  label: Token | null,
  negate: boolean,
  absolute: boolean,
  subscripted: boolean,
): WrittenOperand | null {
  const kind = atValue(scanner) ? 'value' : atRegister(scanner) ? 'register' : null;
  const start = scanner.position;
  const end = scanner.nameEnd(start + 1);
  if (!kind || end === start + 1) {
    scanner.expected('an operand, such as %3, %name or 0.5');
    return null;
  }
  scanner.moveTo(end);
  const subscript = kind === 'register' && subscripted ? readSubscript(scanner) : null;
  let suffix = readSuffix(scanner);
  if (skipConstantCopy(scanner) && scanner.touches(Char.Dot)) {
    const swizzle = readSuffix(scanner);
    suffix = suffix && swizzle ? { ...swizzle, text: `${suffix.text}.${swizzle.text}` } : swizzle;
  }
  const modifiers = negate || absolute || subscript ? { negate, absolute, subscript } : null;
  const text = scanner.text.slice(start, end);
  return { line: 0, start, end, text, kind, suffix, label, modifiers };
}

function readSuffix(scanner: Scanner): Token | null {
  if (!scanner.touches(Char.Dot)) return null;
  const start = scanner.position + 1;
  let end = scanner.nameEnd(start);
  while (end > start && scanner.codeAt(end) === Char.Dot && scanner.nameEnd(end + 1) > end + 1) {
    end = scanner.nameEnd(end + 1);
  }
  scanner.moveTo(end);
  if (end > start) return { line: 0, start, end, text: scanner.text.slice(start, end) };
  scanner.expected('lanes such as xyzw after the dot');
  return null;
}

/** Mesa repeats a constant, rounded, beside each use. Only its definition counts. */
function skipConstantCopy(scanner: Scanner): boolean {
  if (!scanner.at(Char.Open) || !startsLiteral(scanner, scanner.position + 1)) return false;
  scanner.accept(Char.Open);
  do readLiteral(scanner);
  while (scanner.accept(Char.Comma) && !atValue(scanner));
  scanner.expect(Char.Close);
  return true;
}

function readSubscript(scanner: Scanner): Subscript | null {
  if (!scanner.accept(Char.OpenSquare)) return null;
  const numbered = isDigit(scanner.next);
  const base = numbered ? scanner.integer('an index') : 0;
  const indirect =
    !numbered || scanner.accept(Char.Plus) ? readNamed(scanner, null, false, false, false) : null;
  scanner.expect(Char.CloseSquare);
  return { base, indirect };
}

export function readDivergence(scanner: Scanner): Divergence | null {
  return scanner.acceptKeyword('div') ? 'div' : scanner.acceptKeyword('con') ? 'con' : null;
}

export interface Width {
  readonly components: number;
  readonly bitSize: BitSize;
}

export const unknownWidth: Width = { components: 0, bitSize: 32 };

function isComponentCount(components: number): boolean {
  return (components >= 1 && components <= 5) || components === 8 || components === 16;
}

/** Reads `32x4` or `vec4 32` without judging the numbers; null when neither is there. */
export function readWidth(scanner: Scanner): { components: number; bitSize: number } | null {
  const { text } = scanner;
  let components = 1;
  if (atNumbered(scanner, 'vec')) {
    components = Number(scanner.name('a width').text.slice('vec'.length));
    // Until 2016 every value had 32 bits, and none said so.
    if (atNumbered(scanner, 'ssa_') || atRegister(scanner)) return { components, bitSize: 32 };
  }
  if (!isDigit(scanner.next)) return null;
  let end = scanner.position;
  let bitSize = 0;
  for (; isDigit(scanner.codeAt(end)); end++) bitSize = bitSize * 10 + text.charCodeAt(end) - 48;
  if (text[end] === 'x') {
    const start = end + 1;
    end = scanner.digitsEnd(start);
    components = Number(text.slice(start, end));
  }
  scanner.moveTo(end);
  return { components, bitSize };
}

/** Why no value can have this width, or null. */
export function widthProblem(width: { components: number; bitSize: number }): string | null {
  if (!isBitSize(width.bitSize)) {
    return `a value is 1, 8, 16, 32 or 64 bits wide, not ${width.bitSize}`;
  }
  return isComponentCount(width.components)
    ? null
    : `a value has 1 to 5, 8 or 16 lanes, not ${width.components}`;
}

/** At the name of a value or a register. */
export function readDefinition(
  scanner: Scanner,
  { components, bitSize }: Width,
  divergence: Divergence | null,
): Definition {
  const kind = atValue(scanner) ? 'value' : 'register';
  const start = scanner.position;
  const end = scanner.nameEnd(start + 1);
  scanner.moveTo(end);
  if (end === start + 1) scanner.expected("a name or a number after '%'");
  const subscript = kind === 'register' ? readSubscript(scanner) : null;
  const suffix = readSuffix(scanner);
  const text = scanner.text.slice(start, end);
  return { line: 0, start, end, text, kind, components, bitSize, divergence, suffix, subscript };
}
