import { didYouMean } from '../../../base/wording';
import type { SyntaxFault, Token } from '../statement';

export const enum Char {
  End = -1,
  Bang = 33,
  Percent = 37,
  Ampersand = 38,
  Open = 40,
  Close = 41,
  Star = 42,
  Plus = 43,
  Comma = 44,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Colon = 58,
  Equals = 61,
  At = 64,
  OpenSquare = 91,
  CloseSquare = 93,
  OpenBrace = 123,
  CloseBrace = 125,
}

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Web pages and mail turn spaces into non-breaking ones, and add invisible characters. */
export function isSpace(code: number): boolean {
  if (code < 0xa0) return code === 32 || (code >= 9 && code <= 13);
  return (
    code === 0xa0 ||
    (code >= 0x2000 && code <= 0x200b) ||
    code === 0x202f ||
    code === 0x3000 ||
    code === 0xfeff
  );
}

export function isNamePart(code: number): boolean {
  if (code >= 97) return code <= 122 || (code >= 0xc0 && !isSpace(code));
  return isDigit(code) || code === 95 || (code >= 65 && code <= 90);
}

export function skipSpaces(text: string, position: number): number {
  while (position < text.length && isSpace(text.charCodeAt(position))) position++;
  return position;
}

export function trimmedEnd(text: string, end = text.length): number {
  while (end > 0 && isSpace(text.charCodeAt(end - 1))) end--;
  return end;
}

/** Stands where a name is missing. */
export function emptyWord(position: number): Token {
  return { line: 0, start: position, end: position, text: '' };
}

const longestQuote = 40;

/** Users' text, shortened for a message, with invisible characters spelt out. */
export function quote(text: string): string {
  const shortened = text.length > longestQuote ? `${text.slice(0, longestQuote)}...` : text;
  const spelt = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  return `'${shortened.replace(/[\p{Cc}\p{Cf}]/gu, spelt)}'`;
}

/**
 * A cursor on one logical line, which always rests after spaces and comments. The first fault moves
 * it to the end, so a parser needs no early returns, and keeps whatever it had read.
 */
export class Scanner {
  position = 0;
  /** The character at `position`. A `//` comment counts as the end. */
  next: number = Char.End;
  /** Where the last token ended. */
  tokenEnd: number;
  fault: SyntaxFault | null = null;
  /** The fault is only that the line stops early, so the rest may be on the next one. */
  unfinished = false;
  /** Where a block comment starts that the line does not close, or -1. */
  openComment = -1;

  constructor(
    public text: string,
    readonly start: number,
  ) {
    this.tokenEnd = start;
    this.moveTo(start);
  }

  /** Ends a token at `position`. */
  moveTo(position: number): void {
    const { text } = this;
    if (this.fault) return;
    this.tokenEnd = position;
    for (; position < text.length; position++) {
      const code = text.charCodeAt(position);
      if (code === 32 || isSpace(code)) continue;
      const second = code === Char.Slash ? this.codeAt(position + 1) : Char.End;
      if (second === Char.Slash) break;
      if (second !== Char.Star) {
        this.position = position;
        this.next = code;
        return;
      }
      const close = text.indexOf('*/', position + 2);
      if (close < 0) {
        this.openComment = position;
        break;
      }
      position = close + 1;
    }
    this.position = position;
    this.next = Char.End;
  }

  codeAt(position: number): number {
    return position < this.text.length ? this.text.charCodeAt(position) : Char.End;
  }

  at(code: Char): boolean {
    return this.next === code;
  }

  /** The next character is `code`, with no space before it. */
  touches(code: Char): boolean {
    return this.next === code && this.position === this.tokenEnd;
  }

  accept(code: Char): boolean {
    if (this.next !== code) return false;
    this.moveTo(this.position + 1);
    return true;
  }

  expect(code: Char, what = `'${String.fromCharCode(code)}'`): void {
    if (!this.accept(code)) this.expected(what);
  }

  expectEnd(what = 'the end of the line'): void {
    if (this.next !== Char.End) this.expected(what);
  }

  atKeyword(keyword: string): boolean {
    return (
      this.next === keyword.charCodeAt(0) &&
      this.text.startsWith(keyword, this.position) &&
      !isNamePart(this.codeAt(this.position + keyword.length))
    );
  }

  acceptKeyword(keyword: string): boolean {
    if (!this.atKeyword(keyword)) return false;
    this.moveTo(this.position + keyword.length);
    return true;
  }

  nameEnd(position: number): number {
    const { text } = this;
    while (position < text.length && isNamePart(text.charCodeAt(position))) position++;
    return position;
  }

  digitsEnd(position: number): number {
    while (isDigit(this.codeAt(position))) position++;
    return position;
  }

  /** Where the run of anything but spaces ends. */
  runEnd(): number {
    let end = this.position;
    if (this.next === Char.End) return end;
    while (end < this.text.length && !isSpace(this.text.charCodeAt(end))) end++;
    return end;
  }

  /** Takes the text up to `end`. Nothing taken is a fault, and gives an empty word. */
  take(end: number, what: string): Token {
    const start = this.position;
    if (this.next === Char.End || end <= start) {
      this.expected(what);
      return emptyWord(this.tokenEnd);
    }
    this.moveTo(end);
    return { line: 0, start, end, text: this.text.slice(start, end) };
  }

  name(what: string): Token {
    return this.take(this.nameEnd(this.position), what);
  }

  integer(what: string): number {
    const sign = this.next === Char.Minus ? 1 : 0;
    return Number(this.take(this.digitsEnd(this.position + sign), what).text) || 0;
  }

  /** At an opening bracket: takes the group, and gives the text inside it. */
  group(open: Char, close: Char): string {
    const { text, position: start } = this;
    if (this.next !== open) {
      this.expected(`'${String.fromCharCode(open)}'`);
      return '';
    }
    for (let depth = 0, position = start; position < text.length; position++) {
      const code = text.charCodeAt(position);
      if (code === open) depth++;
      else if (code === close && --depth === 0) {
        this.moveTo(position + 1);
        return text.slice(start + 1, position);
      }
    }
    this.fail(`this '${text[start]}' is never closed`, start, trimmedEnd(text), undefined, true);
    return '';
  }

  expected(what: string): void {
    if (this.fault) return;
    if (this.next === Char.End) {
      const start = Math.max(this.start, this.tokenEnd - 1);
      this.fail(`expected ${what}, but the line ends`, start, this.tokenEnd, undefined, true);
      return;
    }
    const end = this.nameEnd(this.position + 1);
    const found = quote(this.text.slice(this.position, end));
    this.fail(`expected ${what}, but found ${found}`, this.position, end);
  }

  reject(word: Token, message: string, suggestion?: string): void {
    this.fail(message, word.start, word.end, suggestion);
  }

  fail(message: string, start: number, end: number, suggestion?: string, unfinished = false): void {
    if (this.fault) return;
    const fault = { line: 0, start, end, message: message + didYouMean(suggestion) };
    this.fault = suggestion === undefined ? fault : { ...fault, suggestion };
    this.unfinished = unfinished;
    this.tokenEnd = Math.max(this.tokenEnd, end);
    this.next = Char.End;
  }

  /** What follows the code: comments, or nothing. */
  trailer(): string {
    return this.text.slice(this.tokenEnd);
  }
}
