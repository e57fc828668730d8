/** What the handlers share: the connection, the open files and the compile threads. */
import {
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  ErrorCodes,
  ResponseError,
} from 'vscode-languageserver';
import type { Steps } from '../base/steps';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { CompileQueue, fewShaders } from '../host/compile-queue';
import type { OpenFile } from '../host/open-file';
import { paced } from '../host/pacing';
import { TemporaryFiles } from '../host/temporary-files';
import { defaultLimits } from '../host/thread';
import { WhatIfQueues } from '../host/what-if';
import type { Subject } from '../ide/explain/subject';
import { shaderNear } from '../ide/structure';
import { type ClientOptions, defaultSettings, type EditorSettings } from './extensions';
import { GlslDocuments } from './glsl/documents';
import { GlslInquiry } from './glsl/inquiry';
import { Overtaken, throwIfCancelled } from './interruptions';
import { Progress } from './progress';
import { Publisher } from './publisher';
import { SettingsFollower } from './settings';

/** How long a request about a whole log waits before it makes do with the shaders that are ready. */
const patienceMilliseconds = 1_000;

export type Refreshable = 'inlayHint' | 'codeLens' | 'semanticTokens';

type Handler<Params, Result> = (
  params: Params,
  token: CancellationToken,
) => Result | Promise<Result>;

export class Session {
  phase: 'starting' | 'running' | 'shut-down' = 'starting';
  capabilities: ClientCapabilities = {};
  options: ClientOptions = {};
  inlays: EditorSettings['inlays'] = defaultSettings.inlays;

  readonly files = new Map<string, OpenFile>();
  readonly queue = new CompileQueue(defaultLimits, (file) => this.afterCompile(file));
  readonly whatIf = new WhatIfQueues(defaultLimits, this.queue);
  readonly publisher: Publisher;
  readonly progress: Progress;
  readonly settings: SettingsFollower;
  readonly glsl: GlslDocuments;
  readonly temporaryFiles = new TemporaryFiles();
  /** What was answered in part, and is to be asked for again once everything is compiled. */
  private readonly owed = new Set<Refreshable>();

  /** By URI, while a long text is being read. */
  private readonly reading = new Map<string, Promise<void>>();

  constructor(readonly connection: Connection) {
    this.publisher = new Publisher(connection);
    this.progress = new Progress(this);
    this.settings = new SettingsFollower(this);
    this.glsl = new GlslDocuments(this, (file) => this.settings.forGlsl(file));
  }

  /** The protocol allows requests only between `initialize` and `shutdown`. */
  requireRunning(): void {
    if (this.phase === 'starting') {
      throw new ResponseError(ErrorCodes.ServerNotInitialized, 'The server is not initialized');
    }
    if (this.phase === 'shut-down') {
      throw new ResponseError(ErrorCodes.InvalidRequest, 'The server has shut down');
    }
  }

  /** A fault in one feature is logged and answered with nothing, and the others go on. */
  guard<Params, Result>(handler: Handler<Params, Result>): Handler<Params, Result | null> {
    return async (params, token) => {
      this.requireRunning();
      try {
        return await handler(params, token);
      } catch (error) {
        if (error instanceof ResponseError) throw error;
        this.connection.console.error(error instanceof Error ? String(error.stack) : String(error));
        return null;
      }
    };
  }

  /** Takes in a file's text or an edit. Until it is done, messages about that file alone wait. */
  read(uri: string, steps: Steps): void {
    const done = paced(steps);
    if (!done) return;
    const report = (error: Error): void => this.connection.console.error(String(error.stack));
    this.reading.set(
      uri,
      done.catch(report).finally(() => this.reading.delete(uri)),
    );
  }

  /** Calls come back in the order in which they were made. A file that is not open is undefined. */
  withFile<Result>(
    uri: string,
    use: (file: OpenFile | undefined) => Result | Promise<Result>,
  ): Result | Promise<Result> {
    return this.reading.get(uri)?.then(() => this.withFile(uri, use)) ?? use(this.files.get(uri));
  }

