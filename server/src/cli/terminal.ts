/** Writes to standard output, and keeps text from a user's files from acting on their terminal. */
import { fstatSync, writeFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';

/** Without what a terminal would obey, or XML refuse. Lines and tabs stay. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[^\P{Cc}\n\t]/gu, ' ')
    .replace(/\p{Noncharacter_Code_Point}/gu, '\uFFFD');
}

/** A file's name on one line. Control characters are spelt out, so that two names stay apart. */
export function printableName(name: string): string {
  return name.replace(/\p{Cc}/gu, spelt);
}

/** JSON leaves some control characters as they are, and a terminal obeys those too. */
export function printableJson(value: unknown): string {
  return printableName(JSON.stringify(value));
}

function spelt(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** On a file, Node's stream takes a partial write for a whole one, which would hide a full disk. */
export function print(text: string): void {
  const { stdout } = process;
  if (!fstatSync(stdout.fd).isFile()) return void stdout.write(text);
  try {
    writeFileSync(stdout.fd, text);
  } catch (error) {
    stdout.emit('error', error);
  }
}
