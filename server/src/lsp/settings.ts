/** Takes the `nirls` settings from whichever way the editor offers them. */
import {
  DidChangeConfigurationNotification,
  type InitializeParams,
  MessageType,
  ShowMessageNotification,
} from 'vscode-languageserver';
import type { Settings } from '../compile/options';
import { folderOf, type GlslFile, pathOfUri, type ProjectSettings } from '../host/glsl/glsl-file';
import { delay } from '../host/pacing';
import { PluginFollower } from './plugins';
import type { Session } from './session';
import {
  asSection,
  readChoices,
  readInlays,
  readPluginPaths,
  readProjectSettings,
  type Section,
} from './setting-values';

/** How long compiles wait for an editor that has been asked for its settings. */
const answerMilliseconds = 1_000;

export class SettingsFollower {
  private initial: Section = {};
  private latest: Section = {};
  private folderUris: readonly string[] = [];
  /** Rises with each change, so that an answer to an earlier question can be told apart. */
  private changes = 0;
  private reported: readonly string[] = [];

  readonly plugins: PluginFollower;
  private pluginProblem: string | null = null;

  constructor(private readonly session: Session) {
    const onLoaded = (problem: string | null): void => {
      this.pluginProblem = problem;
      this.applyChoices();
      this.forgetGlslSettings();
    };
    this.plugins = new PluginFollower(
      session.whatIf.usual,
      onLoaded,
      (loading) => void session.queue.holdUntil(loading),
    );
    session.connection.onDidChangeConfiguration(({ settings }) => {
      if (session.phase !== 'running') return;
      const pushed = asSection(settings).nirls;
      if (pushed === undefined) this.ask();
      else this.apply(asSection(pushed));
      this.forgetGlslSettings();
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
        this.forgetGlslSettings();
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
    await this.plugins.ready;
    if (changes !== this.changes) return this.forGlsl(file);
    const problems: string[] = [];
    const section = { ...this.initial, ...this.latest, ...asSection(own) };
    const settings = readProjectSettings(section, folderOf(file, this.folderUris), problems);
    this.report(problems, [...this.reported, ...problems]);
    return { ...settings, defaults: this.withPlugins(settings.defaults) };
  }

  private forgetGlslSettings(): void {
    this.changes++;
    this.session.glsl.project.forgetSettings();
  }

  private withPlugins(settings: Settings): Settings {
    const { inUse: plugins } = this.plugins;
    return plugins.length > 0 ? { ...settings, plugins } : settings;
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

  /** The settings may name a plug-in's switches, so they wait until it is loaded. */
  private apply(latest: Section): void {
    this.latest = latest;
    if (!this.plugins.follow(this.pluginPaths([]))) this.applyChoices();
  }

  /** Without a workspace folder, a relative path would name a file of whatever project the server was started in. */
  private pluginPaths(problems: string[]): string[] {
    const [folder] = this.folderUris.map(pathOfUri);
    return readPluginPaths({ ...this.initial, ...this.latest }, folder, problems);
  }

  private applyChoices(): void {
    const { session, initial, latest } = this;
    const problems = this.pluginProblem ? [`nirls.plugins: ${this.pluginProblem}`] : [];
    this.pluginPaths(problems);
    const settings = this.withPlugins(readChoices({ ...initial, ...latest }, problems));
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
