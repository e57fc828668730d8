/** A shader's statements as lines of code in which the names of values and blocks can be exchanged. */
import { parsePlainLine } from '../../front/text/line/parse-line';
import { withoutColour } from '../../front/text/line/pasted-text';
import { joinedCode } from '../../front/text/logical-lines';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import type { Statement, Token } from '../../front/text/statement';
import { visitNames } from '../names';
import { tidied } from '../statements';

export interface LocalName {
  readonly text: string;
  /** Differs for the same name in two functions. */
  readonly key: string;
}

export interface SourceLine {
  readonly depth: number;
  /** The code around the names, so one more than there are names. */
  readonly pieces: readonly string[];
  readonly names: readonly LocalName[];
  /** The first name, if the line defines it. */
  readonly defined: LocalName | null;
}

const notCode: readonly Statement['kind'][] = ['blank', 'wrapped', 'foreign', 'fence'];
const closing: readonly Statement['kind'][] = ['close', 'else', 'continue-construct'];
const opening: readonly Statement['kind'][] = ['impl', 'if', 'loop', 'else', 'continue-construct'];

export function sourceLinesOf(syntax: ShaderSyntax): SourceLine[] {
  const lines: SourceLine[] = [];
  let [depth, scope] = [0, ''];
  syntax.statements.forEach((statement, line) => {
    if (notCode.includes(statement.kind)) return;
    if (statement.kind === 'impl') scope = statement.name.text;
    if (closing.includes(statement.kind)) depth = Math.max(depth - 1, 0);
    const code = joinedCode.get(statement) ?? syntax.lineText(line).slice(statement.start);
    lines.push({ depth, ...cutAtNames(tidied(withoutColour(code)), scope) });
    if (opening.includes(statement.kind)) depth++;
  });
  return lines;
}

/** Parsed afresh, since the statement's own columns are those of the text as pasted. */
function cutAtNames(code: string, scope: string): Omit<SourceLine, 'depth'> {
  const statement = parsePlainLine(code, '');
  const words: Token[] = [];
  let defines = false;
  visitNames(statement, (word, kind, role) => {
    if (kind !== 'value' && kind !== 'block') return;
    words.push(word);
    defines ||= role === 'definition';
  });
  words.sort((first, second) => first.start - second.start);
  const isSound = statement.end > 0 && !statement.fault;
  const whole = isSound ? code.slice(0, statement.end) + meaningfulComment(statement, code) : code;
  const pieces = [...words, null].map((word, at) => whole.slice(words[at - 1]?.end, word?.start));
  const names = words.map(({ text }) => ({ text, key: `${scope} ${text}` }));
  return { pieces, names, defined: defines ? names[0] : null };
}

/** Float controls, a texture's shape and the names of old indices all stand in comments. */
function meaningfulComment(statement: Statement, code: string): string {
  const comment = code.slice(statement.end);
  const hasMeaning = /\/\/ (?:exact|no-[a-z]+|preserve:)|\bdim=|\/\* [\w-]+=/.test(comment);
  return statement.kind === 'instruction' && hasMeaning ? comment : '';
}

/** `nameOf` gives what to write for each name. */
export function printLine(
  { depth, pieces, names }: SourceLine,
  nameOf: (name: LocalName) => string,
): string {
  const code = pieces.map((piece, at) => (at < names.length ? piece + nameOf(names[at]) : piece));
  return '    '.repeat(depth) + code.join('').trimEnd();
}