  /** The file once its text has been read. */
  async fileAt(uri: string): Promise<OpenFile | undefined> {
    return this.withFile(uri, (file) => file);
  }

  /** Of an open file in either language. */
  async versionOf(uri: string): Promise<number | undefined> {
    return this.withFile(uri, (file) => (file ?? this.glsl.project.fileAt(uri)?.document)?.version);
  }

  /** Visits shaders, in several turns for a long log. An edit in between ends the request. */
  mapShaders<Result>(
    file: OpenFile,
    shaders: readonly ShaderSyntax[],
    token: CancellationToken,
    visit: (syntax: ShaderSyntax) => Result,
  ): Result[] | Promise<Result[]> {
    const { version } = file;
    function* steps(): Steps<Result[]> {
      const results: Result[] = [];
      for (const syntax of shaders) {
        if (results.length > 0) yield;
        throwIfCancelled(token);
        if (file.version !== version || file.isBeingRead || file.isClosed) throw new Overtaken();
        results.push(visit(syntax));
      }
      return results;
    }
    return paced(steps());
  }

  /**
   * Guards a request about an open file. One about any other file is answered with nothing, and so is one about GLSL
   * that has no handler. `showsView` marks a request that an editor makes only for what is in view.
   */
  aboutFile<Params extends { textDocument: { uri: string } } | { uri: string }, Result>(
    handler: (file: OpenFile, params: Params, token: CancellationToken) => Result | Promise<Result>,
    glslHandler?: (inquiry: GlslInquiry, params: Params) => Result | Promise<Result>,
    showsView = false,
  ): Handler<Params, Result | null> {
    return this.guard<Params, Result | null>((params, token) => {
      const uri = 'uri' in params ? params.uri : params.textDocument.uri;
      const glsl = glslHandler && this.glsl.project.fileAt(uri);
      if (!glsl) return this.withFile(uri, (file) => (file ? handler(file, params, token) : null));
      if (showsView) this.glsl.askedAbout(glsl);
      return GlslInquiry.about(this.glsl.project, glsl, token, (inquiry) =>
        glslHandler(inquiry, params),
      );
    });
  }

  /** The shader at or near a line, once the file's current text has been compiled. */
  async subjectNear(
    file: OpenFile,
    line: number,
    token: CancellationToken,
  ): Promise<Subject | null> {
    const find = (): ShaderSyntax | null => shaderNear(file.document, line);
    await this.compiled(file, () => [find() ?? []].flat(), token);
    const syntax = find();
    const result = syntax && file.resultOf(syntax);
    return syntax && result ? { syntax, result } : null;
  }

  /**
   * Waits for the results of some shaders. For a feature that the editor can be told to ask for
   * again, it does not wait long for a whole log.
   */
  async compiled(
    file: OpenFile,
    select: () => readonly ShaderSyntax[],
    token: CancellationToken,
    feature?: Refreshable,
  ): Promise<void> {
    const deadline = performance.now() + patienceMilliseconds;
    await this.queue.compiled(file, select, (left) => {
      if (token.isCancellationRequested) return true;
      const isSlow = left > fewShaders && performance.now() >= deadline;
      if (!isSlow || !feature || !this.canRefresh(feature)) return false;
      this.owed.add(feature);
      return true;
    });
    throwIfCancelled(token);
  }

  refresh(features: Iterable<Refreshable>): void {
    for (const feature of features) {
      if (!this.canRefresh(feature)) continue;
      // An editor that declines has only kept what it shows.
      this.connection.sendRequest(`workspace/${feature}/refresh`).catch(() => undefined);
    }
  }

  private canRefresh(feature: Refreshable): boolean {
    return this.capabilities.workspace?.[feature]?.refreshSupport === true;
  }

  private afterCompile(file: OpenFile): void {
    this.publisher.compiled(file);
    this.progress.update(file);
    if (file.pending.size > 0) return;
    this.refresh(this.owed);
    this.owed.clear();
  }
}
