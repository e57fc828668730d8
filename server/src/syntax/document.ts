/** A file or a log, kept parsed while it is edited. */
import { prefixOfShaderLine } from './boundaries';
import type { Diagnostic } from './diagnostic';
import { limits } from './limits';
import { lengthWithoutEnding, offsetIn, splitLines } from './physical-lines';
import { PlacedShader, type RecentStatements, ShaderPool } from './placed-shader';
import { type KnownStatements, Section } from './section';
import type { NirDocument, Position, ShaderSyntax } from './shader-syntax';
import { type Setting, spanAt, type Statement } from './statement';

export type { NirDocument } from './shader-syntax';

/** Past `linesKeptParsed` in one go, sections keep their outline and are parsed again on demand. */
export function parseDocument(text: string, linesKeptParsed = 300_000): NirDocument {
  const document = new EditableDocument(linesKeptParsed);
  document.setText(text);
  return document;
}

function isTooLarge(text: string): boolean {
  return text.length * 3 > limits.fileBytes && Buffer.byteLength(text) > limits.fileBytes;
}

class EditableDocument implements NirDocument {
  shaders: PlacedShader[] = [];
  diagnostics: Diagnostic[] = [];
  lineCount = 1;
  parsedLineCount = 0;
  /** The first has no `shader:` line, and may have no lines at all. */
  private sections = [new Section([''], null, [])];
  private sectionStarts = [0];
  private length = 0;
  /** The sections that the last edit replaced. */
  private retired = new Set<Section>();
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
    const shader = this.shaders.findLast((candidate) => candidate.firstLine <= line);
    return shader && line < shader.firstLine + shader.lineCount ? shader : null;
  }

  setText(text: string): void {
    const lines = isTooLarge(text) ? null : splitLines(text);
    this.length = text.length;
    this.replaceLines(0, this.lineCount, lines ?? ['']);
    this.unread = lines ? null : text;
    if (lines) return;
    const message = 'the file is past the limit of 128 MiB or 8,000,000 lines, and is not read';
    const span = { line: 0, start: 0, end: 0 };
    this.diagnostics = [{ span, severity: 'error', code: 'too-large', message }];
  }

  edit({ start, end }: { start: Position; end: Position }, text: string): void {
    // Near a limit, only the whole text can say on which side of it the edit lands.
    const nearLimit =
      (this.length + text.length) * 3 > limits.fileBytes &&
      (this.length + text.length > limits.fileBytes || Buffer.byteLength(text) > text.length);
    if (this.unread !== null || nearLimit || this.lineCount + text.length > limits.fileLines) {
      const whole = this.text();
      return this.setText(
        whole.slice(0, offsetIn(whole, start)) + text + whole.slice(offsetIn(whole, end)),
      );
    }
    const [from, to] = [this.clamp(start), this.clamp(end)];
    // The line above joins in, since its CR and a new LF would make one ending.
    const first = Math.max(0, from.line - 1);
    const above = first < from.line ? this.lineWithEnding(first) : '';
    const before = above + this.lineWithEnding(from.line).slice(0, from.character);
    const lines = splitLines(before + text + this.lineWithEnding(to.line).slice(to.character))!;
    if (to.line < this.lineCount - 1) lines.pop();
    for (let line = first; line <= to.line; line++) this.length -= this.lineWithEnding(line).length;
    for (const line of lines) this.length += line.length;
    this.replaceLines(first, to.line + 1, lines);
  }

  private clamp({ line, character }: Position): Position {
    const last = this.lineCount - 1;
    if (line > last) return { line: last, character: this.lineText(last).length };
    return { line, character: Math.min(character, this.lineText(line).length) };
  }

  private sectionAt(line: number): number {
    let [low, high] = [0, this.sections.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.sectionStarts[middle] <= line) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private lineWithEnding(line: number): string {
    const index = this.sectionAt(line);
    return this.sections[index].lines[line - this.sectionStarts[index]] ?? '';
  }

  private replaceLines(first: number, end: number, lines: string[]): void {
    let [head, tail] = [0, lines.length];
    while (head < tail && first < end && lines[head] === this.lineWithEnding(first))
      [head, first] = [head + 1, first + 1];
    while (head < tail && first < end && lines[tail - 1] === this.lineWithEnding(end - 1))
      [tail, end] = [tail - 1, end - 1];
    this.parsedLineCount = 0;
    if (head < tail || first < end) this.rebuildSections(first, end, lines.slice(head, tail));
    this.placeShaders();
  }

  /** Rebuilds the sections that hold the lines, and the one above if it gains lines. */
  private rebuildSections(first: number, end: number, inserted: readonly string[]): void {
    let low = this.sectionAt(first);
    const startsSection = inserted.length > 0 && prefixOfShaderLine(inserted[0]) !== null;
    const atStart = low > 0 && this.sectionStarts[low] === first;
    if (atStart && !startsSection) low--;
    const high = Math.max(
      low,
      atStart && first === end && !startsSection ? low : this.sectionAt(Math.max(first, end - 1)),
    );
    const old = this.sections.slice(low, high + 1);
    const offset = this.sectionStarts[low];
    const splice = <Item>(items: readonly Item[], middle: readonly Item[]): Item[] =>
      items.slice(0, first - offset).concat(middle, items.slice(end - offset));
    const lines = splice(joinAll(old.map((section) => section.lines)), inserted);
    const known = splice<Statement | undefined>(
      joinAll(old.map(reusableStatements)),
      new Array(inserted.length),
    );

    const shift = inserted.length - (end - first);
    const oldStarts = this.sectionStarts.slice(low, high + 1).map((start) => start - offset);
    const starts = oldStarts.filter(
      (start, index) => old[index].prefix !== null && start < first - offset,
    );
    inserted.forEach((text, line) => {
      if (prefixOfShaderLine(text) !== null) starts.push(first - offset + line);
    });
    oldStarts.forEach((start, index) => {
      if (old[index].prefix !== null && start >= end - offset) starts.push(start + shift);
    });

    this.retired = new Set(old);
    const built = this.buildSections(lines, known, starts, low === 0, old);
    this.sections = this.sections.slice(0, low).concat(built, this.sections.slice(high + 1));
  }

  private buildSections(
    lines: readonly string[],
    known: KnownStatements,
    starts: readonly number[],
    opensFile: boolean,
    old: readonly Section[],
  ): Section[] {
    const oldPrefixes = new Set(old.map((section) => section.prefix ?? ''));
    const bounds = opensFile ? [0, ...starts] : starts;
    return bounds.map((start, index) => {
      const end = bounds[index + 1] ?? lines.length;
      const prefix = opensFile && index === 0 ? null : prefixOfShaderLine(lines[start]);
      // A line parses differently under another prefix.
      const reusable = oldPrefixes.size === 1 && oldPrefixes.has(prefix ?? '');
      const section = new Section(
        lines.slice(start, end),
        prefix,
        reusable ? known.slice(start, end) : [],
      );
      this.parsedLineCount += section.parsedLineCount;
      if (start > this.linesKeptParsed) section.release();
      return section;
    });
  }

  /** Numbers the lines and the shaders, and hands each shader its title and settings. */
  private placeShaders(): void {
    const earlier = new ShaderPool(this.shaders, this.retired);
    this.shaders = [];
    this.diagnostics = [];
    this.sectionStarts = [];
    let start = 0;
    let title: string | null = null;
    let settings: { line: number; entries: readonly Setting[] } | undefined;
    for (const section of this.sections) {
      let comment = 0;
      const passComments = (last: number): void => {
        for (; section.settingsLines[comment]?.line <= last; comment++) {
          const { line, entries } = section.settingsLines[comment];
          settings = { line: start + line, entries };
        }
      };
      for (const extent of section.extents) {
        passComments(extent.last);
        const shader =
          earlier.take(section, extent, settings?.entries) ??
          new PlacedShader(section, extent, settings?.entries, this.recent);
        shader.index = this.shaders.push(shader) - 1;
        shader.firstLine = start + extent.first;
        shader.title = extent.first === 0 ? title : extent.title;
        shader.settings = settings
          ? { line: settings.line - shader.firstLine, entries: settings.entries }
          : null;
      }
      passComments(Infinity);
      for (const diagnostic of section.diagnostics) {
        this.diagnostics.push({
          ...diagnostic,
          span: { ...diagnostic.span, line: start + diagnostic.span.line },
        });
      }
      title = section.nextTitle;
      this.sectionStarts.push(start);
      start += section.lines.length;
    }
    this.lineCount = start;
    this.retired = new Set();
    this.reportIdleComments();
  }

  /** A comment that another replaces, or that follows the last shader, would do nothing unnoticed. */
  private reportIdleComments(): void {
    if (this.shaders.length === 0) return;
    const inForce = new Set(this.shaders.map(({ settings }) => settings?.entries));
    const message =
      'these settings hold for no shader: each takes only the last such comment before its end';
    this.sections.forEach((section, index) => {
      for (const { line, entries } of section.settingsLines) {
        if (inForce.has(entries) || entries.length === 0) continue;
        const span = spanAt(this.sectionStarts[index] + line, entries[0].key);
        this.diagnostics.push({ span, severity: 'warning', code: 'setting', message });
      }
    });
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
