import type { CompileResult } from '../compile/result';
import type { SavedFigures } from '../ide/lenses';
import { shaderLabel } from '../ide/structure';
import type { Lines, NirDocument, ShaderSyntax } from '../syntax/shader-syntax';
import type { Change } from './messages';
import { SharedText } from './shared-text';

/**
 * A file that is open in the editor, with a result for each shader that has been compiled as it
 * now stands. An edit gives a shader a new syntax object, so an older result cannot be reached.
 */
export class OpenFile {
  readonly text: SharedText;
  /** The shaders that have no result, in order. Empty once the file is closed. */
  pending = new Set<ShaderSyntax>();
  /** Rises with every edit and change of settings, and when the file is closed. */
  generation = 0;
  isClosed = false;
  /** What the user is looking at, as far as the editor has let on. */
  onScreen: readonly Lines[] = [];
  lastEdited: Lines = { first: 0, last: 0 };

  private results = new WeakMap<ShaderSyntax, CompileResult>();
  /** The shaders whose compile took its thread down, which may have been the machine's doing. */
  private readonly broken = new Set<ShaderSyntax>();
  /** By the label and the index that a shader had when the file was saved. */
  private saved = new Map<string, SavedFigures>();
  private awaitedForSave = new WeakMap<ShaderSyntax, string>();

  constructor(
    readonly uri: string,
    public version: number,
    text: string,
  ) {
    this.text = new SharedText(text);
    this.findPending();
    this.markSaved();
  }

  get document(): NirDocument {
    return this.text.document;
  }

  edit(version: number, changes: readonly Change[]): void {
    this.version = version;
    for (const change of changes) this.text.change(change);
    const line = changes.at(-1)?.range?.start.line ?? 0;
    this.lastEdited = { first: line, last: line };
    this.forgetBreakdowns();
    this.findPending();
  }

  /** Returns whether there is anything to try again. */
  retryBreakdowns(): boolean {
    if (this.broken.size === 0) return false;
    this.forgetBreakdowns();
    this.findPending();
    return true;
  }

  resultOf(syntax: ShaderSyntax): CompileResult | undefined {
    return this.results.get(syntax);
  }

  record(syntax: ShaderSyntax, result: CompileResult): void {
    this.results.set(syntax, result);
    this.pending.delete(syntax);
    this.keepIfSaved(syntax);
  }

  recordBreakdown(syntax: ShaderSyntax, result: CompileResult): void {
    this.broken.add(syntax);
    this.results.set(syntax, result);
    this.pending.delete(syntax);
  }

  dropResults(): void {
    this.results = new WeakMap();
    this.findPending();
  }

  markSaved(): void {
    this.saved = new Map();
    this.awaitedForSave = new WeakMap(
      this.document.shaders.map((syntax) => [syntax, saveKey(syntax)]),
    );
    for (const syntax of this.document.shaders) this.keepIfSaved(syntax);
  }

  savedFigures(syntax: ShaderSyntax): SavedFigures | undefined {
    return this.saved.get(saveKey(syntax));
  }

  close(): void {
    this.isClosed = true;
    this.generation++;
    this.pending = new Set();
  }

  private forgetBreakdowns(): void {
    for (const syntax of this.broken) this.results.delete(syntax);
    this.broken.clear();
  }

  private findPending(): void {
    this.generation++;
    this.pending = new Set(this.document.shaders.filter((syntax) => !this.results.has(syntax)));
  }

  private keepIfSaved(syntax: ShaderSyntax): void {
    const key = this.awaitedForSave.get(syntax);
    const result = this.results.get(syntax);
    if (key === undefined || !result) return;
    this.awaitedForSave.delete(syntax);
    if (result.stats) this.saved.set(key, { target: result.target, stats: result.stats });
  }
}

function saveKey(syntax: ShaderSyntax): string {
  return `${syntax.index} ${shaderLabel(syntax)}`;
}
