/** What tuning did, for the command line, the code action and `--explain`. */
import { counted } from '../../base/wording';
import type { CompileResult } from '../../compile/result';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { figureParts } from '../explain/figures';
import { linesRange, type TextEdit } from '../text';
import type { Goal } from './trials';
import type { Tuning } from './tune';

const goalWords: Readonly<Record<Goal, string>> = {
  allocation: 'an allocation that succeeds',
  'no-spills': 'no spills',
  occupancy: 'the next step of occupancy',
};

/** Such as "move 3 instructions and remake 1 value". */
export function describeMoves({ moved, remade }: Pick<Tuning, 'moved' | 'remade'>): string {
  const parts = [
    moved > 0 && `move ${counted(moved, 'instruction')}`,
    remade > 0 && `remake ${counted(remade, 'value')}`,
  ];
  return parts.filter(Boolean).join(' and ');
}

/** A line each. */
export function describeTuning(tuning: Tuning): string[] {
  const { goal, lines, before, after } = tuning;
  const figuresOf = (result: CompileResult): string => {
    const traffic = result.stats
      ? [`${result.stats.spills + result.stats.fills} spills and fills`]
      : [];
    return [...figureParts(result), ...traffic].join(', ');
  };
  if (!goal) {
    return [
      `nothing to gain: it does not spill, and registers do not limit its ${before.occupancyUnit}`,
      `figures: ${figuresOf(before)}`,
    ];
  }
  if (!lines) {
    return [
      `nothing to gain: no order that was tried comes closer to ${goalWords[goal]}`,
      `figures: ${figuresOf(before)}`,
    ];
  }
  return [
    `${tuning.reachesGoal ? 'reached' : 'came closer to'} ${goalWords[goal]}: ${describeMoves(tuning)}`,
    `before: ${figuresOf(before)}`,
    `after:  ${figuresOf(after)}`,
  ];
}

/** For a shader with `driver-may-fail`. */
export function describeTunedRisk({ lines, before, after }: Tuning): string {
  if (!lines) return 'Tuning does not remove this risk: nirls tune found no better order.';
  const demand = `the demand from ${before.pressure!.peak} to ${after.pressure!.peak}`;
  return after.driverRisk
    ? `Tuning does not remove this risk: nirls tune takes ${demand}, and a sign remains.`
    : `Tuning removes this risk: nirls tune takes ${demand}, and no sign remains.`;
}

/** One edit, from the first line that differs to the last. */
export function tuningEdit(syntax: ShaderSyntax, lines: readonly string[]): TextEdit {
  let [first, kept] = [0, 0];
  const shorter = Math.min(lines.length, syntax.lineCount) - 1;
  while (first < shorter && lines[first] === syntax.lineText(first)) first++;
  while (
    first + kept < shorter &&
    lines.at(-1 - kept) === syntax.lineText(syntax.lineCount - 1 - kept)
  ) {
    kept++;
  }
  return {
    range: linesRange(syntax, first, syntax.lineCount - 1 - kept),
    newText: lines.slice(first, lines.length - kept).join(syntax.lineEnding),
  };
}
