/** Colours for editors that have no grammar for NIR, and marks on spilled and dead values. */
import type { Span } from '../base/diagnostic';
import type { CompileResult } from '../compile/result';
import type { Lines, ShaderSyntax } from '../front/text/shader-syntax';
import type { InstructionStatement, Statement } from '../front/text/statement';
import { type NameKind, visitNames } from './names';
import { definitionAt } from './statements';
import { scopeOf } from './structure';
import { standingOf } from './value-places';

export const tokenTypes = [
  'variable',
  'function',
  'keyword',
  'number',
  'label',
  'property',
  'parameter',
] as const;
export const tokenModifiers = ['declaration', 'spilled', 'dead', 'deprecated'] as const;

type TokenType = (typeof tokenTypes)[number];

/** `line` counts in the document, `type` indexes `tokenTypes`, and `modifiers` is a set of bits. */
export type TokenSink = (
  line: number,
  start: number,
  length: number,
  type: number,
  modifiers: number,
) => void;

interface Token {
  readonly span: Span;
  readonly type: TokenType;
  readonly modifiers: number;
}

const bit = (modifier: (typeof tokenModifiers)[number]): number =>
  1 << tokenModifiers.indexOf(modifier);

/** Themes know nothing of `dead`, but strike `deprecated` through. */
const standingBits = { spilled: bit('spilled'), dead: bit('dead') | bit('deprecated') };

const typeOfName: Readonly<Record<NameKind, TokenType>> = {
  value: 'variable',
  block: 'label',
  variable: 'property',
  function: 'function',
};

/** These statements are named for their keyword. A `con` or `div` may stand before it. */
const keywordKinds: ReadonlySet<Statement['kind']> = new Set(['if', 'loop', 'block', 'impl']);

/** Emits in order. `lines` count in the document. */
export function emitTokens(
  syntax: ShaderSyntax,
  result: CompileResult | undefined,
  lines: Lines,
  emit: TokenSink,
): void {
  const { firstLine, statements } = syntax;
  const last = Math.min(lines.last - firstLine, statements.length - 1);
  let scope = { first: 0, last: -1 };
  let marked = new Map<string, number>();
  for (let line = Math.max(lines.first - firstLine, 0); line <= last; line++) {
    if (line > scope.last) {
      scope = scopeOf(syntax, line);
      if (result) marked = markedValues(syntax, result, scope);
    }
    for (const { span, type, modifiers } of tokensOf(syntax, line, marked)) {
      emit(
        firstLine + line + span.line,
        span.start,
        span.end - span.start,
        tokenTypes.indexOf(type),
        modifiers,
      );
    }
  }
}

function markedValues(
  syntax: ShaderSyntax,
  result: CompileResult,
  scope: Lines,
): Map<string, number> {
  const marked = new Map<string, number>();
  for (let line = scope.first; line <= scope.last; line++) {
    const standing = standingOf(result, line);
    const word = standing && definitionAt(syntax, line)?.word;
    // One dead write says nothing about the rest of a register's life.
    const isWrite = word && 'kind' in word && word.kind === 'register';
    if (word && !isWrite) marked.set(word.text, standingBits[standing]);
  }
  return marked;
}

function tokensOf(
  syntax: ShaderSyntax,
  line: number,
  marked: ReadonlyMap<string, number>,
): Token[] {
  const statement = syntax.statements[line];
  const tokens = statement.kind === 'instruction' ? instructionTokens(statement) : [];
  const { kind: keyword, start, end } = statement;
  const column = keywordKinds.has(keyword) ? syntax.lineText(line).indexOf(keyword, start) : -1;
  if (column >= 0 && column < end) {
    const span = { line: 0, start: column, end: column + keyword.length };
    tokens.push({ span, type: 'keyword', modifiers: 0 });
  }
  visitNames(statement, (word, kind, role) => {
    const standing = (kind === 'value' && marked.get(word.text)) || 0;
    const modifiers = standing | (role === 'definition' ? bit('declaration') : 0);
    tokens.push({ span: word, type: typeOfName[kind], modifiers });
  });
  const ordered = tokens
    .filter(({ span }) => span.end > span.start)
    .sort(
      (first, second) => first.span.line - second.span.line || first.span.start - second.span.start,
    );
  // On a line with a mistake, one word can be read as two things.
  return ordered.filter(({ span }, index) => {
    const previous = ordered[index - 1]?.span;
    return previous?.line !== span.line || previous.end <= span.start;
  });
}

function instructionTokens(statement: InstructionStatement): Token[] {
  const token = (span: Span, type: TokenType): Token => ({ span, type, modifiers: 0 });
  const tokens = [token(statement.opcode, statement.form === 'jump' ? 'keyword' : 'function')];
  for (const operand of statement.operands) {
    if (operand.kind === 'literal') tokens.push(token(operand, 'number'));
    if (operand.label && statement.form === 'texture') {
      tokens.push(token(operand.label, 'parameter'));
    }
  }
  if (statement.form === 'constant') {
    for (const literal of statement.detail) tokens.push(token(literal, 'number'));
  }
  return tokens;
}
