/**
 * The names in a shader and where each occurs. There is no index to keep up to date: one scan of a
 * function's statements costs less than building one would after every edit.
 */
import type { Span } from '../base/diagnostic';
import type { Lines, ShaderSyntax } from '../front/text/shader-syntax';
import {
  type InstructionStatement,
  spanAt,
  type Statement,
  type Token,
  usesOf,
} from '../front/text/statement';
import { statementLine } from './statements';
import { scopeOf } from './structure';
import { touches } from './text';

export type NameKind = 'value' | 'block' | 'variable' | 'function';

export interface Occurrence {
  readonly kind: NameKind;
  readonly name: string;
  /** `write` is a store to an old-style register, which its `decl_reg` defines. */
  readonly role: 'definition' | 'write' | 'use';
  /** Where its statement starts. */
  readonly line: number;
  readonly span: Span;
}

type Visitor = (word: Token, kind: NameKind, role: Occurrence['role']) => void;

export function visitNames(statement: Statement, visit: Visitor): void {
  switch (statement.kind) {
    case 'variable':
      return visit(statement.name, 'variable', 'definition');
    case 'register':
      return visit(statement.name, 'value', 'definition');
    case 'block':
      return visit(statement.label, 'block', 'definition');
    case 'impl':
      return visit(statement.name, 'function', 'definition');
    case 'function':
      return visit(statement.name, 'function', 'use');
    case 'instruction':
      return visitInstruction(statement, visit);
    case 'if':
      for (const use of usesOf(statement)) visit(use, 'value', 'use');
  }
}

function visitInstruction(statement: InstructionStatement, visit: Visitor): void {
  const { definition } = statement;
  if (definition) visit(definition, 'value', definition.kind === 'value' ? 'definition' : 'write');
  for (const use of usesOf(statement)) visit(use, 'value', 'use');
  if (statement.form === 'phi') {
    for (const { label } of statement.operands) if (label) visit(label, 'block', 'use');
  } else if (statement.form === 'call') {
    visit(statement.detail, 'function', 'use');
  } else if (
    statement.form === 'deref' &&
    statement.detail.step === 'var' &&
    statement.detail.name
  ) {
    visit(statement.detail.name, 'variable', 'use');
  }
}

export function nameAt(
  syntax: ShaderSyntax,
  cursorLine: number,
  character: number,
): Occurrence | null {
  const line = statementLine(syntax, cursorLine);
  let found: Occurrence | null = null;
  visitNames(syntax.statements[line], (word, kind, role) => {
    const span = spanAt(line, word);
    if (touches(span, cursorLine, character)) found = { kind, name: word.text, role, line, span };
  });
  return found;
}

/** Every occurrence of the same name, in order. */
export function occurrencesOf(
  syntax: ShaderSyntax,
  named: Pick<Occurrence, 'kind' | 'name' | 'line'>,
): Occurrence[] {
  const { statements } = syntax;
  const { first, last } = reachOf(syntax, named);
  const found: Occurrence[] = [];
  let line = first;
  const collect: Visitor = (word, kind, role) => {
    if (word.text !== named.name || kind !== named.kind) return;
    found.push({ kind, name: word.text, role, line, span: spanAt(line, word) });
  };
  for (; line <= last; line++) visitNames(statements[line], collect);
  return found;
}

/** For a register that nothing declares, as in a fragment, its first write. */
export function definitionOf(syntax: ShaderSyntax, named: Occurrence): Occurrence | null {
  if (named.role === 'definition') return named;
  const nearby = named.kind === 'value' ? definitionAbove(syntax, named) : null;
  if (nearby) return nearby;
  const all = occurrencesOf(syntax, named);
  return (
    all.find(({ role }) => role === 'definition') ??
    all.find(({ role }) => role === 'write') ??
    null
  );
}

/** Most values are defined just above their use, so this answers without reading the rest. */
function definitionAbove(syntax: ShaderSyntax, named: Occurrence): Occurrence | null {
  const { statements } = syntax;
  for (let line = named.line; line >= 0 && statements[line].kind !== 'impl'; line--) {
    const statement = statements[line];
    const definition = statement.kind === 'instruction' ? statement.definition : null;
    if (definition?.text === named.name && definition.kind === 'value') {
      return { ...named, role: 'definition', line, span: spanAt(line, definition) };
    }
  }
  return null;
}

function reachOf(
  syntax: ShaderSyntax,
  { kind, name, line }: Pick<Occurrence, 'kind' | 'name' | 'line'>,
): Lines {
  const everything = { first: 0, last: syntax.lineCount - 1 };
  if (kind === 'function') return everything;
  const scope = scopeOf(syntax, line);
  if (kind !== 'variable') return scope;
  const { statements } = syntax;
  const bodyStart = statements.findIndex((statement) => statement.kind === 'impl');
  const isLocal = statements
    .slice(Math.max(scope.first, bodyStart), scope.last + 1)
    .some((statement) => statement.kind === 'variable' && statement.name.text === name);
  return isLocal ? scope : everything;
}
