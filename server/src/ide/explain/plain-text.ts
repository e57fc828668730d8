import type { Passage, Phrase } from './prose';

/** `firstLine` is where the shader starts in its file. */
export function phraseText(text: Phrase, firstLine: number): string {
  let written = '';
  for (const part of text) {
    if (typeof part === 'string') written += part;
    else written += part.kind === 'line' ? `line ${firstLine + part.line + 1}` : part.text;
  }
  return written;
}

export function plainText(passages: readonly Passage[], firstLine: number): string {
  const write = (text: Phrase): string => phraseText(text, firstLine);
  const pieces = passages.map((passage, index) => {
    switch (passage.kind) {
      case 'paragraph':
        return (index === 0 ? '' : '\n') + write(passage.text);
      case 'list':
        return passage.items.map((item) => `  - ${write(item)}`).join('\n');
      case 'table':
        return alignColumns([passage.head, ...passage.rows.map((row) => row.map(write))]);
    }
  });
  return pieces.join('\n');
}

export function columnWidths(rows: readonly (readonly string[])[]): number[] {
  return rows[0].map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column].length), 0),
  );
}

function alignColumns(rows: readonly (readonly string[])[]): string {
  const widths = columnWidths(rows);
  return rows
    .map((row) =>
      `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd(),
    )
    .join('\n');
}
