/** A file or a log, kept parsed while it is edited. */
import { type Diagnostic, fileError } from '../../base/diagnostic';
import { limits } from '../../base/limits';
import { finish, linesInStep, type Steps } from '../../base/steps';
import { prefixOfShaderLine } from './boundaries';
import {
  lastStartingBy,
  lengthWithoutEnding,
  offsetIn,
  splitKeepingEndings,
} from './physical-lines';
import { type PlacedShader, type RecentStatements, ShaderPool } from './placed-shader';
import { placeShaders } from './placement';
import { type KnownStatements, parseLines, partOf, Section } from './section';
import type { NirDocument, Position, Range, ShaderSyntax } from './shader-syntax';
import type { Statement } from './statement';

/** Past `linesKeptParsed` in one go, sections keep their outline and are parsed again on demand. */
export function parseDocument(text: string, linesKeptParsed = 300_000): NirDocument {
  const document = new EditableDocument(linesKeptParsed);
  document.setText(text);
  return document;
}

function isTooLarge(text: string): boolean {
  return text.length * 3 > limits.fileBytes && bytesIn(text) > limits.fileBytes;
}

function bytesIn(text: string): number {
  return new TextEncoder().encode(text).length;
}

class EditableDocument implements NirDocument {
  shaders: PlacedShader[] = [];
  diagnostics: Diagnostic[] = [];
  lineCount = 1;
  parsedLineCount = 0;
  /** The first has no `shader:` line, and may have no lines at all. */
  private sections = [new Section([''], null, finish(parseLines([''], null, [])))];
  private sectionStarts = [0];
  private length = 0;
  /** The text, while it is past a limit and so has no sections. */
  private unread: string | null = null;
  private readonly recent: RecentStatements = { extent: null, statements: [] };

  constructor(private readonly linesKeptParsed: number) {}

  text(): string {
    return this.unread ?? this.sections.map((section) => section.lines.join('')).join('');
  }

  lineText(line: number): string {
    const text = this.lineWithEnding(line);
    return text.slice(0, lengthWithoutEnding(text));
  }

  shaderAt(line: number): ShaderSyntax | null {
    const shader = this.shaders.at(
      lastStartingBy(this.shaders, line, ({ firstLine }) => firstLine),
    );
    if (!shader || line < shader.firstLine) return null;
    return line < shader.firstLine + shader.lineCount ? shader : null;
  }

  setText(text: string): void {
    finish(this.replaceAll(text));
  }

  edit(range: Range, text: string): void {
    finish(this.replaceRange(range, text));
  }

  change(range: Range | undefined, text: string): Steps {
    return range ? this.replaceRange(range, text) : this.replaceAll(text);
  }

  private *replaceAll(text: string): Steps {
    const lines = isTooLarge(text) ? null : yield* splitKeepingEndings(text);
    this.length = text.length;
    yield* this.replaceLines(0, this.lineCount, lines ?? ['']);
    this.unread = lines ? null : text;
    if (lines) return;
    const message = 'the file is past the limit of 128 MiB or 8,000,000 lines, and is not read';
    this.diagnostics = [fileError('too-large', message)];
  }

  private *replaceRange({ start, end }: Range, text: string): Steps {
    // Near a limit, only the whole text can say on which side of it the edit lands.
    const nearLimit =
      (this.length + text.length) * 3 > limits.fileBytes &&
      (this.length + text.length > limits.fileBytes || bytesIn(text) > text.length);
    if (this.unread !== null || nearLimit || this.lineCount + text.length > limits.fileLines) {
      const whole = this.text();
      return yield* this.replaceAll(
        whole.slice(0, offsetIn(whole, start)) + text + whole.slice(offsetIn(whole, end)),
      );
    }
    const [from, to] = [this.clamp(start), this.clamp(end)];
    // The line above joins in, since its CR and a new LF would make one ending.
    const first = Math.max(0, from.line - 1);
    const above = first < from.line ? this.lineWithEnding(first) : '';
    const before = above + this.lineWithEnding(from.line).slice(0, from.character);
    const after = this.lineWithEnding(to.line).slice(to.character);
    const lines = (yield* splitKeepingEndings(before + text + after))!;
    if (to.line < this.lineCount - 1) lines.pop();
    for (let line = first; line <= to.line; line++) this.length -= this.lineWithEnding(line).length;
    for (const line of lines) this.length += line.length;
    yield* this.replaceLines(first, to.line + 1, lines);
  }

  private clamp({ line, character }: Position): Position {
    const last = this.lineCount - 1;
    if (line > last) return { line: last, character: this.lineText(last).length };
    return { line, character: Math.min(character, this.lineText(line).length) };
  }

  private sectionAt(line: number): number {
    return lastStartingBy(this.sectionStarts, line, (start) => start);
  }

  private lineWithEnding(line: number): string {
    const index = this.sectionAt(line);
    return this.sections[index].lines[line - this.sectionStarts[index]] ?? '';
  }

