/** Joins what mail programs and terminals wrapped, and block comments that span lines. */
import { parsePlainLine, unfinishedStatements } from './line/parse-line';
import { PastedText, withoutColour } from './line/pasted-text';
import { blank, wrapped } from './line/plain';
import { afterLearnedPrefix, contentStart } from './line/prefix';
import { noRemarks } from './line/remarks';
import { trimmedEnd } from './line/scanner';
import { lengthWithoutEnding } from './physical-lines';
import type { Statement, Word } from './statement';

const mostWrappedLines = 200;
const mostLinesAfterComment = 8;
const longestJoin = 20_000;
const narrowestTerminal = 60;
const usualTerminal = 80;

/** `alone` holds each line as it parses by itself, and is returned when nothing joins. */
export function joinLines(
  lines: readonly string[],
  alone: readonly Statement[],
  prefix: string,
): readonly Statement[] {
  const joiner = new Joiner(lines, alone, prefix);
  let statements: Statement[] | null = null;
  for (let line = 0; line < alone.length; line++) {
    const joined = joiner.joinFrom(line);
    if (!joined) continue;
    statements ??= alone.slice();
    statements[line] = joined.statement;
    statements.fill(joined.filler, line + 1, joined.last + 1);
    line = joined.last;
  }
  return statements ?? alone;
}

interface Joined {
  readonly statement: Statement;
  readonly last: number;
  /** What the later lines become. */
  readonly filler: Statement;
}

/** A line that stands on its own is never the rest of another. */
function mayContinue(statement: Statement | undefined): boolean {
  if (!statement) return false;
  if (statement.kind === 'instruction') {
    return statement.fault !== null && statement.definition?.lanes === 0;
  }
  return (
    statement.kind === 'foreign' || statement.kind === 'unreadable' || statement.kind === 'header'
  );
}

interface Widest {
  readonly length: number;
  /** A line of that length stops in the middle of a statement. */
  readonly cuts: boolean;
}

class Joiner {
  /** Characters left to parse. Each attempt starts afresh, so odd text could take very long. */
  private effort: number;
  private widest: Widest | null = null;

  constructor(
    private readonly lines: readonly string[],
    private readonly alone: readonly Statement[],
    private readonly prefix: string,
  ) {
    this.effort = 4_000_000 + 400 * lines.length;
  }

  joinFrom(first: number): Joined | null {
    const head = this.alone[first];
    if (head.kind === 'foreign') return null;
    if (head.remarks?.opensComment) return this.joinComment(first);
    if (!head.fault && !mayContinue(this.alone[first + 1])) return null;
    if (this.fillsTerminal(first)) {
      const joined = this.joinWrapped(first, true);
      if (joined) return joined;
    }
    return head.kind === 'blank' ? null : this.joinWrapped(first, false);
  }

  /** Takes as many lines as still give a sound statement. A terminal cuts in mid-word. */
  private joinWrapped(first: number, cutByTerminal: boolean): Joined | null {
    let statement = this.alone[first];
    let best: Joined | null = null;
    let pasted: PastedText | null = null;
    const end = Math.min(this.lines.length, first + mostWrappedLines);
    for (let line = first + 1; line < end && this.effort >= 0; line++) {
      const goesOn = cutByTerminal ? this.wasCut(statement, line) : this.wantsMore(statement, line);
      const length = (pasted?.text ?? this.lines[first]).length + this.lines[line].length;
      if (!goesOn || length > longestJoin) break;
      pasted ??= this.startText(first, cutByTerminal);
      this.addLine(pasted, line, first, cutByTerminal);
      statement = parsePlainLine(pasted.text, this.prefix);
      this.effort -= pasted.text.length;
      if (statement.fault || statement.kind === 'foreign') continue;
      // Nearly any text passes for a header line, which must not hide a mistake.
      if (statement.kind === 'header' && this.alone[first].kind !== 'header') continue;
      pasted.restoreSpans(statement);
      best = { statement, last: line, filler: wrapped };
    }
    return best;
  }

  /** Whether `line` is the rest of a statement that reached the terminal's edge. */
  private wasCut(statement: Statement, line: number): boolean {
    if (!this.fillsTerminal(line - 1)) return false;
    const next = this.alone[line];
    return statement.fault !== null || (mayContinue(next) && next.kind !== 'header');
  }

