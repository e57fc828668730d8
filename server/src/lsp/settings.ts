/** Takes the `nirls` settings from whichever way the editor offers them. */
import {
  DidChangeConfigurationNotification,
  type InitializeParams,
  MessageType,
  ShowMessageNotification,
} from 'vscode-languageserver';
import { delay } from '../host/pacing';
import type { Session } from './session';
import type { GlslFile, ProjectSettings } from '../host/glsl/glsl-file';
import { folderOf } from '../host/glsl/glsl-file';
import type { Section } from './setting-values';
import { asSection, readProjectSettings, readChoices, readInlays } from './setting-values';

/** How long compiles wait for an editor that has been asked for its settings. */
const answerMilliseconds = 1_000;

export class SettingsFollower {
  private initial: Section = {};
  private latest: Section = {};
  private folderUris: readonly string[] = [];
  /** Rises with each change, so that an answer to an earlier question can be told apart. */
  private changes = 0;
  private reported: readonly string[] = [];

  constructor(private readonly session: Session) {
    session.connection.onDidChangeConfiguration(({ settings }) => {
      if (session.phase !== 'running') return;
      const pushed = asSection(settings).nirls;
      if (pushed === undefined) this.ask();
      else this.apply(asSection(pushed));
      this.changes++;
      session.glsl.project.forgetSettings();
    });
  }

  /** The options may be the section itself, or hold it under `nirls`. */
  initialize({
    initializationOptions: options,
    workspaceFolders,
    rootUri,
  }: InitializeParams): void {
    this.folderUris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    this.initial = asSection(asSection(options).nirls ?? options);
    const { showsLocations, namesNir } = asSection(options);
    this.session.options = { showsLocations: showsLocations === true, namesNir: namesNir === true };
    this.apply({});
  }

  start(): void {
    const { connection, capabilities } = this.session;
    if (capabilities.workspace?.didChangeConfiguration?.dynamicRegistration) {
      connection.client
        .register(DidChangeConfigurationNotification.type, { section: 'nirls' })
        .catch(() => undefined);
    }
    if (capabilities.workspace?.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const kept = this.folderUris.filter((uri) => !removed.some((folder) => folder.uri === uri));
        this.folderUris = [...kept, ...added.map(({ uri }) => uri)];
        this.session.glsl.project.forgetSettings();
      });
    }
    this.ask();
  }

  /** Each folder may have its own include paths and defines, so the editor is asked for each file. */
  async forGlsl(file: GlslFile): Promise<ProjectSettings> {
    const { connection, capabilities } = this.session;
    const { changes } = this;
    const asked =
      capabilities.workspace?.configuration &&
      connection.workspace.getConfiguration({ scopeUri: file.uri, section: 'nirls' });
    const own = await Promise.resolve(asked).catch(() => null);
    if (changes !== this.changes) return this.forGlsl(file);
    const problems: string[] = [];
    const section = { ...this.initial, ...this.latest, ...asSection(own) };
    const settings = readProjectSettings(section, folderOf(file, this.folderUris), problems);
    this.report(problems, [...this.reported, ...problems]);
    return settings;
  }

  /** `standing` are all that need not be reported again. */
  private report(problems: readonly string[], standing: readonly string[]): void {
    for (const problem of problems.filter((found) => !this.reported.includes(found))) {
      void this.session.connection.sendNotification(ShowMessageNotification.type, {
        type: MessageType.Warning,
        message: `Using the default for ${problem}`,
      });
    }
    this.reported = [...new Set(standing)];
  }

  private ask(): void {
    const { connection, capabilities, queue } = this.session;
    if (!capabilities.workspace?.configuration) return;
    const answered = connection.workspace
      .getConfiguration('nirls')
      .then((section) => this.apply(asSection(section)));
    void queue.holdUntil(Promise.race([answered, delay(answerMilliseconds)]));
  }

  private apply(latest: Section): void {
    const { session, initial } = this;
    this.latest = latest;
    const problems: string[] = [];
    const settings = readChoices({ ...initial, ...latest }, problems);
    const inlays = readInlays(
      { ...asSection(initial.inlays), ...asSection(latest.inlays) },
      problems,
    );
    this.report(problems, problems);

    const inlaysChanged = JSON.stringify(inlays) !== JSON.stringify(session.inlays);
    session.inlays = inlays;
    const recompiles = session.queue.configure(settings);
    session.whatIf.reconsider();
    if (session.files.size + session.glsl.project.files.length === 0) return;
    if (recompiles) session.refresh(['inlayHint', 'codeLens', 'semanticTokens']);
    else if (inlaysChanged) session.refresh(['inlayHint']);
  }
}
