/**
 * The lines from one `shader:` line to the next, or those before the first. A section is read
 * without looking at any other, which is why an edit costs no more in a long log than in one shader.
 */
import type { Diagnostic } from '../../base/diagnostic';
import { limits } from '../../base/limits';
import { finish, linesInStep, type Steps } from '../../base/steps';
import { findShaders } from './boundaries';
import { overlongLine, parseLine } from './line/parse-line';
import { withoutColour } from './line/pasted-text';
import { afterCommonPart, contentStart } from './line/prefix';
import { joinLines } from './logical-lines';
import { type Outline, outlineShader } from './outline';
import type { Lines, SettingsComment } from './shader-syntax';
import { foreign, spanAt, type Statement } from './statement';

export interface Extent extends Lines {
  readonly outline: Outline;
  readonly lines: readonly string[];
  readonly trailingErrors: readonly string[];
  /** From the lines above it in this section. */
  readonly title: string | null;
}

/** Lines that are already parsed, by position; a hole is a line that is not. */
export type KnownStatements = readonly (Statement | undefined)[];

export interface ParsedLines {
  /** Each line as it parses alone. */
  readonly alone: readonly Statement[];
  /** The lines that are not sound instructions without remarks, and those just before them, in order. */
  readonly notable: readonly number[];
  /** How many lines had to be parsed. */
  readonly count: number;
  /** The line where a limit stopped the parse, or -1. */
  readonly stoppedAt: number;
}

/** As `slice`, but a shader is usually all of its section, which then need not be copied. */
export function partOf<Item>(items: readonly Item[], start: number, end: number): readonly Item[] {
  return start === 0 && end === items.length ? items : items.slice(start, end);
}

export function* parseLines(
  lines: readonly string[],
  prefix: string | null,
  known: KnownStatements,
): Steps<ParsedLines> {
  const alone = new Array<Statement>(lines.length).fill(foreign);
  const notable: number[] = [];
  let [count, instructions, others] = [0, 0, 0];
  // One past either limit is enough for the outline to report it.
  for (let line = 0; line < lines.length; line++) {
    let statement = line < known.length ? known[line] : undefined;
    if (!statement) {
      statement = parseLine(lines[line], prefix ?? '');
      if (++count % linesInStep === 0) yield;
    }
    alone[line] = statement;
    if (statement.kind !== 'instruction' || statement.fault || statement.remarks) {
      note(notable, line);
    }
    if (statement.kind === 'instruction') instructions++;
    else if (statement.end > 0 || statement.remarks) others++;
    if (instructions > limits.instructions || others > limits.otherStatements) {
      if (line + 1 < lines.length) note(notable, line + 1);
      return { alone, notable, count, stoppedAt: line };
    }
  }
  return { alone, notable, count, stoppedAt: -1 };
}

function note(notable: number[], line: number): void {
  if (line > 0 && notable.at(-1) !== line - 1) notable.push(line - 1);
  notable.push(line);
}

export class Section {
  readonly extents: Extent[] = [];
  /** Their lines count from the section's first. */
  readonly settingsComments: SettingsComment[] = [];
  /** About lines outside any shader, and stray settings anywhere. */
  readonly diagnostics: Diagnostic[] = [];
  /** The title that its last lines give to the next section's shader. */
  readonly nextTitle: string | null;
  readonly stoppedAt: number;
  /** Each line as it parses alone. Null once released. */
  alone: readonly Statement[] | null;
  private joined: readonly Statement[] | null;

