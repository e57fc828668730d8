/** The figures at the ends of the lines of GLSL. A line that adds nothing to the one before it has none. */

import type { Lines } from '../../front/text/shader-syntax';
import { NONE } from '../../machine/program';
import { groupBy } from '../../base/grouping';
import { variableLabel, foldedAway } from '../explain/source/variables';
import type { SourceSubject } from '../explain/subject';
import type { InlayKinds, Inlay } from '../inlays';
import { FileView, describeView } from './view';

/** More would push each other off the screen, and the hover has the rest. */
const mostVariables = 4;

/** `lines` count in the file that is in view. */
export function sourceInlays(subject: SourceSubject, lines: Lines, kinds: InlayKinds): Inlay[] {
  const view = new FileView(subject);
  const whose = subject.result.pressure && describeView(subject);
  const labels = [
    ...(whose ? [{ line: view.fromEditor(0), label: whose }] : []),
    ...variableLabels(subject, kinds),
    ...(kinds.demand ? demandLabels(subject) : []),
  ];
  return labels
    .filter(
      ({ line }) =>
        view.holds(line) &&
        lines.first <= line + view.firstLine &&
        line + view.firstLine <= lines.last,
    )
    .sort((first, second) => first.line - second.line)
    .map(({ line, label }) => ({
      position: {
        line: line + view.firstLine,
        character: subject.syntax.files.lineText(line).length,
      },
      label,
      paddingLeft: true,
    }));
}

interface Label {
  readonly line: number;
  readonly label: string;
}

/** A parameter that only passes on its caller's variable, or nothing, is not worth a label. */
function variableLabels({ result }: SourceSubject, kinds: InlayKinds): Label[] {
  const labels = (result.source?.variables ?? []).flatMap((variable) => {
    const { name, span, isParameter, isCopy } = variable;
    const label = variableLabel(result, variable);
    const isShown =
      label === foldedAway
        ? kinds.fates && !isParameter
        : kinds.registers && !(isParameter && isCopy);
    return span && isShown ? { ...span, label: `${name}: ${label}` } : [];
  });
  return groupBy(labels, ({ line }) => line).flatMap((onLine) =>
    onLine.sort((first, second) => first.start - second.start).slice(0, mostVariables),
  );
}

function demandLabels({ result: { pressure, source } }: SourceSubject): Label[] {
  if (!pressure || !source) return [];
  const { demandByLine, budget, peakLine, peakCalls } = pressure;
  const labels = new Map<number, Label>();
  const add = (line: number, mark = ''): void => {
    const demand = demandByLine[line];
    labels.set(line, {
      line,
      label: `demand ${demand}${demand > budget ? ` > ${budget}` : ''}${mark}`,
    });
  };
  for (const { span, lastLine } of source.functions) {
    for (let line = span.line, last = NONE; line <= lastLine; line++) {
      if (demandByLine[line] <= 0 || demandByLine[line] === last) continue;
      last = demandByLine[line];
      add(line);
    }
  }
  for (const line of peakCalls) add(line, ' (peak, in the call)');
  add(peakLine, ' (peak)');
  return [...labels.values()];
}
