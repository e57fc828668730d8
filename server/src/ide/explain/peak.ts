/** What is live where demand is highest. */
import { counted } from '../../base/wording';
import type { CompileResult, PeakValue } from '../../compile/result';
import { describeBudget, describeNextStep } from './figures';
import { groupBy } from './grouping';
import {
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
  const valueOf = (component: number): number =>
    language === 'nir' ? Math.min(component, 0) : component;
  return groupBy(
    details?.peakValues ?? [],
    ({ line, component, passesThrough }) => `${line} ${valueOf(component)} ${passesThrough}`,
  )
    .map(joinComponents)
    .sort((first, second) => second.size - first.size || second.distance - first.distance);
}

function joinComponents(components: readonly PeakValue[]): LiveValue {
  const used = components.filter(({ nextUse }) => nextUse >= 0);
  const [soonest = components[0]] = used.sort((first, second) => first.distance - second.distance);
  return {
    ...soonest,
    components: components.map(({ component }) => component),
    size: components.reduce((total, { size }) => total + size, 0),
  };
}

/** Lists at most `most` values in each table. */
export function explainPeak(subject: AnySubject, most = Infinity): Passage[] {
  const { pressure } = subject.result;
  if (!pressure || pressure.peak === 0) return [];
  const live = liveAtPeak(subject.result);
  const local = live.filter((value) => !value.passesThrough);
  const passing = live.filter((value) => value.passesThrough);
  const relation = pressure.peak > pressure.budget ? 'over' : 'within';
  const budget = describeBudget(subject.result, pressure);
  const step = describeNextStep(subject.result);
  const title = strong(`Peak demand: ${pressure.peak}`);
  const calls = pressure.peakCalls
    .toReversed()
    .flatMap((line) => phrase`, called from ${lineLink(line)}`);

  const passages = [
    paragraph(
      phrase`${title} at ${lineLink(pressure.peakLine)}${calls}, ${relation} ${budget}.${step ? ` ${step}` : ''}`,
    ),
    ...valueTable(subject, local, most),
  ];
  if (passing.length > 0) {
    const held = counted(totalSize(passing), 'register');
    passages.push(
      paragraph(phrase`Only passing through the loop, which never reads them (${held}):`),
      ...valueTable(subject, passing, most),
    );
  }
  return passages;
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
  const passages = [table(['Live', 'Size', 'Defined', 'Next use', 'Instructions away'], rows)];
  if (rest.length > 0) {
    const names = rest.map((value) => nameComponents(subject, value.line, value.components));
    const held = counted(totalSize(rest), 'register');
    passages.push(paragraph(phrase`Also live (${held}): ${series(names, 2 * most)}.`));
  }
  return passages;
}