  /** `prefix` is null for the lines before the first `shader:` line. Lines keep their endings. */
  constructor(
    readonly lines: readonly string[],
    readonly prefix: string | null,
    parsed: ParsedLines,
  ) {
    this.alone = parsed.alone;
    this.stoppedAt = parsed.stoppedAt;
    const statements = (this.joined = joinLines(lines, parsed, prefix));
    const ranges = findShaders(statements, prefix !== null);
    let outside = 0;
    ranges.forEach((range, index) => {
      const end = ranges[index + 1]?.first ?? lines.length;
      this.addExtent(statements, range, outside, end);
      this.checkOutside(statements, outside, range.first);
      outside = range.last + 1;
    });
    this.checkOutside(statements, outside, lines.length);
    this.nextTitle = findTitle(lines, statements, outside, lines.length, prefix ?? '');
    this.findSettings(statements, parsed.notable);
  }

  /** Frees the statements, which take ten times the memory of their text. */
  release(): void {
    this.alone = this.joined = null;
  }

  statements(): readonly Statement[] {
    const { lines, prefix } = this;
    return this.joined ?? joinLines(lines, finish(parseLines(lines, prefix, [])), prefix);
  }

  private findSettings(statements: readonly Statement[], notable: readonly number[]): void {
    for (const line of notable) {
      const { remarks } = statements[line];
      if (remarks?.straySettings) {
        const span = spanAt(line, remarks.straySettings);
        const message = "these settings are ignored: write them as '// nirls: key=value'";
        this.diagnostics.push({ span, severity: 'warning', code: 'setting', message });
      }
      if (!remarks?.settings) continue;
      const entries = remarks.settings.filter(({ key }) => key.text !== 'dim');
      const onlyPinsTexture = entries.length === 0 && remarks.settings.length > 0;
      if (!onlyPinsTexture) this.settingsComments.push({ line, entries });
    }
  }

  private addExtent(all: readonly Statement[], range: Lines, above: number, below: number): void {
    const lines = partOf(this.lines, range.first, range.last + 1);
    const statements = partOf(all, range.first, range.last + 1);
    const trailingErrors: string[] = [];
    for (let line = range.last + 1; line < below; line++) {
      const error = all[line].remarks?.mesaError;
      if (error) trailingErrors.push(error.text);
    }
    const prefix = this.prefix ?? '';
    const outline = outlineShader({ lines, statements, prefix, trailingErrors });
    const title = findTitle(this.lines, all, above, range.first, prefix);
    this.extents.push({ ...range, outline, lines, trailingErrors, title });
  }

  private checkOutside(statements: readonly Statement[], first: number, end: number): void {
    for (let line = first; line < end; line++) {
      const stopped = line === this.stoppedAt;
      if (!stopped && statements[line] !== overlongLine) continue;
      const message = stopped
        ? 'too many lines here look like NIR, so the rest is not read up to the next shader'
        : overlongLine.fault!.message;
      const span = { line, start: 0, end: 1 };
      this.diagnostics.push({ span, severity: 'error', code: 'too-large', message });
    }
  }
}

const linesSearched = 4;
const longestTitle = 120;
const passName = /^[a-z]\w*_\w+$|^(?:[Aa]fter|[Bb]efore) \w/;
const banner = /\bNIR\b/;

/** The pass or banner that a log names before a shader. Looks upwards from `end`, as far as `first`. */
function findTitle(
  lines: readonly string[],
  statements: readonly Statement[],
  first: number,
  end: number,
  prefix: string,
): string | null {
  for (let line = end - 1; line >= Math.max(first, end - linesSearched); line--) {
    if (statements[line].kind === 'blank' || statements[line].kind === 'fence') continue;
    if (lines[line].length > longestTitle * 3) return null;
    const text = withoutColour(lines[line]).trimEnd();
    let start = contentStart(text, prefix);
    while (start >= 0 && start < text.length) {
      const title = text.slice(start).replace(/:$/, '');
      const next = afterCommonPart(text, start);
      const innermost = next < 0 || next === text.length;
      if (innermost && (passName.test(title) || banner.test(title))) {
        return title.slice(0, longestTitle);
      }
      start = next;
    }
    // The validator counts its errors between its banner and the shader.
    if (!/\d errors?:$/.test(text)) return null;
  }
  return null;
}
