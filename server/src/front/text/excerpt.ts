/** Tells text that was cut from a dump from text that someone typed, in which a gap is a mistake. */
import { type Statement, usesOf, valueDefinedBy } from './statement';

export interface Provenance {
  /** Every value that it defines has a number for a name, as Mesa prints it. */
  readonly isNumbered: boolean;
  /** It is numbered, and has no literal where Mesa would print a value. */
  readonly isPrinted: boolean;
  /** What shows that lines are missing, besides braces. */
  readonly cut: 'elision' | 'earlier-values' | 'snippets' | null;
}

export function provenanceOf(statements: readonly Statement[]): Provenance {
  const isNumbered = !statements.some(definesNamedValue);
  const isPrinted = isNumbered && !statements.some(hasLiteralOperand);
  const cut = statements.some(elides) ? 'elision' : isNumbered ? missingLines(statements) : null;
  return { isNumbered, isPrinted, cut };
}

/** A `...` for whole lines, or for a part of this one. */
export function elides({ kind, fault }: Statement): boolean {
  return kind === 'elision' || fault?.kind === 'elision';
}

/** NaN for a name that Mesa does not print. */
function numberOf(name: string): number {
  return Number(/^(?:%|ssa_|r)(\d+)$/.exec(name)?.[1]);
}

function definesNamedValue(statement: Statement): boolean {
  const name = valueDefinedBy(statement);
  return name !== null && Number.isNaN(numberOf(name));
}

function hasLiteralOperand(statement: Statement): boolean {
  if (statement.kind !== 'instruction' || statement.form === 'deref') return false;
  return statement.operands.some(({ kind }) => kind === 'literal');
}

function missingLines(statements: readonly Statement[]): Provenance['cut'] {
  const hasFunction = statements.some(({ kind }) => kind === 'impl');
  const start = statements.findIndex(valueDefinedBy);
  // One value can be missing through a slip, and so can one for each line that is too wrong to read.
  const above = statements.slice(0, Math.max(start, 0));
  const excused = Number(hasFunction) + above.filter(({ kind }) => kind === 'unreadable').length;
  if (countEarlierValues(statements) > excused) return 'earlier-values';
  return !hasFunction && repeatsValueAfterProse(statements) ? 'snippets' : null;
}

/** Those that it reads and does not define, with lower numbers than its first. Registers count too. */
function countEarlierValues(statements: readonly Statement[]): number {
  const defined = new Set(statements.flatMap((statement) => valueDefinedBy(statement) ?? []));
  const [first] = defined;
  const firstNumber = first === undefined ? Infinity : numberOf(first);
  const declaresRegisters = statements.some(({ kind }) => kind === 'register');
  const earlier = statements
    .flatMap(usesOf)
    .filter(({ kind, text }) =>
      kind === 'register' ? !declaresRegisters : numberOf(text) < firstNumber && !defined.has(text),
    );
  return new Set(earlier.map(({ text }) => text)).size;
}

/** As in a message that shows the same code before and after a change. */
function repeatsValueAfterProse(statements: readonly Statement[]): boolean {
  const lines = new Map<string, number>();
  let proseLine = -1;
  return statements.some((statement, line) => {
    if (statement.kind === 'foreign' || statement.kind === 'header') proseLine = line;
    const name = valueDefinedBy(statement);
    if (name === null) return false;
    const earlier = lines.get(name) ?? line;
    lines.set(name, line);
    return earlier < proseLine;
  });
}
