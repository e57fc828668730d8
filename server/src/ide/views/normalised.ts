/** A shader's source and machine code as texts whose diff ignores renumbering. */
import { createHash } from 'node:crypto';
import type { CompileResult } from '../../compile/result';
import type { ShaderSyntax } from '../../syntax/shader-syntax';
import type { InstructionStatement, Statement, Word } from '../../syntax/statement';
import { visitNames } from '../names';
import { tidied } from '../statements';

/**
 * The code alone, with each value named after what defines it. Numbering values in order would let
 * one added instruction change every later line; a name made from the operation and its sources'
 * operations changes only next to a real difference.
 */
export function normalisedSource(syntax: ShaderSyntax): string {
  const { statements } = syntax;
  const names = new Map<string, string>();
  const lines: string[] = [];
  let depth = 0;
  for (const [line, statement] of statements.entries()) {
    if (line === 0 || statement.kind === 'impl') nameValues(statements, line, names);
    if (!isCode(statement)) continue;
    const text = renamedCode(syntax.lineText(line), statement, names);
    if (text.startsWith('}')) depth = Math.max(depth - 1, 0);
    lines.push('    '.repeat(depth) + text);
    if (['impl', 'if', 'loop', 'else', 'continue-construct'].includes(statement.kind)) depth++;
  }
  return `${lines.join('\n')}\n`;
}

function isCode({ kind }: Statement): boolean {
  return !['blank', 'wrapped', 'foreign', 'fence', 'header', 'block'].includes(kind);
}

/** Names the values of the function that starts at a line. */
function nameValues(
  statements: readonly Statement[],
  first: number,
  names: Map<string, string>,
): void {
  const definitions = new Map<string, InstructionStatement>();
  for (let line = first; line < statements.length; line++) {
    const statement = statements[line];
    if (statement.kind === 'impl' && line > first) break;
    if (statement.kind === 'instruction' && statement.definition?.kind === 'value') {
      definitions.set(statement.definition.text, statement);
    }
  }
  const taken = new Map<string, number>();
  for (const [name, statement] of definitions) {
    const sources = statement.operands.map((operand) => {
      const source = definitions.get(operand.text);
      return [source ? essence(source) : operand.text, operand.suffix?.text];
    });
    const digest = createHash('sha1')
      .update(JSON.stringify([essence(statement), sources]))
      .digest('hex');
    const stem = `%${statement.opcode.text.replace(/^load_/, '')}_${digest.slice(0, 3)}`;
    const repeats = taken.get(stem) ?? 0;
    taken.set(stem, repeats + 1);
    names.set(name, repeats === 0 ? stem : `${stem}_${repeats + 1}`);
  }
}

/** What an instruction is, apart from its sources and where its words stand. */
function essence({ opcode, detail }: InstructionStatement): string {
  const skipPlace = (key: string, value: unknown): unknown =>
    ['line', 'start', 'end'].includes(key) ? undefined : value;
  return opcode.text + JSON.stringify(detail, skipPlace);
}

function renamedCode(
  text: string,
  statement: Statement,
  names: ReadonlyMap<string, string>,
): string {
  const renamed: [Word, string][] = [];
  visitNames(statement, (word, kind) => {
    const name = kind === 'block' ? 'b' : kind === 'value' ? names.get(word.text) : undefined;
    if (name && word.line === 0) renamed.push([word, name]);
  });
  let code = '';
  let column = statement.start;
  for (const [word, name] of renamed.sort(([first], [second]) => first.start - second.start)) {
    code += text.slice(column, word.start) + name;
    column = word.end;
  }
  return tidied(code + text.slice(column, statement.end));
}

/** The listing without register and label numbers, which any small change shuffles. */
export function normalisedCode({ listing, files }: CompileResult): string {
  const prefixes = new Set(
    files.flatMap(({ registerNames }) => /^[$A-Za-z]+(?=\d)/.exec(registerNames[0] ?? '') ?? []),
  );
  const prefix = ['\\.L', ...[...prefixes].map((text) => text.replace('$', '\\$'))].join('|');
  const numbered = new RegExp(`(?<![\\w$])(${prefix})(\\d+|\\[\\d+:\\d+\\])`, 'g');
  return (listing ?? [])
    .map(({ text, line }) => `${line < 0 ? '' : '    '}${text.replace(numbered, '$1#')}\n`)
    .join('');
}