  /** Whether `line` is the rest of a statement that was broken at a space. */
  private wantsMore(statement: Statement, line: number): boolean {
    const next = this.alone[line];
    const plain = withoutColour(this.lines[line]);
    const content = plain.slice(contentStart(plain, this.prefix));
    // Alone, the end of an initializer reads as a timestamp or a closing brace.
    const numbers = statement.kind === 'variable' ? /^[\d\s.,{}e+-]+$/ : /^\d+\.\d+\s*$/;
    const values = statement.fault && numbers.test(content);
    if (!mayContinue(next) && !values) return false;
    if (unfinishedStatements.has(statement)) return true;
    const before = this.lines[line - 1];
    if (statement.fault) {
      return statement.kind === 'unreadable' && statement === this.alone[line - 1];
    }
    if (before.includes('//')) return before.endsWith('//', trimmedEnd(before));
    return statement.kind !== 'header' && /^[(=,]|^compact\b/.test(content);
  }

  private startText(first: number, keepSpaces: boolean): PastedText {
    const pasted = new PastedText();
    pasted.add(this.lines[first], 0, 0, this.plainEnd(first, keepSpaces));
    return pasted;
  }

  private addLine(pasted: PastedText, line: number, first: number, cutByTerminal: boolean): void {
    const plain = withoutColour(this.lines[line]);
    const from = cutByTerminal
      ? Math.max(0, afterLearnedPrefix(plain, this.prefix))
      : contentStart(plain, this.prefix);
    if (!cutByTerminal) pasted.text += ' ';
    pasted.add(this.lines[line], line - first, from, this.plainEnd(line, cutByTerminal));
  }

  private plainEnd(line: number, keepSpaces: boolean): number {
    const plain = withoutColour(this.lines[line]);
    return keepSpaces ? lengthWithoutEnding(plain) : trimmedEnd(plain);
  }

  /** A terminal's width shows as the greatest length of a line, where it cuts some statement short. */
  private fillsTerminal(line: number): boolean {
    if (this.lines[line].length < narrowestTerminal) return false;
    this.widest ??= this.findWidest();
    const { length, cuts } = this.widest;
    if (lengthWithoutEnding(this.lines[line]) !== length) return false;
    const bareInstruction =
      this.alone[line].kind === 'instruction' && this.alone[line].end === length;
    return cuts || (length === usualTerminal && bareInstruction);
  }

  private findWidest(): Widest {
    const widest = { length: 0, cuts: false };
    this.lines.forEach((text, line) => {
      const length = lengthWithoutEnding(text);
      if (length > widest.length) Object.assign(widest, { length, cuts: false });
      if (length === widest.length && this.alone[line].fault && mayContinue(this.alone[line + 1])) {
        widest.cuts = true;
      }
    });
    return widest;
  }

  /** A second opening before the close means that the first was cut off. */
  private joinComment(first: number): Joined {
    let last = first + 1;
    while (last < this.lines.length && !/\/\*|\*\//.test(this.lines[last])) last++;
    const closes = /\/\*|\*\//.exec(this.lines[last] ?? '')?.[0] === '*/';
    if (!closes) return { statement: this.unclosedComment(first), last: first, filler: blank };
    const straySettings = this.settingsBetween(first, last);
    const pasted = this.startText(first, false);
    this.addLine(pasted, last, first, false);
    let statement = parsePlainLine(pasted.text, this.prefix);
    for (let more = 0; more < mostLinesAfterComment && last + 1 < this.lines.length; more++) {
      const isUnfinished = statement.fault !== null && this.wantsMore(statement, last + 1);
      if (!statement.remarks?.opensComment && !isUnfinished) break;
      this.addLine(pasted, ++last, first, false);
      statement = parsePlainLine(pasted.text, this.prefix);
    }
    pasted.restoreSpans(statement);
    if (straySettings) {
      statement = { ...statement, remarks: { ...noRemarks, ...statement.remarks, straySettings } };
    }
    return { statement, last, filler: wrapped };
  }

  /** Only the first and last line of a comment are read. A `// nirls:` between is commented out. */
  private settingsBetween(first: number, last: number): Word | null {
    const opensSettings = Boolean(this.alone[first].remarks?.settings);
    for (let line = first + 1; line < last; line++) {
      const text = this.lines[line];
      if (this.alone[line].remarks?.straySettings || (opensSettings && text.includes('='))) {
        return { line: line - first, start: 0, end: trimmedEnd(text), text };
      }
    }
    return null;
  }

  private unclosedComment(line: number): Statement {
    const head = this.alone[line];
    const start = this.lines[line].lastIndexOf('/*');
    const fault = { line: 0, start, end: start + 2, message: "this '/*' is never closed" };
    return head.kind === 'blank' ? { ...head, kind: 'unreadable', fault } : { ...head, fault };
  }
}
