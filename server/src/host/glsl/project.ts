/**
 * Keeps the open GLSL files compiled. Nothing is ever marked as stale: a compile is current while the settings
 * and each file that it looked at are as they were, and that is checked whenever it is about to be used.
 */
import { pathToFileURL } from 'node:url';
import { dequal } from 'dequal';
import type { CompileRequest } from '../../compile/options';
import { SourceFiles } from '../../front/source-shader';
import type { SourceOptions } from '../sources/open-source';
import { stampOf } from '../sources/source-reader';
import type { ThreadLimits } from '../thread';
import { ThreadQueue } from '../thread-queue';
import type { GlslFile, CompiledGlsl, ProjectSettings } from './glsl-file';
import { pathOfUri } from './glsl-file';
import type { GlslJob } from './jobs';
import { brokenAnswer } from './jobs';

/** An editor may close a shader as it opens a file that this includes, so the last few stay known. */
const mostClosedShaders = 4;

/** Included files can change on the disk without a word from the editor. */
const diskCheckMilliseconds = 1_000;

/** Changes to a compile that hold for it alone. */
export interface Variation {
  readonly request?: CompileRequest;
  readonly options?: SourceOptions;
  readonly wantsStartingText?: boolean;
  /** By default, the texts as they stand. */
  readonly openTexts?: ReadonlyMap<string, string>;
}

/** The shader whose figures a file shows: its own, or one that includes it. */
export interface ShownShader {
  readonly shader: GlslFile;
  readonly compiled: CompiledGlsl;
}

export class GlslProject {
  /** The one that was last in view comes first. */
  files: GlslFile[] = [];
  private readonly keystrokes: ThreadQueue;
  private isWorking = false;
  private readonly diskCheck = setInterval(() => this.reconsider(), diskCheckMilliseconds).unref();

  constructor(
    limits: ThreadLimits,
    private readonly whatIf: ThreadQueue,
    private readonly settingsOf: (file: GlslFile) => Promise<ProjectSettings>,
    private readonly onCompiled: (file: GlslFile, before: CompiledGlsl | null) => void,
  ) {
    this.keystrokes = new ThreadQueue(limits, Infinity);
  }

  get openFiles(): GlslFile[] {
    return this.files.filter(({ document }) => document);
  }

  fileAt(uri: string): GlslFile | undefined {
    return this.files.find((file) => file.uri === uri && file.document);
  }

  /** Whether some shader includes the file, whatever language the editor takes it for. */
  includes(uri: string): boolean {
    const path = pathOfUri(uri);
    return this.files.some(({ compiled }) => compiled?.paths.slice(1).includes(path));
  }

  uriOf(path: string): string {
    return this.files.find((file) => file.path === path)?.uri ?? pathToFileURL(path).href;
  }

  open(file: GlslFile): void {
    for (const earlier of this.files) if (earlier.uri === file.uri) earlier.document = null;
    this.files = [file, ...this.files.filter(({ uri }) => uri !== file.uri)];
    this.reconsider();
  }

  close(file: GlslFile): void {
    file.document = null;
    const closed = this.files
      .filter(({ document, compiled }) => !document && (compiled?.paths.length ?? 0) > 1)
      .slice(0, mostClosedShaders);
    this.files = this.files.filter((each) => each.document || closed.includes(each));
    this.reconsider();
  }

  /** Returns whether another file was in view before. */
  bringIntoView(file: GlslFile): boolean {
    const wasFirst = this.files[0] === file;
    this.files = [file, ...this.files.filter((other) => other !== file)];
    return !wasFirst;
  }

  /** A file whose settings turn out to be the same keeps its compile. */
  forgetSettings(): void {
    for (const file of this.files) file.settings = null;
    this.reconsider();
  }

  /** To be called when a text has changed. It drops the work that is stale, and starts what is due. */
  reconsider(): void {
    this.keystrokes.thread.reconsider();
    this.whatIf.thread.reconsider();
    if (!this.isWorking) void this.work();
  }

  stop(): void {
    clearInterval(this.diskCheck);
    for (const file of this.files.splice(0)) file.document = null;
    this.keystrokes.thread.stop();
  }

  texts(kind: 'current' | 'saved' = 'current'): Map<string, string> {
    return new Map(
      this.openFiles.map((file) => [
        file.path,
        kind === 'saved' ? file.savedText : file.document!.getText(),
      ]),
    );
  }

