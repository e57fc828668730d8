/** A shader's syntax, as the document keeps it up to date. */
import type { Diagnostic, Span } from '../../base/diagnostic';
import type { Stage } from '../../ops/operation';
import { stageNamed, stageSetting } from './header';
import { lengthWithoutEnding } from './physical-lines';
import { type Extent, partOf, type Section } from './section';
import type { Construct, SettingsComment, ShaderSyntax } from './shader-syntax';
import type { Setting, Statement } from './statement';

/** Holds the statements of the one shader of a released section that was last asked for. */
export interface RecentStatements {
  extent: Extent | null;
  statements: readonly Statement[];
}

function sameItems<Item>(a: readonly Item[], b: readonly Item[]): boolean {
  return a === b || (a.length === b.length && a.every((item, index) => item === b[index]));
}

function settingsKey(entries: readonly Setting[] | undefined): string {
  return entries?.map(({ key, value }) => `${key.text}=${value.text}`).join(' ') ?? '';
}

export class PlacedShader implements ShaderSyntax {
  index = 0;
  firstLine = 0;
  title: string | null = null;
  settings: SettingsComment | null = null;
  readonly lineCount: number;
  readonly name: string;
  readonly stage: Stage;
  readonly sourceHash: string | null;
  readonly hasHeader: boolean;
  readonly fragment: boolean;
  readonly whole: boolean;
  readonly constructs: readonly Construct[];
  readonly diagnostics: readonly Diagnostic[];
  private kept: readonly Statement[] | null = null;

  constructor(
    public section: Section,
    public extent: Extent,
    private readonly entries: readonly Setting[] | undefined,
    private readonly recent: RecentStatements,
  ) {
    const { outline } = extent;
    this.lineCount = extent.lines.length;
    this.name = outline.name;
    this.sourceHash = outline.sourceHash;
    this.hasHeader = outline.hasHeader;
    this.fragment = outline.fragment;
    this.whole = outline.whole;
    this.constructs = outline.constructs;
    this.diagnostics = outline.diagnostics;
    const stated = outline.hasHeader ? undefined : stageSetting(entries ?? [])?.value.text;
    this.stage = stageNamed(stated ?? '') ?? outline.stage;
  }

  get statements(): readonly Statement[] {
    const { section, extent, recent } = this;
    if (this.kept) return this.kept;
    if (recent.extent === extent) return recent.statements;
    const statements = partOf(section.statements(), extent.first, extent.last + 1);
    if (section.alone) this.kept = statements;
    else Object.assign(recent, { extent, statements });
    return statements;
  }

  get lacksBrace(): boolean {
    return this.extent.outline.lacksBrace;
  }

  get firstSpan(): Span {
    return this.extent.outline.firstSpan;
  }

  get lineEnding(): string {
    const [first] = this.extent.lines;
    return first.slice(lengthWithoutEnding(first)) || '\n';
  }

  lineText(line: number): string {
    const text = this.extent.lines[line] ?? '';
    return text.slice(0, lengthWithoutEnding(text));
  }

  /** Whether a result for this shader holds for that text under those settings. */
  matches(section: Section, extent: Extent, entries: readonly Setting[] | undefined): boolean {
    if (entries !== this.entries && settingsKey(entries) !== settingsKey(this.entries)) {
      return false;
    }
    if (extent === this.extent) return true;
    const last = extent.lines.length - 1;
    return (
      section.prefix === this.section.prefix &&
      extent.lines.length === this.lineCount &&
      extent.lines.every(
        (text, line) =>
          text === this.extent.lines[line] ||
          (line === last && text.trimEnd() === this.lineText(last)),
      ) &&
      sameItems(extent.trailingErrors, this.extent.trailingErrors)
    );
  }
}

const mostCandidates = 8;

/** The shaders from before an edit, handed out again in order wherever they still match. */
export class ShaderPool {
  private readonly untouched: PlacedShader[] = [];
  private readonly touched: PlacedShader[] = [];
  private next = 0;

  constructor(
    shaders: readonly PlacedShader[],
    retired: ReadonlySet<Section>,
    private readonly recent: RecentStatements,
  ) {
    for (const shader of shaders) {
      (retired.has(shader.section) ? this.touched : this.untouched).push(shader);
    }
    this.touched.reverse();
  }

  /** The old shader where there is one, so that its result is kept. */
  shaderFor(
    section: Section,
    extent: Extent,
    entries: readonly Setting[] | undefined,
  ): PlacedShader {
    return (
      this.take(section, extent, entries) ?? new PlacedShader(section, extent, entries, this.recent)
    );
  }

  private take(
    section: Section,
    extent: Extent,
    entries: readonly Setting[] | undefined,
  ): PlacedShader | null {
    if (this.untouched[this.next]?.extent === extent) {
      const shader = this.untouched[this.next++];
      return shader.matches(section, extent, entries) ? shader : null;
    }
    const { touched } = this;
    const lowest = Math.max(0, touched.length - mostCandidates);
    for (let index = touched.length - 1; index >= lowest; index--) {
      const shader = touched[index];
      if (!shader.matches(section, extent, entries)) continue;
      touched.length = index;
      return Object.assign(shader, { section, extent });
    }
    return null;
  }
}
