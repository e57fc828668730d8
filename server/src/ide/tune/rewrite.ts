/** Writes an arrangement as text. Only the lines of the steps that have to move do so. */
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import type { Arrangement } from './arrange';
import type { Step } from './steps';

export interface Rewritten {
  readonly lines: readonly string[];
  /** For each of them, its line in the text as it was. */
  readonly formerLines: readonly number[];
  readonly movedSteps: number;
}

export function rewrite(
  syntax: ShaderSyntax,
  steps: readonly Step[],
  arrangement: Arrangement,
): Rewritten {
  const lastOfHome = new Map(steps.map((step) => [step.home, step]));
  const arrivals = new Map<number, Step[]>();
  const leaving = new Set<number>();
  let movedSteps = 0;
  for (const [block, ordered] of arrangement) {
    const staying = new Set(longestRisingRun(ordered.filter(({ home }) => home === block)));
    let before = lastOfHome.get(block)!.lines.last + 1;
    for (const step of ordered.toReversed()) {
      if (staying.has(step)) before = step.lines.first;
      else {
        arrivals.set(before, [step, ...(arrivals.get(before) ?? [])]);
        for (let line = step.lines.first; line <= step.lines.last; line++) leaving.add(line);
        movedSteps++;
      }
    }
  }
  const marginOf = new Map(
    [...arrangement].flatMap(([block, ordered]) =>
      ordered
        .filter(({ home }) => home !== block)
        .map((step) => [step, margin(syntax, lastOfHome.get(block)!)] as const),
    ),
  );
  const [lines, formerLines]: [string[], number[]] = [[], []];
  for (let line = 0; line <= syntax.lineCount; line++) {
    for (const step of arrivals.get(line) ?? []) {
      for (let own = step.lines.first; own <= step.lines.last; own++) {
        lines.push(indented(syntax.lineText(own), margin(syntax, step), marginOf.get(step)));
        formerLines.push(own);
      }
    }
    if (line === syntax.lineCount || leaving.has(line)) continue;
    lines.push(syntax.lineText(line));
    formerLines.push(line);
  }
  return { lines, formerLines, movedSteps };
}

function margin(syntax: ShaderSyntax, { line }: Step): string {
  return /^\s*/.exec(syntax.lineText(line))![0];
}

function indented(text: string, own: string, wanted = own): string {
  return text.startsWith(own) ? wanted + text.slice(own.length) : text;
}

/** The most steps that are already in the order of the text, by patience sorting. */
export function longestRisingRun(steps: readonly Step[]): Step[] {
  const ends: Step[] = [];
  const before = new Map<Step, Step | undefined>();
  for (const step of steps) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].index < step.index) low = middle + 1;
      else high = middle;
    }
    before.set(step, ends[low - 1]);
    ends[low] = step;
  }
  const run: Step[] = [];
  for (let step = ends.at(-1); step; step = before.get(step)) run.push(step);
  return run.reverse();
}