  isCurrent(
    file: GlslFile,
    compiled: CompiledGlsl | null,
    texts = this.texts(),
  ): compiled is CompiledGlsl {
    if (!compiled || !dequal(compiled.settings, file.settings)) return false;
    return [...compiled.stamps].every(
      ([path, stamp]) =>
        compiled.openTexts.get(path) === texts.get(path) &&
        (texts.has(path) || stampOf(path) === stamp),
    );
  }

  /** Waits for the compile of the file as it stands. Null when the file is gone, or the settings leave GLSL alone. */
  async compiled(file: GlslFile): Promise<CompiledGlsl | null> {
    while (this.files.includes(file) && file.settings?.isEnabled !== false) {
      if (this.isCurrent(file, file.compiled)) return file.compiled;
      await this.advance(file);
    }
    return null;
  }

  /** Null for a file that is no shader, and that no shader is known to include. */
  async shownIn(file: GlslFile): Promise<ShownShader | null> {
    for (;;) {
      const own = await this.compiled(file);
      if (!own) return null;
      if (own.note === null) return { shader: file, compiled: own };
      const includer = this.includerOf(file.path);
      if (!includer) return null;
      if (this.isCurrent(includer, includer.compiled)) {
        return { shader: includer, compiled: includer.compiled };
      }
      await this.advance(includer);
    }
  }

  /** Of the shaders that include the file, or are yet to be compiled and so may: the one that was last in view. */
  includerOf(path: string): GlslFile | undefined {
    return this.files.find((other) => {
      const { compiled, document, settings } = other;
      if (other.path === path || settings?.isEnabled === false) return false;
      if (document && !this.isCurrent(other, compiled)) return true;
      return compiled?.note === null && compiled.paths.includes(path);
    });
  }

  /** A compile that no keystroke waits for. Null if it stopped being wanted. */
  async vary(
    { shader, compiled }: ShownShader,
    variation: Variation,
    isWanted: () => boolean,
  ): Promise<CompiledGlsl | null> {
    return this.run(this.whatIf, shader, compiled.settings, variation, isWanted);
  }

  /** Takes one step towards a current compile, or waits for the step that is under way. */
  private advance(file: GlslFile): Promise<void> {
    return (file.compiling ??= this.compile(file).finally(() => (file.compiling = null)));
  }

  private async compile(file: GlslFile): Promise<void> {
    const { settings, compiled: before } = file;
    if (!settings) {
      file.settings = await this.settingsOf(file);
      if (!file.settings.isEnabled) file.compiled = null;
      return file.settings.isEnabled ? undefined : this.onCompiled(file, before);
    }
    const openTexts = this.texts();
    const isWanted = (): boolean => {
      const now = this.texts();
      const isSame = (path: string): boolean => openTexts.get(path) === now.get(path);
      return (
        this.files.includes(file) &&
        file.settings === settings &&
        (before?.paths ?? [file.path]).every(isSame)
      );
    };
    const compiled = await this.run(
      this.keystrokes,
      file,
      settings,
      { openTexts, request: { depth: 'details' } },
      isWanted,
    );
    if (!compiled) return;
    file.compiled = compiled;
    if (this.isCurrent(file, compiled, this.texts('saved'))) file.baseline = compiled;
    this.onCompiled(file, before);
  }

  private async run(
    queue: ThreadQueue,
    { path }: GlslFile,
    settings: ProjectSettings,
    { request, options, wantsStartingText, openTexts = this.texts() }: Variation,
    isWanted: () => boolean,
  ): Promise<CompiledGlsl | null> {
    const job: GlslJob = {
      kind: 'glsl',
      wantsStartingText,
      path,
      openTexts,
      options: { ...settings.options, ...options },
      request: { defaults: settings.defaults, depth: 'figures', ...request },
    };
    const outcome = await queue.run((thread) => thread.runAlone(job, isWanted), isWanted);
    if (outcome.kind === 'abandoned') return null;
    const answer = outcome.kind === 'done' ? outcome.answer : brokenAnswer(job, outcome.cause);
    const { language, stage, comments, files } = answer.syntax;
    return {
      ...answer,
      syntax: { language, stage, comments, files: SourceFiles.revived(files) },
      settings,
      openTexts,
    };
  }

  /** One step at a time, so that the file in view is next after every edit. */
  private async work(): Promise<void> {
    this.isWorking = true;
    const isDue = (file: GlslFile): boolean =>
      file.settings?.isEnabled !== false && !this.isCurrent(file, file.compiled);
    for (let file = this.openFiles.find(isDue); file; file = this.openFiles.find(isDue)) {
      await this.advance(file);
    }
    this.isWorking = false;
    // Its heap and glslang's are worth giving back.
    if (this.openFiles.length === 0) this.keystrokes.thread.stop();
  }
}
