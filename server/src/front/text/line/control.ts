/** The lines that give a function its structure. */
import {
  type BlockStatement,
  common,
  type IfStatement,
  type ImplStatement,
  type PlainStatement,
} from '../statement';
import { readFunctionName } from './declarations';
import { readOperand } from './operands';
import { Char, type Scanner, trimmedEnd } from './scanner';

/** Mesa prints a hint such as `// flatten` before the brace, which puts the brace in the comment. */
function expectOpeningBrace(scanner: Scanner): void {
  if (scanner.at(Char.End) && /^\s*\/\/[^{]*\{\s*(?:\/\/|$)/.test(scanner.trailer())) return;
  scanner.expect(Char.OpenBrace);
}

/** `if %c { break }` is a mistake that leaves the braces around it balanced. */
function closesItself({ text, fault }: Scanner): boolean {
  return fault !== null && text.includes('{') && text[trimmedEnd(text) - 1] === '}';
}

export function readImpl(scanner: Scanner, start: number): ImplStatement {
  const name = readFunctionName(scanner);
  scanner.expect(Char.OpenBrace);
  return { kind: 'impl', ...common(scanner, start), name };
}

export function readBlock(scanner: Scanner, start: number): BlockStatement {
  const label = scanner.name("a block's label");
  scanner.expect(Char.Colon);
  return { kind: 'block', ...common(scanner, start), label };
}

export function readIf(scanner: Scanner, start: number): IfStatement | PlainStatement {
  const condition = readOperand(scanner);
  expectOpeningBrace(scanner);
  scanner.expectEnd("a new line after '{'");
  if (closesItself(scanner)) return { kind: 'unreadable', ...common(scanner, start) };
  return { kind: 'if', ...common(scanner, start), condition };
}

export function readLoop(scanner: Scanner, start: number): PlainStatement {
  expectOpeningBrace(scanner);
  scanner.expectEnd("a new line after '{'");
  return { kind: closesItself(scanner) ? 'unreadable' : 'loop', ...common(scanner, start) };
}

/** After a `}`. */
export function readClose(scanner: Scanner, start: number): PlainStatement {
  if (scanner.acceptKeyword('continue')) {
    scanner.expect(Char.OpenBrace);
    return { kind: 'continue-construct', ...common(scanner, start) };
  }
  if (!scanner.atKeyword('else') && (scanner.at(Char.End) || !scanner.trailer().includes('{'))) {
    return { kind: 'close', ...common(scanner, start) };
  }
  if (!scanner.acceptKeyword('else')) scanner.expected("'else' or 'continue'");
  scanner.expect(Char.OpenBrace);
  return { kind: 'else', ...common(scanner, start) };
}
