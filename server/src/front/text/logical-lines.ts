/** Joins what mail programs and terminals wrapped, and block comments and structs that span lines. */
import { isEvidence } from './boundaries';
import { parsePlainLine } from './line/parse-line';
import { PastedText, withoutColour } from './line/pasted-text';
import { afterLearnedPrefix, contentStart } from './line/prefix';
import { noRemarks } from './line/remarks';
import { trimmedEnd } from './line/scanner';
import { lengthWithoutEnding } from './physical-lines';
import {
  closesComment,
  countKnownWords,
  endsInKnownComment,
  mayContinue,
  type Piece,
  type Seam,
  seamsBetween,
  wantsMore,
} from './seams';
import type { ParsedLines } from './section';
import { blank, type Statement, structOpening, type Token, wrapped } from './statement';

/** The text of each statement that was joined from several lines, from its start on. */
export const joinedCode = new WeakMap<Statement, string>();

const mostWrappedLines = 200;
const mostLinesAfterComment = 8;
const longestJoin = 20_000;
/** Each seam can double the readings. Those that are nearly all of one kind are the likely ones. */
const mostReadings = 8;

/** Returns `alone` when nothing joins. `prefix` is null above the first `shader:` line. */
export function joinLines(
  lines: readonly string[],
  { alone, notable }: ParsedLines,
  prefix: string | null,
): readonly Statement[] {
  const statements = joinEach(lines, alone, notable, prefix ?? '');
  if (prefix !== null || statements === alone || statements.some(isEvidence)) return statements;
  // Beside a shader, NIR in a comment is commented out. With none, it is quoted from C.
  return joinEach(lines, withoutCommentOpenings(lines, alone), notable, '');
}

/** Only comments with a margin of `*` are opened up, as Mesa's sources write them. */
function withoutCommentOpenings(
  lines: readonly string[],
  alone: readonly Statement[],
): Statement[] {
  return alone.map((statement, line) => {
    const opens = statement.kind === 'blank' && statement.remarks?.opensComment;
    return opens && /^\s*\*(?!\/)/.test(lines.at(line + 1) ?? '*') ? blank : statement;
  });
}

function joinEach(
  lines: readonly string[],
  alone: readonly Statement[],
  notable: readonly number[],
  prefix: string,
): readonly Statement[] {
  const joiner = new Joiner(lines, alone, prefix);
  let statements: Statement[] | null = null;
  let lastJoined = -1;
  for (const line of notable) {
    const joined = line > lastJoined && joiner.joinFrom(line);
    if (!joined) continue;
    statements ??= alone.slice();
    statements[line] = joined.statement;
    statements.fill(joined.filler, line + 1, joined.last + 1);
    lastJoined = joined.last;
  }
  return statements ?? alone;
}

interface Joined {
  readonly statement: Statement;
  readonly last: number;
  /** What the later lines become. */
  readonly filler: Statement;
}

/** One way to read a statement's lines so far. */
interface Reading {
  readonly seams: readonly Seam[];
  readonly pasted: PastedText | null;
  readonly statement: Statement;
}

function place(statement: Statement, pasted: PastedText): void {
  joinedCode.set(statement, pasted.text.slice(statement.start));
  pasted.restoreSpans(statement);
}

class Joiner {
  /** Characters left to parse. Each attempt starts afresh, so odd text could take very long. */
  private effort: number;

  constructor(
    private readonly lines: readonly string[],
    private readonly alone: readonly Statement[],
    private readonly prefix: string,
  ) {
    this.effort = 4_000_000 + 400 * lines.length;
  }

  joinFrom(first: number): Joined | null {
    const head = this.alone[first];
    if (head === structOpening) return this.joinStruct(first);
    if (head.kind === 'foreign') return null;
    if (head.remarks?.opensComment) {
      return (head.kind === 'blank' ? null : this.joinWrapped(first)) ?? this.joinComment(first);
    }
    const next = this.alone.at(first + 1);
    const mayGoOn = head.fault || mayContinue(next) || next?.kind === 'blank';
    return mayGoOn ? this.joinWrapped(first) : null;
  }

  /** The members are passed over, since derefs give the type of each that is used. */
  private joinStruct(first: number): Joined | null {
    let last = first + 1;
    const isClose = (): boolean => this.alone.at(last)?.kind === 'close';
    while (!isClose() && /;\s*$/.test(withoutColour(this.lines.at(last) ?? ''))) last++;
    return isClose() ? { statement: blank, last, filler: blank } : null;
  }

