import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const paths = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join('docs', file)),
];

export const pages = paths.map((path) => ({ path, text: readFileSync(path, 'utf8') }));

/** The fenced blocks of a page, in order. `kind` is all that follows the opening fence. */
export function blocksIn(page: string) {
  return [...page.matchAll(/^```(.+)\n([^]*?)^```/gm)].map(([, kind, text]) => ({ kind, text }));
}
