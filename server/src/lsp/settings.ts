/** Takes the `nirls` settings from whichever way the editor offers them. */
import {
  DidChangeConfigurationNotification,
  ErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
} from 'vscode-languageserver';
import type { Settings } from '../compile/options';
import { addSetting, SettingError } from '../compile/settings';
import { delay } from '../host/pacing';
import { defaultSettings, type EditorSettings } from './extensions';
import type { Session } from './session';

/** How long compiles wait for an editor that has been asked for its settings. */
const answerMilliseconds = 1_000;

type Section = Readonly<Record<string, unknown>>;

const keysInComment = {
  target: 'target',
  allocator: 'allocator',
  maxRegs: 'max-regs',
  enable: 'enable',
  disable: 'disable',
} as const;

function asSection(value: unknown): Section {
  return typeof value === 'object' && value !== null ? (value as Section) : {};
}

/** A bad value is described in `problems` and left out. */
function readChoices(section: Section, problems: string[]): Settings {
  let settings: Settings = {};
  for (const [name, key] of Object.entries(keysInComment)) {
    const value = section[name] ?? '';
    const isUnset =
      value === '' ||
      (name === 'allocator' && value === 'default') ||
      (name === 'maxRegs' && value === 0);
    // Each switch stands alone, so that one bad name does not cost the others.
    for (const item of isUnset ? [] : [value].flat()) {
      const text = typeof item === 'string' ? item : JSON.stringify(item);
      try {
        settings = addSetting(settings, key, text);
      } catch (error) {
        if (!(error instanceof SettingError)) throw error;
        problems.push(`nirls.${name}: ${error.message}`);
      }
    }
  }
  return settings;
}

/**
 * For choices that a request carries, where a bad one is the caller's mistake. Here the target's own
 * budget or allocator is a choice too, since it must beat the comment and the editor's settings.
 */
export function checkedChoices(choices: unknown): Settings {
  const problems: string[] = [];
  const settings = readChoices(asSection(choices), problems);
  if (problems.length > 0) throw new ResponseError(ErrorCodes.InvalidParams, problems[0]);
  const { maxRegs, allocator } = asSection(choices);
  return {
    ...settings,
    ...(maxRegs === 0 && { maxRegisters: Infinity }),
    ...(allocator === 'default' && { allocator }),
  };
}

function readInlays(section: Section, problems: string[]): EditorSettings['inlays'] {
  const inlays = { ...defaultSettings.inlays };
  for (const kind of Object.keys(inlays) as (keyof typeof inlays)[]) {
    const value = section[kind] ?? inlays[kind];
    if (typeof value === 'boolean') inlays[kind] = value;
    else {
      problems.push(`nirls.inlays.${kind}: expected true or false, not ${JSON.stringify(value)}`);
    }
  }
  return inlays;
}

export class SettingsFollower {
  private initial: Section = {};
  private reported: readonly string[] = [];

  constructor(private readonly session: Session) {
    session.connection.onDidChangeConfiguration(({ settings }) => {
      if (session.phase !== 'running') return;
      const pushed = asSection(settings).nirls;
      if (pushed === undefined) this.ask();
      else this.apply(asSection(pushed));
    });
  }

  /** The options may be the section itself, or hold it under `nirls`. */
  initialize(options: unknown): void {
    this.initial = asSection(asSection(options).nirls ?? options);
    this.session.options = { showsLocations: asSection(options).showsLocations === true };
    this.apply({});
  }

  start(): void {
    const { connection, capabilities } = this.session;
    if (capabilities.workspace?.didChangeConfiguration?.dynamicRegistration) {
      connection.client
        .register(DidChangeConfigurationNotification.type, { section: 'nirls' })
        .catch(() => undefined);
    }
    this.ask();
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
    const problems: string[] = [];
    const settings = readChoices({ ...initial, ...latest }, problems);
    const inlays = readInlays(
      { ...asSection(initial.inlays), ...asSection(latest.inlays) },
      problems,
    );
    for (const problem of problems.filter((found) => !this.reported.includes(found))) {
      const message = `Using the default for ${problem}`;
      void session.connection.sendNotification(ShowMessageNotification.type, {
        type: MessageType.Warning,
        message,
      });
    }
    this.reported = problems;

    const inlaysChanged = JSON.stringify(inlays) !== JSON.stringify(session.inlays);
    session.inlays = inlays;
    const recompiles = session.queue.configure(settings);
    session.whatIf.reconsider();
    if (session.files.size === 0) return;
    if (recompiles) session.refresh(['inlayHint', 'codeLens', 'semanticTokens']);
    else if (inlaysChanged) session.refresh(['inlayHint']);
  }
}
