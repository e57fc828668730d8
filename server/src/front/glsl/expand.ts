/**
 * Makes one text of a GLSL file and all that it includes, and keeps where each line came from. There is no
 * preprocessor here, so an `#include` that cannot be followed becomes an `#error`, which counts only if the
 * compiler's own preprocessor gets to it.
 */
import { TooLarge } from '../../base/errors';
import { type Location, SHADER_START } from '../../base/locations';
import { SourceFiles } from '../source-shader';

export interface IncludedFile {
  /** The same for every way of naming one file. */
  readonly name: string;
  readonly text: string;
}

/** `from` is the name of the file that includes it, or null for `<name>`, which is not looked for beside that. */
export type IncludeFinder = (name: string, from: string | null) => IncludedFile | null;

export interface Expansion {
  readonly text: string;
  readonly files: SourceFiles;
  /** For each line of the text. */
  readonly places: readonly Pick<Location, 'file' | 'line'>[];
}

const mostLines = 1_000_000;

export function splitLines(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

const lineEnding = String.raw`\r\n?|\n`;

/** Continued and ended lines, comments, and the directives in which a comment or `//` means something else. */
const lexeme = new RegExp(
  [
    String.raw`\\?(?:${lineEnding})`,
    String.raw`\/\/(?:\\(?:${lineEnding})|[^\r\n])*`,
    String.raw`\/\*[^]*?(?:\*\/|(?![^]))`,
    String.raw`^[ \t]*#[ \t]*(?:define|if|elif|include[ \t]*"[^"\r\n]*")`,
  ].join('|'),
  'gm',
);

/** Keeps every line and column in its place. A macro goes on after a comment of several lines, so those get backslashes. */
export function withoutComments(text: string): string {
  let isInMacro = false;
  return text.replace(lexeme, (found) => {
    if (!found.startsWith('/')) {
      if (!found.startsWith('\\')) isInMacro = /(define|if)$/.test(found);
      return found;
    }
    const blank = found.replace(/[^\r\n]/g, ' ');
    return isInMacro ? blank.replace(/\r\n?|\n/g, '\\$&') : blank;
  });
}

/** We follow these ourselves, and `#line` would move the lines that users see in their editor. */
const droppedDirective =
  /^\s*#\s*(line\b|pragma\s+once\b|extension\s+GL_(GOOGLE_include_directive|GOOGLE_cpp_style_line_directive|ARB_shading_language_include)\b)/;

/** Throws `TooLarge`. Each define is `NAME` or `NAME=VALUE`. */
export function expandIncludes(
  own: IncludedFile,
  defines: readonly string[],
  find: IncludeFinder,
): Expansion {
  const expander = new Expander(find, defines);
  expander.addFile(own);
  return { text: `${expander.lines.join('\n')}\n`, files: expander.files, places: expander.places };
}

class Expander {
  readonly lines: string[] = [];
  readonly places: Expansion['places'][number][] = [];
  readonly files = new SourceFiles();
  /** By name: the file's index, and its lines without comments. */
  private readonly known = new Map<string, { index: number; code: readonly string[] }>();
  private readonly open: string[] = [];
  /** Where expansion has got to in the shader's own file. */
  private ownLine = 0;

  constructor(
    private readonly find: IncludeFinder,
    private readonly defines: readonly string[],
  ) {}

  addFile(file: IncludedFile): void {
    const { index, code } = this.register(file);
    const add = (text: string, line: number): void => {
      this.lines.push(text);
      if (this.places.push({ file: index, line }) > mostLines) {
        throw new TooLarge('With its includes, the shader has over a million lines', SHADER_START);
      }
    };
    const once =
      code.some((text) => /^\s*#\s*pragma\s+once\b/.test(text)) &&
      index > 0 &&
      `NIRLS_INCLUDED_${index}`;
    if (once) for (const text of [`#ifndef ${once}`, `#define ${once}`]) add(text, 0);
    this.open.push(file.name);
    code.forEach((text, line) => {
      if (this.open.length === 1) this.ownLine = line;
      const include = /^\s*#\s*include\b\s*(.*?)\s*$/.exec(text);
      if (include) {
        return this.include(include[1], file.name, (error) => add(`#error ${error}`, line));
      }
      add(droppedDirective.test(text) ? '' : text, line);
      if (this.open.length > 1 || !/^\s*#\s*version\b/.test(text)) return;
      for (const define of this.defines) {
        add(`#define ${define.includes('=') ? define.replace('=', ' ') : `${define} 1`}`, line);
      }
    });
    this.open.pop();
    if (once) add('#endif', code.length - 1);
  }

  private register({ name, text }: IncludedFile): { index: number; code: readonly string[] } {
    const file = this.known.get(name) ?? {
      index: this.files.add(this.known.size === 0 ? '' : name, splitLines(text)),
      code: splitLines(withoutComments(text)),
    };
    if (file.index > 0 && !this.known.has(name)) {
      this.files.includedAt.set(file.index, this.ownLine);
    }
    this.known.set(name, file);
    return file;
  }

  private include(operand: string, from: string, fail: (error: string) => void): void {
    const [, quoted, bracketed] = /^(?:"(.+)"|<(.+)>)$/.exec(operand) ?? [];
    const name = quoted ?? bracketed;
    if (name === undefined) return fail('include needs a file name in quotes or angle brackets');
    const file = this.find(name, quoted === undefined ? null : from);
    // The compiler repeats a string as it is, but without its quotes.
    const shown = `"'${name.replace(/[\\"]/g, '/')}'"`;
    if (!file) return fail(`cannot find ${shown} beside this file or in an include folder`);
    // A file with an include guard may get back to itself once, and is then empty.
    if (this.open.filter((other) => other === file.name).length > 1) {
      return fail(`${shown} includes itself`);
    }
    if (this.open.length > deepestInclude) return fail(`includes nest over ${deepestInclude} deep`);
    this.addFile(file);
  }
}

const deepestInclude = 200;
