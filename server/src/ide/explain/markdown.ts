import type { Origin } from '../../nir/shader';
import type { Inline, Passage, Phrase } from './prose';

/** Where a shader's lines are: its file, and its first line in that file. */
export interface Place {
  readonly uri: string;
  readonly firstLine: number;
}

export function markdown(passages: readonly Passage[], place: Place): string {
  const write = (text: Phrase): string => text.map((part) => inline(part, place)).join('');
  const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const cell = (text: Phrase): string =>
    write(text.map((part) => (isCode(part) && part.text.includes('|') ? part.text : part)));

  const pieces = passages.map((passage) => {
    switch (passage.kind) {
      case 'paragraph':
        return write(passage.text);
      case 'list':
        return passage.items.map((item) => `- ${write(item)}`).join('\n');
      case 'table':
        return [
          // VS Code leaves no room between a hover's columns.
          row(passage.head.map((title) => `${escape(title)}&emsp;&emsp;`)),
          row(passage.head.map(() => ':--')),
          ...passage.rows.map((cells) => row(cells.map(cell))),
        ].join('\n');
    }
  });
  return pieces.join('\n\n');
}

function isCode(part: Inline): part is Extract<Inline, { kind: 'code' }> {
  return typeof part !== 'string' && part.kind === 'code';
}

function inline(part: Inline, place: Place): string {
  if (typeof part === 'string') return escape(part);
  switch (part.kind) {
    case 'strong':
      return `**${escape(part.text)}**`;
    case 'code':
      return part.line === undefined
        ? codeSpan(part.text)
        : link(codeSpan(part.text), part.line, place);
    case 'line':
      return link(`line ${place.firstLine + part.line + 1}`, part.line, place);
  }
}

function link(label: string, line: Origin, { uri, firstLine }: Place): string {
  const target = uri.replace(/[()<> ]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `[${label}](${target}#L${firstLine + line + 1})`;
}

/** Editors that show Markdown as text would show every backslash, so only live marks get one. */
function escape(text: string): string {
  return text.replace(
    /[\\`*[\]<>|~&#$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi,
    '\\$&',
  );
}

function codeSpan(text: string): string {
  const runs = text.match(/`+/g);
  if (!runs) return `\`${text}\``;
  const fence = '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
  return `${fence} ${text} ${fence}`;
}
