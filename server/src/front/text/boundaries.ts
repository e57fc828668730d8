/** Finds where shaders start and end among the statements of a log. */
import { limits } from '../../base/limits';
import { knownHeaderKeys } from './line/parse-line';
import { withoutColour } from './line/pasted-text';
import { prefixPattern } from './line/prefix';
import type { Lines } from './shader-syntax';
import type { Statement } from './statement';

const shaderLine = /(?<!\w)shader:\s{0,8}MESA_SHADER_\w*\s*(?:$|\/[/*])/;
const longestPrefix = 300;

/** When the line is a `shader:` line: the pattern of the log prefix before it. Otherwise null. */
export function prefixOfShaderLine(pasted: string): string | null {
  if (pasted.length > limits.lineLength || !pasted.includes('shader:')) return null;
  const text = withoutColour(pasted);
  const match = shaderLine.exec(text.slice(0, longestPrefix + 100));
  if (!match || /^\s*\/[/*]/.test(text)) return null;
  return prefixPattern(text.slice(0, match.index));
}

/** Only NIR looks like this, so it starts a shader even without a header. */
export function isEvidence(statement: Statement): boolean {
  switch (statement.kind) {
    case 'instruction':
      if (statement.definition?.kind === 'value') return statement.definition.components > 0;
      return (
        !statement.fault && (statement.form === 'intrinsic' || statement.operands.some(isOldValue))
      );
    case 'variable':
    case 'register':
    case 'function':
      return true;
    case 'impl':
    case 'block':
    case 'if':
    case 'loop':
      return !statement.fault;
    default:
      return false;
  }
}

function isOldValue({ text }: { text: string }): boolean {
  return text.startsWith('ssa_');
}

/** NIR when it stands next to some. */
function isCode(statement: Statement): boolean {
  if (statement.kind === 'header') return knownHeaderKeys.test(statement.key.text);
  return statement.kind !== 'blank' && statement.kind !== 'foreign' && statement.kind !== 'fence';
}

/**
 * `statements` run from one `shader:` line to the next, or are those before the first, and then
 * `headed` is false. After the headed shader there may be others, and fragments, without a header.
 */
export function findShaders(statements: readonly Statement[], headed: boolean): Lines[] {
  const ranges: Lines[] = [];
  let first = headed ? 0 : nextStart(statements, 0, true);
  while (first < statements.length) {
    const last = lastLineOf(statements, first, headed && first === 0);
    ranges.push({ first, last });
    first = nextStart(statements, last + 1, false);
  }
  return ranges;
}

/** Doubtful lines directly before the evidence belong to the shader. */
function nextStart(statements: readonly Statement[], from: number, opensFile: boolean): number {
  let doubtful = -1;
  let onlyCode = opensFile;
  for (let line = from; line < statements.length; line++) {
    const statement = statements[line];
    if (statement.kind === 'wrapped') continue;
    if (isEvidence(statement)) return doubtful < 0 ? line : doubtful;
    if (isCode(statement)) {
      if (doubtful < 0) doubtful = line;
    } else if (statement.kind !== 'blank' && (statement.kind !== 'header' || doubtful < 0)) {
      doubtful = -1;
      onlyCode = false;
    }
  }
  // A file of nothing but mistakes is someone's first lines, who needs to see the errors.
  return onlyCode && doubtful >= 0 ? doubtful : statements.length;
}

function lastLineOf(statements: readonly Statement[], first: number, headed: boolean): number {
  const implemented = new Set<string>();
  let last = first;
  let depth = 0;
  /** The line that closed the latest function, while no other is open. */
  let closedAt = -1;
  let interrupted = false;
  for (let line = first; line < statements.length; line++) {
    const statement = statements[line];
    const { kind } = statement;
    if (kind === 'blank') continue;
    if (kind === 'fence' && !headed) break;
    if (kind === 'foreign' || kind === 'fence' || (kind === 'header' && closedAt >= 0)) {
      interrupted = true;
      continue;
    }
    if (kind === 'header' && !isCode(statement) && statements[last].kind !== 'header') continue;
    if (closedAt >= 0) {
      if (kind === 'impl' && implemented.has(statement.name.text)) return closedAt;
      if (kind === 'impl') closedAt = -1;
      else if (kind === 'function') interrupted = false;
      else if (interrupted && isEvidence(statement)) break;
      else if (interrupted || (kind !== 'close' && !isEvidence(statement))) continue;
    }
    last = line;
    if (statement.remarks?.closesString) break;
    if (kind === 'impl') implemented.add(statement.name.text);
    if (kind === 'impl' || kind === 'if' || kind === 'loop') depth++;
    if (kind === 'close' && --depth === 0 && implemented.size > 0) {
      closedAt = line;
      interrupted = false;
    }
  }
  return last;
}
