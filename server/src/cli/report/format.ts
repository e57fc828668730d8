/** shader-db's two layouts, which its users paste into commit messages. */
import jStat from 'jstat';
import { extent, mean, median, sampleStandardDeviation } from 'simple-statistics';
import { type Change, type Comparison, type Statistic, totalOf } from './compare';

const worstShown = 10;

/** shader-db's `report.py` draws no conclusion from fewer changed shaders, or about these fields. */
const fewestForVerdict = 4;
const fieldsWithoutVerdict = new Set(['spills', 'fills']);

function percent(fraction: number): string {
  return fraction !== 0 && Math.abs(fraction) < 0.0001
    ? '<.01%'
    : `${(fraction * 100).toFixed(2)}%`;
}

export function transition({ before, after }: { before: number; after: number }): string {
  return `${before} -> ${after}${before === 0 ? '' : ` (${percent(after / before - 1)})`}`;
}

const differences = (changes: readonly Change[]): number[] =>
  changes.map(({ before, after }) => after - before);

/** A rise from zero has no relative size, so it counts as none, as in shader-db. */
const fractions = (changes: readonly Change[]): number[] =>
  changes.map(({ before, after }) => (before === 0 ? 0 : after / before - 1));

const labels = new Map([
  ['inst', 'instructions'],
  ['latency', 'estimated latency cycles'],
  ['inverseThroughput', 'estimated inverse throughput cycles'],
]);

export const labelOf = (field: string): string => labels.get(field) ?? field;

export function formatReport(comparison: Comparison): string {
  const { statistics, lost, gained } = comparison;
  const paragraphs = [
    ...statistics.map(worstShaders),
    [...lost.map((name) => `LOST:   ${name}`), ...gained.map((name) => `GAINED: ${name}`)],
    ...statistics.map(describe),
    lostAndGained(comparison),
    caveats(comparison),
  ];
  return joinParagraphs(paragraphs);
}

export function formatSummary(comparison: Comparison): string {
  const { statistics, lost, gained } = comparison;
  const pick = (fields: readonly string[]): Statistic[] =>
    fields.flatMap((wanted) => statistics.filter(({ field }) => field === wanted));
  const titles: Record<string, string> = {
    inst: 'instructions',
    gpr: 'gprs used',
    local: 'local used',
  };
  const totals = pick(Object.keys(titles)).map(
    (statistic) =>
      `${`total ${titles[statistic.field]} in shared programs`.padEnd(37)} : ${transition(statistic)}`,
  );
  const columns = pick(['local', 'gpr', 'inst', 'bytes']);
  const row = (label: string, count: (statistic: Statistic) => number): string =>
    label.padStart(10) + columns.map((column) => String(count(column)).padStart(12)).join('');
  const table = [
    ''.padEnd(10) + columns.map(({ field }) => field.padStart(11)).join(''),
    row('helped', ({ helped }) => helped.length),
    row('hurt', ({ hurt }) => hurt.length),
  ];
  const missing = lost.length + gained.length > 0 ? lostAndGained(comparison) : [];
  return joinParagraphs([totals, table, missing, caveats(comparison)]);
}

