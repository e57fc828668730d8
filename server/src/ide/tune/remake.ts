/** Computes a value again at a distant use, where that pays under the settings in force. */
import { parseDocument } from '../../front/text/document';
import { liveAtPeak } from '../explain/peak';
import { proposeMove, proposeRemake } from '../fixes/motion';
import type { TextEdit } from '../text';
import type { Trials } from './trials';
import { isBetter, reachesGoal, type Trial } from './trials';

/** The values at the peak that are tried in one round, and the most rounds. */
const mostCandidates = 8;
const mostRounds = 16;

/** Eliminating common subexpressions undoes a copy that its original dominates, so the original moves down too where it can. */
export function remakeValues(trials: Trials, start: Trial): { trial: Trial; remade: number } {
  let [best, remade] = [start, 0];
  let current: Trial | null = start;
  for (let round = 1; current && round <= mostRounds && !reachesGoal(best); round++) {
    current = remakeOne(trials, current);
    if (current && isBetter(current, best)) [best, remade] = [current, round];
  }
  return { trial: best, remade };
}

/** Reaching a goal can take several, so one that only lowers the demand counts too. */
function remakeOne(trials: Trials, current: Trial): Trial | null {
  const { syntax, compiled } = current;
  const demandOf = (trial: Trial): number => trial.compiled.result.pressure?.peak ?? Infinity;
  const live = liveAtPeak({ ...compiled.result, details: compiled.details() }).sort(
    (first, second) => second.distance - first.distance,
  );
  const proposals = live.flatMap(({ line }) => {
    const proposal = proposeRemake(syntax, line);
    return proposal ? { line, proposal } : [];
  });
  for (const { line, proposal } of proposals.slice(0, mostCandidates)) {
    const copied = edited(current.lines, proposal.edits);
    const [withCopy] = parseDocument(copied.join('\n')).shaders;
    const trial = trials.run(edited(copied, proposeMove(withCopy, line)?.edits ?? []));
    if (
      trial &&
      !isBetter(current, trial) &&
      (isBetter(trial, current) || demandOf(trial) < demandOf(current))
    ) {
      return trial;
    }
  }
  return null;
}

function edited(lines: readonly string[], edits: readonly TextEdit[]): string[] {
  const document = parseDocument(lines.join('\n'));
  for (const { range, newText } of edits.toReversed()) document.edit(range, newText);
  return Array.from({ length: document.lineCount }, (_, line) => document.lineText(line));
}
