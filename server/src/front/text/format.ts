/**
 * Lays out typed NIR. It changes only spacing, and only on lines that are out of place: any of the
 * layouts that Mesa's releases print is left alone, as are logs, and lines with mistakes.
 */
import { parseDocument } from './document';
import { skipSpaces } from './line/scanner';
import { mayContinue } from './seams';
import type { NirDocument, ShaderSyntax } from './shader-syntax';
import type { InstructionStatement, Statement } from './statement';

export interface FormattedLine {
  /** In the document. */
  readonly line: number;
  readonly text: string;
}

/** Formatting would change what the text means, which is a fault in the formatter. */
export class FormatError extends Error {
  constructor(line: number) {
    super(`formatting would change how line ${line + 1} is read, so nothing was changed`);
  }
}

/** The lines that change. No line is added or removed. Throws `FormatError`. */
export function formatLines(document: NirDocument): FormattedLine[] {
  const changed = document.shaders.flatMap((shader) => (shader.whole ? formatShader(shader) : []));
  if (changed.length > 0) checkSameMeaning(document, withLines(document.text(), changed));
  return changed;
}

export function formatText(text: string): string {
  return withLines(text, formatLines(parseDocument(text)));
}

function withLines(text: string, changed: readonly FormattedLine[]): string {
  const parts = text.split(/(\r\n?|\n)/);
  for (const { line, text } of changed) parts[line * 2] = text;
  return parts.join('');
}

export function checkSameMeaning(document: NirDocument, formatted: string): void {
  const [before, after] = [document.shaders, parseDocument(formatted).shaders];
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const [old, fresh] = [before.at(index), after.at(index)];
    const firstLine = (old ?? fresh)!.firstLine;
    if (old?.firstLine !== fresh?.firstLine || old?.lineCount !== fresh?.lineCount) {
      throw new FormatError(firstLine);
    }
    const { statements } = fresh!;
    const line = old!.statements.findIndex(
      (each, at) => meaningOf(each) !== meaningOf(statements[at]),
    );
    if (line >= 0) throw new FormatError(firstLine + line);
  }
}

/** A statement without its columns, and without the spacing inside an index's value. */
function meaningOf(statement: Statement): string {
  const withoutColumns = (key: string, value: unknown): unknown =>
    key === 'start' || key === 'end' ? undefined : value;
  return JSON.stringify(statement, withoutColumns).replace(/\s|\\t/g, '');
}

function formatShader(shader: ShaderSyntax): FormattedLine[] {
  const { statements } = shader;
  const oldDialect = statements.some(
    (statement) =>
      statement.kind === 'instruction' && statement.definition?.text.startsWith('ssa_'),
  );
  const unit = oldDialect ? '\t' : '    ';
  const changed: FormattedLine[] = [];
  let depth = 0;
  for (let line = 0; line < statements.length; line++) {
    const statement = statements[line];
    const { kind } = statement;
    const divides = kind === 'else' || kind === 'continue-construct';
    if (kind === 'close' || divides) depth = Math.max(0, depth - 1);
    const pasted = shader.lineText(line);
    const free = !statement.fault && !mayRunOn(statements, line);
    const text = free ? formatLine(pasted, statement, unit.repeat(depth), oldDialect) : pasted;
    if (text !== pasted) changed.push({ line: shader.firstLine + line, text });
    if (kind === 'impl' || kind === 'if' || kind === 'loop' || divides) depth++;
  }
  return changed;
}

/** A line's length tells whether a terminal can have cut it, so such a line keeps its length. */
function mayRunOn(statements: readonly Statement[], line: number): boolean {
  const next = statements.at(line + 1);
  return next?.kind === 'wrapped' || (mayContinue(next) && statements[line].kind !== 'blank');
}

function formatLine(
  pasted: string,
  statement: Statement,
  margin: string,
  oldDialect: boolean,
): string {
  const start = skipSpaces(pasted, 0);
  const leading = pasted.slice(0, start);
  // Mesa indents these further, to the column of the opcodes around them.
  const aligned = !oldDialect && leading.startsWith(margin) && /^ *$/.test(leading);
  if (statement.kind === 'blank') {
    const comment = /^\/[/*]/.test(pasted.slice(start, start + 2));
    return comment && !leading.startsWith(margin) && margin !== ''
      ? margin + pasted.slice(start)
      : pasted;
  }
  // A log prefix, a colour or a comment before the code.
  if (statement.end === 0 || statement.start !== start || pasted.includes('\x1b')) return pasted;
  if (statement.kind === 'header' || statement.kind === 'elision') return pasted;
  const code = pasted.slice(start, statement.end);
  const rest = pasted.slice(statement.end);
  const byteOrderMark = leading.startsWith('\ufeff') ? '\ufeff' : '';
  const keepsIndent = aligned && statement.kind === 'instruction' && !statement.definition;
  return (
    (keepsIndent ? leading : byteOrderMark + margin) +
    (code.includes('/*') ? code : spaceCode(code, statement)) +
    rest
  );
}

function spaceCode(code: string, statement: Statement): string {
  switch (statement.kind) {
    case 'instruction':
      return spaceInstruction(code, statement);
    case 'else':
      return '} else {';
    case 'continue-construct':
      return '} continue {';
    case 'if':
    case 'loop':
    case 'impl':
      return code.replace('{', ' {').replace(/\s+/g, ' ');
    case 'block':
      return code.replace(/\s+/g, ' ').replace(' :', ':');
    default:
      return code;
  }
}

/** The spaces before a definition's name are kept, since Mesa aligns the names with them. */
function spaceInstruction(code: string, { definition, form }: InstructionStatement): string {
  const equals = definition ? code.indexOf('=') : -1;
  const head = definition ? `${code.slice(0, equals).trimEnd()} = ` : '';
  const operation = code.slice(equals + 1).trim();
  // The names of variables and functions can hold any punctuation.
  if (form === 'deref' || form === 'call') return head + operation;
  const spaced = operation
    .replace(/\s+/g, ' ')
    .replace(/ ?, ?/g, ', ')
    .replace(/\( /g, '(')
    .replace(/ \)/g, ')')
    .replace(/\)\(/g, ') (')
    .replace(/^(@\w+|load_const)\(/, '$1 (');
  return head + (form === 'phi' ? spaced.replace(/ ?: ?/g, ': ') : spaced).trimEnd();
}