  /** Takes as many lines as still give a sound statement. */
  private joinWrapped(first: number): Joined | null {
    let readings: Reading[] = [{ seams: [], pasted: null, statement: this.alone[first] }];
    let best: Joined | null = null;
    const end = Math.min(this.lines.length, first + mostWrappedLines);
    for (let line = first + 1; line < end && readings.length > 0 && this.effort >= 0; line++) {
      const extended = readings.flatMap((reading) => this.extend(reading, first, line));
      const [likeliest] = extended
        .filter((reading) => reading.isSound)
        .sort((a, b) => countKnownWords(b.statement) - countKnownWords(a.statement));
      if (likeliest) {
        place(likeliest.statement, likeliest.pasted!);
        best = { statement: likeliest.statement, last: line, filler: wrapped };
      }
      readings = extended.toSpliced(mostReadings / 2, extended.length - mostReadings);
    }
    return best;
  }

  /** The readings that take in one more line, those with a cut first. */
  private extend(before: Reading, first: number, line: number): (Reading & { isSound: boolean })[] {
    const soFar = before.pasted?.text ?? this.lines[first];
    if (soFar.length + this.lines[line].length > longestJoin) return [];
    const inComment =
      !before.statement.fault && /\/\/\s*\S/.test(soFar.slice(before.statement.end));
    return seamsBetween(before.statement, this.piece(line - 1), this.piece(line)).map((seam) => {
      const seams = [...before.seams, seam];
      const pasted = this.textAcross(first, seams);
      const statement = parsePlainLine(pasted.text, this.prefix);
      this.effort -= pasted.text.length;
      // Nearly any text passes for a header line, which must not hide a mistake.
      const hidesMistake = statement.kind === 'header' && this.alone[first].kind !== 'header';
      const isSound =
        !statement.fault &&
        statement.kind !== 'foreign' &&
        !statement.remarks?.opensComment &&
        !hidesMistake &&
        (!inComment || endsInKnownComment(pasted.text));
      return { seams, pasted, statement, isSound };
    });
  }

  private piece(line: number): Piece {
    const plain = withoutColour(this.lines[line]);
    const text = plain.slice(0, lengthWithoutEnding(plain));
    return { text, content: text.slice(contentStart(text, this.prefix)), alone: this.alone[line] };
  }

  private textAcross(first: number, seams: readonly Seam[]): PastedText {
    const pasted = this.startText(first, seams[0] === 'cut');
    seams.forEach((seam, index) => {
      this.addLine(pasted, first + 1 + index, first, seam, seams[index + 1] === 'cut');
    });
    return pasted;
  }

  private startText(first: number, keepSpaces = false): PastedText {
    const pasted = new PastedText();
    pasted.add(this.lines[first], 0, 0, this.plainEnd(first, keepSpaces));
    return pasted;
  }

  private addLine(
    pasted: PastedText,
    line: number,
    first: number,
    seam: Seam,
    keepSpaces = false,
  ): void {
    const plain = withoutColour(this.lines[line]);
    const from =
      seam === 'cut'
        ? Math.max(0, afterLearnedPrefix(plain, this.prefix))
        : contentStart(plain, this.prefix);
    if (seam === 'space') pasted.text += ' ';
    pasted.add(this.lines[line], line - first, from, this.plainEnd(line, keepSpaces));
  }

  private plainEnd(line: number, keepSpaces: boolean): number {
    const plain = withoutColour(this.lines[line]);
    return keepSpaces ? lengthWithoutEnding(plain) : trimmedEnd(plain);
  }

  private joinComment(first: number): Joined {
    let last = first + 1;
    while (last < this.lines.length && !/\/\*|\*\//.test(this.lines[last])) last++;
    if (!closesComment(this.lines[last] ?? '')) {
      return { statement: this.unclosedComment(first), last: first, filler: blank };
    }
    const straySettings = this.settingsBetween(first, last);
    const pasted = this.startText(first);
    this.addLine(pasted, last, first, 'space');
    let statement = parsePlainLine(pasted.text, this.prefix);
    for (let more = 0; more < mostLinesAfterComment && last + 1 < this.lines.length; more++) {
      const isUnfinished =
        statement.fault !== null && wantsMore(statement, this.piece(last), this.piece(last + 1));
      if (!statement.remarks?.opensComment && !isUnfinished) break;
      this.addLine(pasted, ++last, first, 'space');
      statement = parsePlainLine(pasted.text, this.prefix);
    }
    place(statement, pasted);
    if (straySettings) {
      statement = { ...statement, remarks: { ...noRemarks, ...statement.remarks, straySettings } };
    }
    return { statement, last, filler: wrapped };
  }

  /** Only the first and last line of a comment are read. A `// nirls:` between is commented out. */
  private settingsBetween(first: number, last: number): Token | null {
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