function joinParagraphs(paragraphs: readonly (readonly string[])[]): string {
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function lostAndGained({ lost, gained }: Comparison): string[] {
  return [`LOST:   ${lost.length}`, `GAINED: ${gained.length}`];
}

/** What a reader must know before trusting the figures. */
export function caveats({
  targetChanges,
  waveSizeChanges,
  roots,
  logsByPosition,
  approximate,
}: Comparison): string[] {
  const lines = [];
  if (targetChanges.length > 0) {
    lines.push(`The runs are for different targets: ${targetChanges.join(', ')}`);
  }
  if (waveSizeChanges > 0) {
    lines.push(
      `Shared programs whose wave size changed, so that their waves differ in work: ${waveSizeChanges}`,
    );
  }
  if (roots.some(Boolean)) lines.push(`Paired ${roots.map((root) => root || './').join(' with ')}`);
  if (logsByPosition.length > 0) {
    lines.push(`Logs paired by position, for want of source hashes: ${logsByPosition.length}`);
  }
  if (approximate > 0) {
    lines.push(`Shared programs with approximate figures (unknown operations): ${approximate}`);
  }
  return lines;
}

/** The few that changed the most for their size. */
export function greatestOf(changes: readonly Change[]): Change[] {
  const severity = ({ before, after }: Change): number =>
    Math.abs(after - before) / Math.max(before, 1);
  return changes
    .toSorted((first, second) => severity(second) - severity(first))
    .slice(0, worstShown);
}

function worstShaders({ field, hurt }: Statistic): string[] {
  const worst = greatestOf(hurt);
  const lines = worst.map(
    (change) => `${labelOf(field)} HURT:   ${change.name}: ${transition(change)}`,
  );
  return hurt.length > worstShown ? [...lines, `... and ${hurt.length - worstShown} more`] : lines;
}

function describe(statistic: Statistic): string[] {
  const { field, helped, hurt } = statistic;
  const affected = [...helped, ...hurt];
  const totals = [
    `total ${labelOf(field)} in shared programs: ${transition(statistic)}`,
    `${labelOf(field)} in affected programs: ${transition(totalOf(affected))}`,
    `helped: ${helped.length}`,
    `HURT: ${hurt.length}`,
  ];
  if (affected.length < 2 || fieldsWithoutVerdict.has(field)) return totals;
  return [
    ...totals,
    ...spread('helped', helped),
    ...spread('HURT', hurt),
    ...(affected.length < fewestForVerdict ? [] : confidence(statistic, affected)),
  ];
}

function spread(verdict: string, changes: readonly Change[]): string[] {
  const line = (
    kind: string,
    signed: number[],
    show: (value: number) => string,
    showMean = show,
  ): string[] => {
    if (signed.length === 0) return [];
    const values = signed.map(Math.abs);
    const [least, most] = extent(values);
    const title = `${verdict} stats (${kind})`.padEnd(18);
    const averages = `x̄: ${showMean(mean(values))} x̃: ${show(median(values))}`;
    return [`${title} min: ${show(least)} max: ${show(most)} ${averages}`];
  };
  return [
    ...line('abs', differences(changes), String, (value) => value.toFixed(2)),
    ...line('rel', fractions(changes), percent),
  ];
}

type Interval = readonly [low: number, high: number];

/** The 95% interval for the mean, by Student's t. */
function interval(values: number[]): Interval {
  const margin =
    (jStat.studentt.inv(0.975, values.length - 1) * sampleStandardDeviation(values)) /
    Math.sqrt(values.length);
  return [mean(values) - margin, mean(values) + margin];
}

function confidence({ field, higherIsBetter }: Statistic, affected: readonly Change[]): string[] {
  const label = labelOf(field);
  const value = interval(differences(affected));
  const relative = interval(fractions(affected));
  const lead = `95% mean confidence interval for ${label}`;
  const verdict = sideOfZero(value) === (higherIsBetter ? 1 : -1) ? 'helped' : 'HURT';
  const doubt = doubtAbout(value, relative);
  return [
    `${lead} value: ${value.map((bound) => bound.toFixed(2)).join(' ')}`,
    `${lead} %-change: ${relative.map(percent).join(' ')}`,
    doubt
      ? `Inconclusive result (${doubt}).`
      : `${label[0].toUpperCase()}${label.slice(1)} are ${verdict}.`,
  ];
}

function doubtAbout(value: Interval, relative: Interval): string | null {
  if (sideOfZero(value) === 0) return 'value mean confidence interval includes 0';
  if (sideOfZero(relative) === sideOfZero(value)) return null;
  return sideOfZero(relative) === 0
    ? '%-change mean confidence interval includes 0'
    : 'the value and %-change mean confidence intervals disagree';
}

function sideOfZero([low, high]: Interval): number {
  return low > 0 ? 1 : high < 0 ? -1 : 0;
}
