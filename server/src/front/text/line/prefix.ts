/** What loggers and mail programs put before each line. */
import { isDigit, isSpace, skipSpaces } from './scanner';

/**
 * Where the text starts after a prefix like `pattern`, or -1. Any number matches any other, and
 * spacing does not count. The pattern is whatever stood before `shader:`, so it can be any logger's.
 */
export function afterLearnedPrefix(text: string, pattern: string): number {
  let position = 0;
  for (let index = 0; index < pattern.length; index++) {
    const expected = pattern.charCodeAt(index);
    if (isSpace(expected)) continue;
    position = skipSpaces(text, position);
    if (isDigit(expected)) {
      if (!isDigit(text.charCodeAt(position))) return -1;
      while (isDigit(text.charCodeAt(position))) position++;
    } else if (text.charCodeAt(position++) !== expected) {
      return -1;
    }
  }
  return position;
}

/** Equal for prefixes that match the same lines. */
export function prefixPattern(prefix: string): string {
  return prefix.replace(/\d+/g, '0').replace(/\s+/g, ' ').trim();
}

/** Every repeat is bounded, so that a long line costs no more than a short one. */
const commonParts = [
  // Mail quoting.
  />/,
  // The margin of a C comment.
  /\*(?=\s|$)/,
  // A line that a diff adds.
  /\+(?!\+)/,
  // dmesg, test runners, thread names.
  /\[[^\]]{0,100}\]:?/,
  // logcat, in its two usual formats.
  /\d{1,7} {1,7}\d{1,7} [VDIWEF] [^:]{0,60}:/,
  /[VDIWEF]\/[^:]{1,60}:/,
  // syslog and the journal.
  /[A-Z][a-z]{2} {1,2}\d{1,2} \d\d:\d\d:\d\d(?:\.\d{1,9})? \S{1,64}(?=\s)/,
  // Dates and times.
  /(?:\d{4}[-/])?\d\d[-/]\d\d(?:T|(?=\s))/,
  /\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?:?/,
  /\d{1,12}\.\d{1,9}s?:?(?=\s)/,
  // GitLab's stream marks, levels, and a container's name.
  /\d\d[OE]\+?(?=\s)/,
  /(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)(?: {1,4}-)?(?=\s)/,
  /(?:[\w.-]{1,60} {0,20})?\|(?=\s|$)/,
  // A tag: `MESA:`, `radv[12]:`, `file.c:40:`.
  /[\w(<][\w.:/()[\]<>-]{0,100}:(?=\s|$)/,
  // A listing's line number.
  /\d{1,7}(?=\t|\s{1,80}(?:\d|con\b|div\b|vec\d|(?:block|if|loop|impl|break|continue|intrinsic)\b|decl_|[@}/]))/,
];

const commonPart = new RegExp(commonParts.map((part) => part.source).join('|'), 'y');

/** Where the text goes on after one part of a well-known prefix, or -1. */
export function afterCommonPart(text: string, position: number): number {
  commonPart.lastIndex = position;
  return commonPart.test(text) ? skipSpaces(text, commonPart.lastIndex) : -1;
}

/** Where a line's own text starts, judging only by its shader's prefix and by mail quoting. */
export function contentStart(text: string, pattern: string): number {
  let position = skipSpaces(text, Math.max(0, afterLearnedPrefix(text, pattern)));
  while (text[position] === '>') position = skipSpaces(text, position + 1);
  return position;
}
