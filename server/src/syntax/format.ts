/**
 * Lays out typed NIR. It changes only spacing, and only on lines that are out of place: any of the
 * layouts that Mesa's releases print is left alone, as are logs, and lines with mistakes.
 */
import { parseDocument } from './document';
import { skipSpaces } from './line/scanner';
import type { NirDocument, ShaderSyntax } from './shader-syntax';
import type { InstructionStatement, Statement } from './statement';

export interface FormattedLine {
  /** In the document. */
  readonly line: number;
  readonly text: string;
}

/** The lines that change. No line is added or removed. */
export function formatLines(document: NirDocument): FormattedLine[] {
  return document.shaders.flatMap((shader) => (shader.whole ? formatShader(shader) : []));
}

export function formatText(text: string): string {
  const parts = text.split(/(\r\n?|\n)/);
  for (const changed of formatLines(parseDocument(text))) parts[changed.line * 2] = changed.text;
  return parts.join('');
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
    const free = !statement.fault && statements[line + 1]?.kind !== 'wrapped';
    const text = free ? formatLine(pasted, statement, unit.repeat(depth), oldDialect) : pasted;
    if (text !== pasted) changed.push({ line: shader.firstLine + line, text });
    if (kind === 'impl' || kind === 'if' || kind === 'loop' || divides) depth++;
  }
  return changed;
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
