/** Lines end at LF, CRLF or a lone CR, as in the Language Server Protocol. */
import { limits } from '../../base/limits';
import { linesInStep, type Steps } from '../../base/steps';
import type { Position } from './shader-syntax';

/** Each line keeps its ending, and the last has none. Null when there are too many. */
export function* splitKeepingEndings(text: string): Steps<string[] | null> {
  const lines: string[] = [];
  const ending = /\r\n?|\n/g;
  let start = 0;
  while (ending.test(text)) {
    if (lines.push(text.slice(start, ending.lastIndex)) > limits.fileLines) return null;
    start = ending.lastIndex;
    if (lines.length % linesInStep === 0) yield;
  }
  lines.push(text.slice(start));
  return lines;
}

export function offsetIn(text: string, { line, character }: Position): number {
  const ending = /\r\n?|\n/g;
  for (let passed = 0; passed < line; passed++) if (!ending.test(text)) return text.length;
  const start = ending.lastIndex;
  return Math.min(start + character, ending.exec(text)?.index ?? text.length);
}

export function lengthWithoutEnding(line: string): number {
  if (line.endsWith('\r\n')) return line.length - 2;
  return line.endsWith('\n') || line.endsWith('\r') ? line.length - 1 : line.length;
}

/** The index of the last item that starts at or before a position; 0 when none does. */
export function lastStartingBy<Item>(
  sorted: readonly Item[],
  position: number,
  startOf: (item: Item) => number,
): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (startOf(sorted[middle]) <= position) low = middle;
    else high = middle - 1;
  }
  return low;
}
