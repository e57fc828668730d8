import type { Steps } from '../base/steps';
import type { CompileResult } from '../compile/result';
import type { Lines, NirDocument, ShaderSyntax } from '../front/text/shader-syntax';
import type { Change } from './messages';
import { SavedShaders } from './saved-figures';
import { SharedText } from './shared-text';

/**
 * A file that is open in the editor, with a result for each shader that has been compiled as it
 * now stands. An edit gives a shader a new syntax object, so an older result cannot be reached.
 */
export class OpenFile {
  readonly text = new SharedText('');
  saved = new SavedShaders([], () => undefined);
  /** The shaders that have no result, in order. Empty once the file is closed. */
  pending = new Set<ShaderSyntax>();
  /** Rises with every edit and change of settings, and when the file is closed. */
  generation = 0;
  isClosed = false;
  /** An edit is under way, so no compile may start and no answer be given. */
  isBeingRead = false;
  /** What the user is looking at, as far as the editor has let on. */
  onScreen: readonly Lines[] = [];
  lastEdited: Lines = { first: 0, last: 0 };

  private results = new WeakMap<ShaderSyntax, CompileResult>();
  /** The shaders whose compile took its thread down, which may have been the machine's doing. */
  private readonly broken = new Set<ShaderSyntax>();

  constructor(
    readonly uri: string,
    public version: number,
  ) {}

  get document(): NirDocument {
    return this.text.document;
  }

  *load(text: string): Steps {
    yield* this.edit(this.version, [{ text }]);
    this.markSaved();
  }

  *edit(version: number, changes: readonly Change[]): Steps {
    this.isBeingRead = true;
    this.generation++;
    for (const change of changes) yield* this.text.change(change);
    this.isBeingRead = false;
    this.version = version;
    this.saved.follow(this.document.shaders);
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
    this.saved.record(syntax, result);
  }

  recordBreakdown(syntax: ShaderSyntax, result: CompileResult): void {
    this.broken.add(syntax);
    this.results.set(syntax, result);
    this.pending.delete(syntax);
  }

  dropResults(): void {
    this.results = new WeakMap();
    this.saved.forgetFigures();
    this.findPending();
  }

  markSaved(): void {
    this.saved = new SavedShaders(this.document.shaders, (syntax) => this.resultOf(syntax));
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
}
