/**
 * Explanations are built as data and rendered last, so that one wording serves hovers, diagnostics
 * and the command line, and text from the user's file can never turn into markup.
 */

export type Inline =
  | string
  | { readonly kind: 'code'; readonly text: string; readonly line?: number }
  | { readonly kind: 'strong'; readonly text: string }
  /** Reads "line 12", counted in the whole file. */
  | { readonly kind: 'line'; readonly line: number };

export type Phrase = readonly Inline[];

export type Passage =
  | { readonly kind: 'paragraph'; readonly text: Phrase }
  | { readonly kind: 'list'; readonly items: readonly Phrase[] }
  | {
      readonly kind: 'table';
      readonly head: readonly string[];
      readonly rows: readonly (readonly Phrase[])[];
    };

/** With a line, it links there. */
export const code = (text: string, line?: number): Inline => ({ kind: 'code', text, line });
export const strong = (text: string): Inline => ({ kind: 'strong', text });
export const lineLink = (line: number): Inline => ({ kind: 'line', line });

type Part = Inline | Phrase | number;

/** A template tag: phrase`stored at ${lineLink(3)}`. */
export function phrase(strings: TemplateStringsArray, ...parts: Part[]): Phrase {
  return strings.flatMap((text, index) => {
    const part = parts[index] ?? [];
    return [text, typeof part === 'number' ? String(part) : part].flat();
  });
}

export const paragraph = (text: Phrase): Passage => ({ kind: 'paragraph', text });
export const list = (items: readonly Phrase[]): Passage => ({ kind: 'list', items });
export const table = (head: readonly string[], rows: readonly (readonly Phrase[])[]): Passage => ({
  kind: 'table',
  head,
  rows,
});

/** Nothing for no items. */
export function titled(title: string, items: readonly Phrase[]): Passage[] {
  return items.length > 0 ? [paragraph([strong(`${title}:`)]), list(items)] : [];
}

export function sentences(all: readonly Phrase[]): Phrase {
  return all.flatMap((sentence, index) => (index === 0 ? sentence : [' ', ...sentence]));
}

/** "a, b and c"; past `most`, "a, b and 7 more". */
export function series(items: readonly (Inline | Phrase)[], most = Infinity, word = 'and'): Phrase {
  const shown =
    items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.flatMap((item, index) => {
    const separator = index === 0 ? '' : index === shown.length - 1 ? ` ${word} ` : ', ';
    return [separator, item].flat();
  });
}

/** Where the shader starts in its file, or for a shader of several files, what to call each line. */
export type LineNaming = number | ((line: number) => string);

export function phraseText(text: Phrase, naming: LineNaming): string {
  const nameOf =
    typeof naming === 'number' ? (line: number) => `line ${naming + line + 1}` : naming;
  let written = '';
  for (const part of text) {
    if (typeof part === 'string') written += part;
    else written += part.kind === 'line' ? nameOf(part.line) : part.text;
  }
  return written;
}

export function plainText(passages: readonly Passage[], naming: LineNaming): string {
  const write = (text: Phrase): string => phraseText(text, naming);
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
