import type { Anchor } from '../text';
import { columnWidths, type Inline, type Passage, type Phrase, phraseText } from './prose';

/** For a shader of several files: what to call each line, and where it is. */
export interface LineLinks {
  readonly nameOf: (line: number) => string;
  readonly placeOf: (line: number) => { readonly uri: string; readonly line: number };
}

export function linksIn({ uri, firstLine }: Anchor): LineLinks {
  return {
    nameOf: (line) => `line ${firstLine + line + 1}`,
    placeOf: (line) => ({ uri, line: firstLine + line }),
  };
}

export function markdown(passages: readonly Passage[], links: LineLinks): string {
  const pieces = passages.map((passage) => {
    switch (passage.kind) {
      case 'paragraph':
        return write(passage.text, links);
      case 'list':
        return passage.items.map((item) => `- ${write(item, links)}`).join('\n');
      case 'table':
        return table(passage.head, passage.rows, links);
    }
  });
  return pieces.join('\n\n');
}

function write(text: Phrase, links: LineLinks): string {
  return text.map((part) => inline(part, links)).join('');
}

/** Helix and Neovim show a table as its text, so the cells are padded to line up. */
function table(
  head: readonly string[],
  rows: readonly (readonly Phrase[])[],
  links: LineLinks,
): string {
  const shown = rows.map((cells) => cells.map((cell) => phraseText(cell, links.nameOf)));
  const widths = columnWidths([head.map((title) => `${title}  `), ...shown]);
  const padding = (column: number, length: number): string => ' '.repeat(widths[column] - length);
  // VS Code leaves no room between a hover's columns.
  const titles = head.map(
    (title, column) => `${escape(title)}&emsp;&emsp;${padding(column, title.length + 2)}`,
  );
  const body = rows.map((cells, row) =>
    cells.map((cell, column) => {
      // A bar would end the cell even inside a code span.
      const parts = cell.map((part) =>
        isCode(part) && part.text.includes('|') ? part.text : part,
      );
      return write(parts, links) + padding(column, shown[row][column].length);
    }),
  );
  const rule = widths.map((width) => ':'.padEnd(width, '-'));
  return [titles, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function isCode(part: Inline): part is Extract<Inline, { kind: 'code' }> {
  return typeof part !== 'string' && part.kind === 'code';
}

function inline(part: Inline, links: LineLinks): string {
  if (typeof part === 'string') return escape(part);
  switch (part.kind) {
    case 'strong':
      return `**${escape(part.text)}**`;
    case 'code':
      return part.line === undefined
        ? codeSpan(part.text)
        : link(codeSpan(part.text), part.line, links);
    case 'line':
      return link(escape(links.nameOf(part.line)), part.line, links);
  }
}

function link(label: string, shaderLine: number, { placeOf }: LineLinks): string {
  const { uri, line } = placeOf(shaderLine);
  const target = uri.replace(/[()<> ]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `[${label}](${target}#L${line + 1})`;
}

/** Editors that show Markdown as text would show every backslash, so only live marks get one. */
function escape(text: string): string {
  return text.replace(
    /[\\`*[\]<>|~&#$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi,
    '\\$&',
  );
}

export function codeSpan(text: string): string {
  const runs = text.match(/`+/g);
  if (!runs) return `\`${text}\``;
  const fence = '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
  return `${fence} ${text} ${fence}`;
}
