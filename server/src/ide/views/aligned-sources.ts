/**
 * Two shaders as texts whose diff ignores how values and blocks are numbered. The lines are matched
 * without their names, and the right side then takes the names of the left.
 */
import { diffArrays } from 'diff';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { type LocalName, printLine, type SourceLine, sourceLinesOf } from './source-lines';

type Both<Item> = readonly [left: Item, right: Item];

/** By line, a number that is equal where lines may be matched. */
type Keys = Both<readonly number[]>;

/** A stretch of each side, from `starts` to before `ends`. */
interface Stretch {
  readonly starts: Both<number>;
  readonly ends: Both<number>;
}

/** The cost of a diff grows with the square of this, and shaders so far apart share little. */
const mostEdits = 1500;

export function alignedSources(left: ShaderSyntax, right: ShaderSyntax): Both<string> {
  const sides = [sourceLinesOf(left), sourceLinesOf(right)] as const;
  const whole = { starts: [0, 0], ends: [sides[0].length, sides[1].length] } as const;
  const [shapes, computations] = [keysOf(sides, false), keysOf(sides, true)];
  const leftLines = sides[0].map((line) => printLine(line, ({ text }) => text));
  const known = new Set(leftLines);
  // Among lines that look alike, what they compute tells which one was added. But a change alters
  // that for all lines after it, and can then mislead. So both ways are tried.
  const [rightLines] = [[shapes], [computations, shapes]]
    .map((levels) => renamed(sides, matchLines(levels, whole)))
    .map((lines) => ({ lines, changed: lines.filter((line) => !known.has(line)).length }))
    .sort((first, second) => first.changed - second.changed)
    .map(({ lines }) => lines);
  return [`${leftLines.join('\n')}\n`, `${rightLines.join('\n')}\n`];
}

/** With `deep`, a line's key covers all the lines that its operands come from. */
function keysOf(sides: Both<readonly SourceLine[]>, deep: boolean): Keys {
  const numbers = new Map<string, number>();
  const keysIn = (lines: readonly SourceLine[]): number[] => {
    const definitions = new Map<string, number>();
    return lines.map((line) => {
      const text = printLine(line, ({ key }) => `%${(deep && definitions.get(key)) || ''}`).trim();
      const number = numbers.get(text) ?? numbers.size + 1;
      numbers.set(text, number);
      if (line.defined) definitions.set(line.defined.key, number);
      return number;
    });
  };
  return [keysIn(sides[0]), keysIn(sides[1])];
}

/** What one level of keys leaves unmatched goes to the next, and in the end is matched by position. */
function matchLines(
  [keys, ...coarser]: readonly Keys[],
  { starts, ends }: Stretch,
): Both<number>[] {
  if (!keys) {
    const length = Math.min(ends[0] - starts[0], ends[1] - starts[1]);
    return Array.from({ length }, (_, offset) => [starts[0] + offset, starts[1] + offset]);
  }
  const equal = equalLines(keys, { starts, ends });
  return [...equal, ends].flatMap((pair, at) => {
    const after: Both<number> = at > 0 ? [equal[at - 1][0] + 1, equal[at - 1][1] + 1] : starts;
    const between = matchLines(coarser, { starts: after, ends: pair });
    return pair === ends ? between : [...between, pair];
  });
}

/** The equal lines at either end are matched first, so that a diff cannot slide along a run of them. */
function equalLines([left, right]: Keys, { starts, ends }: Stretch): Both<number>[] {
  const [above, below]: Both<number>[][] = [[], []];
  let [[first, firstRight], [end, endRight]] = [starts, ends];
  const hasLines = (): boolean => first < end && firstRight < endRight;
  while (hasLines() && left[first] === right[firstRight]) above.push([first++, firstRight++]);
  while (hasLines() && left[end - 1] === right[endRight - 1]) below.push([--end, --endRight]);
  const middle = diffLines([left.slice(first, end), right.slice(firstRight, endRight)]);
  const placed = middle.map(([at, atRight]): Both<number> => [first + at, firstRight + atRight]);
  return [...above, ...placed, ...below.reverse()];
}

function diffLines(keys: Keys): Both<number>[] {
  // A line that the other side has nowhere would only cost time.
  const [left, right] = keys.map((own, side) => {
    const others = new Set(keys[1 - side]);
    return own.flatMap((key, line) => (others.has(key) ? { key, line } : []));
  });
  const comparator = (first: { key: number }, second: { key: number }): boolean =>
    first.key === second.key;
  const pairs: Both<number>[] = [];
  let [at, atRight] = [0, 0];
  for (const { added, removed, count } of diffArrays(left, right, {
    comparator,
    maxEditLength: mostEdits,
  }) ?? []) {
    if (added) atRight += count;
    else if (removed) at += count;
    else {
      for (let step = 0; step < count; step++) pairs.push([left[at++].line, right[atRight++].line]);
    }
  }
  return pairs;
}

function renamed(
  [left, right]: Both<readonly SourceLine[]>,
  pairs: readonly Both<number>[],
): string[] {
  const names = new Map<string, string>();
  const given = new Set<string>();
  const isBlock = ({ pieces }: SourceLine): boolean => pieces[0].includes('block');
  for (const [at, atRight] of pairs) {
    const [model, own] = [left[at].defined, right[atRight].defined];
    if (!model || !own || isBlock(left[at]) !== isBlock(right[atRight])) continue;
    if (names.has(own.key) || given.has(model.key)) continue;
    names.set(own.key, model.text);
    given.add(model.key);
  }
  // A value that only the right has must not pass for one of the left's.
  const leftKeys = new Set(left.flatMap(({ defined }) => defined?.key ?? []));
  const rightKeys = new Set(right.flatMap(({ defined }) => defined?.key ?? []));
  const nameOf = ({ key, text }: LocalName): string =>
    names.get(key) ??
    (leftKeys.has(key) && (rightKeys.has(key) || given.has(key)) ? `${text}_new` : text);
  return right.map((line) => printLine(line, nameOf));
}
