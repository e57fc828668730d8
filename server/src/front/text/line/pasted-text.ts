/** Text put together from parts of the pasted lines, and the way back to their columns. */
import type { Span } from '../../../base/diagnostic';
import { lastStartingBy } from '../physical-lines';

/** A run of the text that starts at `offset`, and came from `column` of `line`. */
interface Piece {
  readonly offset: number;
  readonly line: number;
  readonly column: number;
}

/** The escape character is often lost on the way, or spelt out. */
export const colourEscape =
  // eslint-disable-next-line no-control-regex
  /\x1b\[[\d;]{0,30}[mK]|(?:\^\[|\\033|\\x1b|\\e|[\u241b\ufffd])?\[\d[\d;]{0,30}m/g;

export function hasColour(text: string): boolean {
  return text.includes('[') && text.search(colourEscape) >= 0;
}

export function withoutColour(text: string): string {
  return text.includes('[') ? text.replace(colourEscape, '') : text;
}

export class PastedText {
  text = '';
  private readonly pieces: Piece[] = [];

  /** Adds a line without its colour escapes. `from` and `to` do not count those either. */
  add(pasted: string, line: number, from = 0, to = Infinity): void {
    let column = 0;
    let plainColumn = 0;
    const addUpTo = (end: number): void => {
      const first = column + Math.max(0, from - plainColumn);
      const last = Math.min(end, column + to - plainColumn);
      plainColumn += end - column;
      if (first >= last) return;
      this.pieces.push({ offset: this.text.length, line, column: first });
      this.text += pasted.slice(first, last);
    };
    for (const escape of pasted.matchAll(colourEscape)) {
      addUpTo(escape.index);
      column = escape.index + escape[0].length;
    }
    addUpTo(pasted.length);
  }

  /** Moves every span in something freshly parsed from `text` to where it was pasted. */
  restoreSpans(parsed: object, done = new Set<object>()): void {
    if (done.has(parsed)) return;
    done.add(parsed);
    if ('start' in parsed && 'line' in parsed && (parsed as Span).end > 0) {
      Object.assign(parsed, this.pastedSpan(parsed as Span));
    }
    for (const part of Object.values(parsed)) {
      if (typeof part === 'object' && part !== null) this.restoreSpans(part, done);
    }
  }

  /** A span that crosses lines keeps the part on its first. */
  private pastedSpan({ start, end }: Span): Span {
    const first = this.pieceAt(start);
    let last = this.pieceAt(Math.max(start, end - 1));
    const { line, column, offset } = this.pieces[first];
    while (this.pieces[last].line !== line) end = this.pieces[last--].offset - 1;
    const pastedStart = column + start - offset;
    const pastedEnd = this.pieces[last].column + end - this.pieces[last].offset;
    return { line, start: pastedStart, end: Math.max(pastedStart, pastedEnd) };
  }

  private pieceAt(offset: number): number {
    return lastStartingBy(this.pieces, offset, (piece) => piece.offset);
  }
}
