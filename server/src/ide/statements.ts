/** Finds the parts of a shader's text that a line of a compile's result refers to. */
import type { Span } from '../base/diagnostic';
import type { ShaderText } from '../front/source-shader';
import { isSourceShader } from '../front/source-shader';
import { colourEscape } from '../front/text/line/pasted-text';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import {
  type InstructionStatement,
  spanAt,
  type Statement,
  type Token,
} from '../front/text/statement';
import { longComponents, shortComponents } from '../ops/operation';

export interface Defined {
  readonly name: string;
  readonly components: number;
  readonly word: Token;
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
      return { name: statement.name.text, components: statement.components, word: statement.name };
    case 'variable':
      return { name: statement.name.text, components: 0, word: statement.name };
    case 'instruction': {
      const { definition, detail, opcode } = statement;
      if (!definition) return null;
      // The handle that `@decl_reg` defines is one word, whatever the register holds.
      const declared = opcode.text === 'decl_reg' && statement.form === 'intrinsic' && detail;
      const components = declared
        ? Number(statement.detail.num_components) || 1
        : definition.components;
      return { name: definition.text, components, word: definition };
    }
    default:
      return null;
  }
}

/** The code of a line, without its log prefix, indentation or comment. */
export function codeSpan(syntax: ShaderText, line: number): Span {
  if (isSourceShader(syntax)) return syntax.files.spanOf(line);
  const within = Math.max(0, Math.min(line, syntax.lineCount - 1));
  return spanAt(within, syntax.statements[within]);
}

/** The same as text, without colours or the spaces that align a dump. */
export function codeText(syntax: ShaderSyntax, line: number): string {
  const { start, end } = syntax.statements[line];
  return tidied(syntax.lineText(line).slice(start, end));
}

export function tidied(code: string): string {
  return code.replace(colourEscape, '').replace(/\s+/g, ' ');
}

/** The name that a line defines, or else its operation. */
export function nameSpan(syntax: ShaderText, line: number): Span {
  if (isSourceShader(syntax)) return codeSpan(syntax, line);
  const defined = definitionAt(syntax, line);
  return defined ? spanAt(line, defined.word) : operationSpan(syntax, line);
}

/** The operation on a line, or else all of its code. */
export function operationSpan(syntax: ShaderText, line: number): Span {
  if (isSourceShader(syntax)) return codeSpan(syntax, line);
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

/** A swizzle as Mesa prints it: `xyzw` up to four components, and `a` to `p` beyond. */
export function componentLetters(components: readonly number[], width: number): string {
  const letters = width > 4 ? longComponents : shortComponents;
  return components.map((component) => letters[component]).join('');
}

export function maskLetters(mask: number): string {
  return [...shortComponents].filter((_, component) => mask & (1 << component)).join('');
}
