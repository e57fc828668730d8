/** A report for a pull request. Whoever opened that chose the names of its files, so those stay text. */
import { codeSpan } from '../../ide/explain/markdown';
import { printableName } from '../terminal';
import type { Comparison, Statistic } from './compare';
import { caveats, greatestOf, labelOf, transition } from './format';

/** A comment on a pull request has a limit on its length. */
const mostNamed = 30;

export function formatMarkdown(comparison: Comparison, namesShaders: boolean): string {
  const { statistics, lost, gained } = comparison;
  const changed = statistics.filter(({ helped, hurt }) => helped.length + hurt.length > 0);
  const totals = changed.map((statistic) => [
    labelOf(statistic.field),
    transition(statistic),
    statistic.helped.length,
    statistic.hurt.length,
  ]);
  const parts = [
    '### Shader figures',
    changed.length > 0
      ? tableOf(['Figure', 'Total', 'Helped', 'HURT'], totals)
      : statistics.length > 0
        ? 'No figure of any shader changed.'
        : 'No shader is in both runs.',
    ...namesOf('LOST', lost),
    ...namesOf('GAINED', gained),
    ...(namesShaders
      ? [...changesOf('HURT', changed, 'hurt'), ...changesOf('Helped', changed, 'helped')]
      : []),
    ...caveats(comparison).map(asCode),
  ];
  return `${parts.join('\n\n')}\n`;
}

/** In a code span nothing is a link, a mention or an emoji. */
function asCode(text: string): string {
  return codeSpan(printableName(text));
}

function tableOf(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  // A bar would end the cell even inside a code span, and so would one whose backslash has another before it.
  const cell = (text: string | number): string =>
    String(text).replace(
      /\\*\|/g,
      (marks) => `${marks.length > 1 ? `${marks.slice(0, -1)} ` : ''}\\|`,
    );
  return [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map(cell).join(' | ')} |`)
    .join('\n');
}

function namesOf(title: string, names: readonly string[]): string[] {
  const more = names.length > mostNamed ? ` and ${names.length - mostNamed} more` : '';
  return names.length > 0
    ? [`**${title}:** ${names.slice(0, mostNamed).map(asCode).join(', ')}${more}`]
    : [];
}

function changesOf(
  title: string,
  statistics: readonly Statistic[],
  side: 'helped' | 'hurt',
): string[] {
  const rows = statistics.flatMap((statistic) =>
    greatestOf(statistic[side]).map((change) => [
      asCode(change.name),
      labelOf(statistic.field),
      transition(change),
    ]),
  );
  const count = statistics.reduce((sum, statistic) => sum + statistic[side].length, 0);
  if (count === 0) return [];
  return [
    `**${title}**${count > rows.length ? `, the greatest ${rows.length} of ${count} changes` : ''}`,
    tableOf(['Shader', 'Figure', 'Change'], rows),
  ];
}
