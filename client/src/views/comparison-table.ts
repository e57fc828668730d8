/** The page with the figures of a comparison. */
import escapeHtml from 'escape-html';
import type { ComparedSide, Comparison } from '../../../server/src/lsp/extensions';

/** Takes `nir` or `code`, and opens that diff of the comparison on show. */
export const showDiffCommand = 'nirls.showComparisonDiff';

/** `places` say where each side is from, such as `a.log, line 40`. */
export function comparisonTable(
  { left, right, rows }: Comparison,
  places: readonly string[],
  isStale: boolean,
): string {
  const head = `<tr><th></th>${headingOf('Before', places[0], left)}${headingOf('After', places[1], right)}<th>Change</th></tr>`;
  const table = `<table><thead>${head}</thead><tbody>${rows.map(rowOf).join('')}</tbody></table>`;
  const link = (part: 'nir' | 'code', name: string): string =>
    left[part] === right[part]
      ? `The ${name} is the same, apart from numbering.`
      : `<a href="command:${showDiffCommand}?${encodeURIComponent(JSON.stringify([part]))}">Diff of the ${name}</a>`;
  const links = `<p>${link('nir', 'source')}<br>${link('code', 'machine code')}</p>`;
  if (!isStale) return table + links;
  const note =
    '<p class="stale-note">Stale: a text or the settings have changed since. Compare again.</p>';
  return `${note}<div class="stale">${table}</div>${links}`;
}

function headingOf(side: string, place: string, { title, status }: ComparedSide): string {
  const described = status === 'ok' ? title : `${title} (${status})`;
  return `<th>${side}: ${escapeHtml(place)}<small>${escapeHtml(described)}</small></th>`;
}

function rowOf({ figure, left, right, verdict }: Comparison['rows'][number]): string {
  const difference = left === null || right === null ? 0 : right - left;
  const change = difference === 0 ? '' : `${difference > 0 ? '+' : ''}${difference} ${verdict}`;
  const figures = `<td>${left ?? '–'}</td><td>${right ?? '–'}</td>`;
  return `<tr><th>${escapeHtml(figure)}</th>${figures}<td class="${verdict}">${change}</td></tr>`;
}
