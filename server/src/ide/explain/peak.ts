/** What is live where demand is highest. */
import { counted } from '../../base/wording';
import type { CompileResult, PeakValue } from '../../compile/result';
import { isSourceShader } from '../../front/source-shader';
import { functionAt } from '../../front/glsl/outline';
import { describeBudget, describeNextStep } from './figures';
import { groupBy } from '../../base/grouping';
import {
  code,
  lineLink,
  paragraph,
  type Passage,
  phrase,
  type Phrase,
  series,
  strong,
  table,
} from './prose';
import { nameComponents, type AnySubject } from './subject';

/** The components of one value that are live at the peak, with the earliest of their next uses. */
export interface LiveValue {
  readonly line: number;
  readonly components: readonly number[];
  readonly size: number;
  readonly nextUse: number;
  readonly distance: number;
  readonly passesThrough: boolean;
}

/** Largest first, then the one whose next use is furthest: the order in which to shed them. */
export function liveAtPeak({ details, language }: CompileResult): LiveValue[] {
  return groupBy(details?.peakValues ?? [], ({ line, component, passesThrough }) =>
    language === 'nir' ? `${line} ${component < 0} ${passesThrough}` : `${line} ${component}`,
  )
    .map(joinComponents)
    .sort((first, second) => second.size - first.size || second.distance - first.distance);
}

function joinComponents(components: readonly PeakValue[]): LiveValue {
  const used = components.filter(({ nextUse }) => nextUse >= 0);
  const [soonest = components[0]] = used.sort((first, second) => first.distance - second.distance);
  return {
    ...soonest,
    passesThrough: components.every(({ passesThrough }) => passesThrough),
    components: components.map(({ component }) => component),
    size: components.reduce((total, { size }) => total + size, 0),
  };
}

/** Lists at most `most` values in each table. */
export function explainPeak(subject: AnySubject, most = Infinity): Passage[] {
  const { pressure } = subject.result;
  if (!pressure || pressure.peak === 0) return [];
  const live = liveAtPeak(subject.result);

  const relation = pressure.peak > pressure.budget ? 'over' : 'within';
  const budget = describeBudget(subject.result, pressure);
  const step = describeNextStep(subject.result);
  const title = strong(`Peak demand: ${pressure.peak}`);
  const chain = [...pressure.peakCalls, pressure.peakLine].toReversed();
  const place = chain.flatMap((line, outward) => {
    const owner =
      chain.length > 1 ? functionAt(subject.result.source?.functions ?? [], line) : undefined;
    return phrase`${outward > 0 ? ', called from' : ' at'} ${lineLink(line)}${owner ? phrase` in ${code(owner.name)}` : []}`;
  });
  return [
    paragraph(phrase`${title}${place}, ${relation} ${budget}.${step ? ` ${step}` : ''}`),
    ...(isSourceShader(subject.syntax) ? liveVariables : liveValues)(subject, live, most),
  ];
}

function passingThrough(passing: readonly LiveValue[]): Phrase {
  return phrase`Only passing through the loop, which never reads them (${counted(totalSize(passing), 'register')}):`;
}

function liveValues(subject: AnySubject, live: readonly LiveValue[], most: number): Passage[] {
  const local = live.filter((value) => !value.passesThrough);
  const passing = live.filter((value) => value.passesThrough);
  return [
    ...valueTable(subject, local, most),
    ...(passing.length > 0
      ? [paragraph(passingThrough(passing)), ...valueTable(subject, passing, most)]
      : []),
  ];
}

/** One table, so that the largest variable comes first wherever it is read. */
function liveVariables(subject: AnySubject, live: readonly LiveValue[], most: number): Passage[] {
  const passing = live.filter((value) => value.passesThrough);
  const names = passing.map(({ line, components }) => nameComponents(subject, line, components));
  return [
    ...valueTable(subject, live, most),
    ...(passing.length > 0
      ? [paragraph(phrase`${passingThrough(passing)} ${series(names, 2 * most)}.`)]
      : []),
  ];
}

function totalSize(values: readonly LiveValue[]): number {
  return values.reduce((total, { size }) => total + size, 0);
}

function valueTable(subject: AnySubject, values: readonly LiveValue[], most: number): Passage[] {
  if (values.length === 0) return [];
  const rest = values.slice(most);
  const rows = values
    .slice(0, most)
    .map((value): Phrase[] => [
      nameComponents(subject, value.line, value.components),
      [String(value.size)],
      [lineLink(value.line)],
      value.nextUse < 0 ? ['none after this'] : [lineLink(value.nextUse)],
      [value.nextUse < 0 ? '' : String(value.distance)],
    ]);
  const columns = isSourceShader(subject.syntax) ? ['Registers', 'From'] : ['Size', 'Defined'];
  const passages = [table(['Live', ...columns, 'Next use', 'Instructions away'], rows)];
  if (rest.length > 0) {
    const names = rest.map((value) => nameComponents(subject, value.line, value.components));
    const held = counted(totalSize(rest), 'register');
    passages.push(paragraph(phrase`Also live (${held}): ${series(names, 2 * most)}.`));
  }
  return passages;
}