  private *replaceLines(first: number, end: number, lines: string[]): Steps {
    let [head, tail] = [0, lines.length];
    while (head < tail && first < end && lines[head] === this.lineWithEnding(first)) {
      [head, first] = [head + 1, first + 1];
    }
    while (head < tail && first < end && lines[tail - 1] === this.lineWithEnding(end - 1)) {
      [tail, end] = [tail - 1, end - 1];
    }
    this.parsedLineCount = 0;
    const changes = head < tail || first < end;
    const retired = changes ? yield* this.rebuildSections(first, end, lines.slice(head, tail)) : [];
    const pool = new ShaderPool(this.shaders, new Set(retired), this.recent);
    const placement = placeShaders(this.sections, pool);
    this.shaders = placement.shaders;
    this.diagnostics = placement.diagnostics;
    this.sectionStarts = placement.sectionStarts;
    this.lineCount = placement.lineCount;
  }

  /** Puts `inserted` in place of the lines from `first` to before `end`. Returns the old sections. */
  private *rebuildSections(
    first: number,
    end: number,
    inserted: readonly string[],
  ): Steps<Section[]> {
    const [low, high] = this.sectionsTouched(first, end, inserted);
    const old = this.sections.slice(low, high + 1);
    // From here on, lines count from the first of those sections.
    const offset = this.sectionStarts[low];
    const [from, to] = [first - offset, end - offset];
    const splice = <Item>(items: readonly Item[], middle: readonly Item[]): Item[] =>
      items.slice(0, from).concat(middle, items.slice(to));
    const lines = splice(joinAll(old.map((section) => section.lines)), inserted);
    const known = splice<Statement | undefined>(
      joinAll(old.map(reusableStatements)),
      new Array(inserted.length),
    );

    const shaderLines = this.sectionStarts
      .slice(Math.max(low, 1), high + 1)
      .map((start) => start - offset);
    const starts = shaderLines.filter((line) => line < from);
    for (let line = 0; line < inserted.length; line++) {
      if (prefixOfShaderLine(inserted[line]) !== null) starts.push(from + line);
      if ((line + 1) % linesInStep === 0) yield;
    }
    const shift = inserted.length - (to - from);
    for (const line of shaderLines) if (line >= to) starts.push(line + shift);

    const built = yield* this.buildSections(lines, known, starts, low === 0, old);
    this.sections = this.sections.slice(0, low).concat(built, this.sections.slice(high + 1));
    return old;
  }

  /** Lines put before a `shader:` line, or in place of it, join the section above. */
  private sectionsTouched(
    first: number,
    end: number,
    inserted: readonly string[],
  ): [low: number, high: number] {
    const holder = this.sectionAt(first);
    const startsSection = inserted.length > 0 && prefixOfShaderLine(inserted[0]) !== null;
    const joinsAbove = holder > 0 && this.sectionStarts[holder] === first && !startsSection;
    const low = joinsAbove ? holder - 1 : holder;
    return [low, end > first ? this.sectionAt(end - 1) : low];
  }

  private *buildSections(
    lines: readonly string[],
    known: KnownStatements,
    starts: readonly number[],
    opensFile: boolean,
    old: readonly Section[],
  ): Steps<Section[]> {
    const oldPrefixes = new Set(old.map((section) => section.prefix ?? ''));
    const bounds = opensFile ? [0, ...starts] : starts;
    const sections: Section[] = [];
    for (const [index, start] of bounds.entries()) {
      if (index > 0) yield;
      const end = bounds[index + 1] ?? lines.length;
      const prefix = opensFile && index === 0 ? null : prefixOfShaderLine(lines[start]);
      // A line parses differently under another prefix.
      const reusable = oldPrefixes.size === 1 && oldPrefixes.has(prefix ?? '');
      const own = partOf(lines, start, end);
      const parsed = yield* parseLines(own, prefix, reusable ? partOf(known, start, end) : []);
      const section = new Section(own, prefix, parsed);
      this.parsedLineCount += parsed.count;
      if (start > this.linesKeptParsed) section.release();
      sections.push(section);
    }
    return sections;
  }
}

function joinAll<Item>(lists: readonly (readonly Item[])[]): readonly Item[] {
  return lists.length === 1 ? lists[0] : lists.flat();
}

function reusableStatements(section: Section): KnownStatements {
  return section.alone && section.stoppedAt < 0
    ? section.alone
    : new Array<undefined>(section.lines.length).fill(undefined);
}

const sampleLength = 200_000;

/** Whether to offer to treat a text as NIR. Only its start is parsed. */
export function looksLikeNir(text: string): boolean {
  if (text.includes('shader: MESA_SHADER_')) return true;
  return parseDocument(text.slice(0, sampleLength)).shaders.some(
    ({ statements }) =>
      statements.filter(
        (statement) => statement.kind === 'instruction' && statement.definition && !statement.fault,
      ).length >= 2,
  );
}
