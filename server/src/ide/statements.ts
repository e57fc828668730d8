/** Finds the parts of a shader's text that a line of a compile's result refers to. */
import { stripVTControlCharacters } from 'node:util';
import type { Span } from '../syntax/diagnostic';
import { longLanes, shortLanes } from '../syntax/line/indices';
import type { ShaderSyntax } from '../syntax/shader-syntax';
import { type InstructionStatement, spanAt, type Statement, type Word } from '../syntax/statement';

export interface Defined {
  readonly name: string;
  readonly lanes: number;
  readonly word: Word;
}

export function instructionAt(syntax: ShaderSyntax, line: number): InstructionStatement | null {
  const statement: Statement | undefined = syntax.statements[line];
  return statement?.kind === 'instruction' ? statement : null;
}

/** The value, register or variable that a line defines or writes. */
export function definitionAt(syntax: ShaderSyntax, line: number): Defined | null {
  const statement: Statement | undefined = syntax.statements[line];
  switch (statement?.kind) {
    case 'register':
      return { name: statement.name.text, lanes: statement.lanes, word: statement.name };
    case 'variable':
      return { name: statement.name.text, lanes: 0, word: statement.name };
    case 'instruction': {
      const { definition, detail, opcode } = statement;
      if (!definition) return null;
      // The handle that `@decl_reg` defines is one word, whatever the register holds.
      const declared = opcode.text === 'decl_reg' && statement.form === 'intrinsic' && detail;
      const lanes = declared ? Number(statement.detail.num_components) || 1 : definition.lanes;
      return { name: definition.text, lanes, word: definition };
    }
    default:
      return null;
  }
}

/** The code of a line, without its log prefix, indentation or comment. */
export function codeSpan(syntax: ShaderSyntax, line: number): Span {
  const within = Math.max(0, Math.min(line, syntax.lineCount - 1));
  return spanAt(within, syntax.statements[within]);
}

/** The same as text, without colours or the spaces that align a dump. */
export function codeText(syntax: ShaderSyntax, line: number): string {
  const { start, end } = syntax.statements[line];
  return tidied(syntax.lineText(line).slice(start, end));
}

export function tidied(code: string): string {
  return stripVTControlCharacters(code).replace(/\s+/g, ' ');
}

/** The name that a line defines, or else its operation. */
export function nameSpan(syntax: ShaderSyntax, line: number): Span {
  const defined = definitionAt(syntax, line);
  return defined ? spanAt(line, defined.word) : operationSpan(syntax, line);
}

/** The operation on a line, or else all of its code. */
export function operationSpan(syntax: ShaderSyntax, line: number): Span {
  const opcode = instructionAt(syntax, line)?.opcode;
  return opcode?.text ? spanAt(line, opcode) : codeSpan(syntax, line);
}

/** The line on which the statement that covers a line starts. */
export function statementLine(syntax: ShaderSyntax, line: number): number {
  const { statements } = syntax;
  let first = line;
  while (first > 0 && statements[first].kind === 'wrapped') first--;
  return first;
}

/** The last line of the statement that starts on a line. */
export function lastLineOf(syntax: ShaderSyntax, line: number): number {
  const { statements } = syntax;
  let last = line;
  while (statements[last + 1]?.kind === 'wrapped') last++;
  return last;
}

/** A swizzle as Mesa prints it: `xyzw` up to four lanes, and `a` to `p` beyond. */
export function laneLetters(lanes: readonly number[], width: number): string {
  const letters = width > 4 ? longLanes : shortLanes;
  return lanes.map((lane) => letters[lane]).join('');
}

export function maskLetters(mask: number): string {
  return [...shortLanes].filter((_, lane) => mask & (1 << lane)).join('');
}
