/**
 * Decides when diagnostics are sent. A valid edit gets one set, when its compile is done: until
 * then the editor moves the old ones along with the text, so nothing flickers. A syntax error is
 * sent at once.
 */
import type { Connection, Diagnostic } from 'vscode-languageserver';
import type { CompileResult } from '../compile/result';
import { readSettingsComment } from '../compile/settings';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import type { Change } from '../host/messages';
import type { OpenFile } from '../host/open-file';
import { runLater, runSoon } from '../host/pacing';
import { compileDiagnostics } from '../ide/diagnostics';
import { carriedOver, hasSyntaxError } from './carry-over';
import type { Notifications } from './extensions';
import { toDiagnostic } from './to-protocol';

/** How long a mended error may stay, and how often a big log's diagnostics grow. */
const interimMilliseconds = 400;

interface State {
  /** What compiles found, as last sent, and the edits since. */
  compiled: Diagnostic[];
  changes: Change[];
  /** The shaders that had a syntax error in the last set. */
  faulty: ShaderSyntax[];
  hasNewFigures: boolean;
  cancelSoon?: () => void;
  cancelLater?: () => void;
}

export class Publisher {
  private readonly states = new WeakMap<OpenFile, State>();
  private readonly placed = new WeakMap<
    CompileResult,
    { firstLine: number; diagnostics: Diagnostic[] }
  >();

  constructor(private readonly connection: Connection) {}

  /** Also to be called when a file is opened. */
  edited(file: OpenFile, changes: readonly Change[]): void {
    const state = this.stateOf(file);
    for (const change of changes) {
      if (change.range) state.changes.push(change);
      else Object.assign(state, { compiled: [], changes: [] });
    }
    // A set that was due for the last text must not go out under this one's version.
    this.cancel(state);
    state.hasNewFigures ||= file.pending.size === 0;
    if (file.pending.size === 0 || [...file.pending].some(hasSyntaxError)) this.sendSoon(file);
    else if (state.faulty.some((syntax) => file.document.shaders[syntax.index] !== syntax)) {
      this.sendLater(file);
    }
  }

  compiled(file: OpenFile): void {
    this.stateOf(file).hasNewFigures = true;
    if (file.pending.size === 0) this.sendSoon(file);
    else this.sendLater(file);
  }

  closed(file: OpenFile): void {
    this.cancel(this.stateOf(file));
    void this.connection.sendDiagnostics({ uri: file.uri, diagnostics: [] });
  }

  private stateOf(file: OpenFile): State {
    const state = this.states.get(file) ?? {
      compiled: [],
      changes: [],
      faulty: [],
      hasNewFigures: false,
    };
    this.states.set(file, state);
    return state;
  }

  /** After the requests that waited for the same compile have been answered. */
  private sendSoon(file: OpenFile): void {
    this.stateOf(file).cancelSoon ??= runSoon(() => this.send(file));
  }

  private sendLater(file: OpenFile): void {
    this.stateOf(file).cancelLater ??= runLater(() => this.send(file), interimMilliseconds);
  }

  private cancel(state: State): void {
    state.cancelSoon?.();
    state.cancelLater?.();
    state.cancelSoon = state.cancelLater = undefined;
  }

  private send(file: OpenFile): void {
    const { uri, version, document } = file;
    const state = this.stateOf(file);
    this.cancel(state);
    const found = document.shaders.flatMap((syntax) => this.ofCompile(file, syntax));
    state.compiled =
      file.pending.size === 0
        ? found
        : [...found, ...carriedOver(file, state.compiled, state.changes)];
    state.changes = [];
    state.faulty = document.shaders.filter(hasSyntaxError);
    const diagnostics = [...ofText(file), ...state.compiled];
    void this.connection.sendDiagnostics({ uri, version, diagnostics });

    if (!state.hasNewFigures) return;
    state.hasNewFigures = false;
    const notice: Notifications['nirls/figuresChanged'] = { uri, version };
    void this.connection.sendNotification('nirls/figuresChanged', notice);
  }

  private ofCompile(file: OpenFile, syntax: ShaderSyntax): Diagnostic[] {
    const result = file.resultOf(syntax);
    if (!result) return [];
    const { firstLine } = syntax;
    const known = this.placed.get(result);
    if (known?.firstLine === firstLine) return known.diagnostics;
    const anchor = { uri: file.uri, firstLine };
    const diagnostics = compileDiagnostics(syntax, result).map((found) =>
      toDiagnostic(anchor, found),
    );
    this.placed.set(result, { firstLine, diagnostics });
    return diagnostics;
  }
}

/** What needs no compile: the text outside shaders, settings comments, and pending shaders' syntax. */
function ofText({ uri, document, pending }: OpenFile): Diagnostic[] {
  const diagnostics = document.diagnostics.map((found) =>
    toDiagnostic({ uri, firstLine: 0 }, found),
  );
  let commentLine = -1;
  for (const syntax of document.shaders) {
    const { firstLine, settings } = syntax;
    const isNewComment = settings !== null && firstLine + settings.line !== commentLine;
    if (isNewComment) commentLine = firstLine + settings.line;
    const found = [
      ...(isNewComment ? readSettingsComment(syntax).diagnostics : []),
      ...(pending.has(syntax) ? syntax.diagnostics : []),
    ];
    for (const diagnostic of found) diagnostics.push(toDiagnostic({ uri, firstLine }, diagnostic));
  }
  return diagnostics;
}
