/** Follows the plug-ins that the settings name, and their files. They never run on this thread. */
import { dequal } from 'dequal';
import type { PluginFile } from '../compile/options';
import { installPasses } from '../compile/plugin-passes';
import { pluginAt } from '../host/plugins';
import type { ThreadQueue } from '../host/thread-queue';

const diskCheckMilliseconds = 1_000;

export class PluginFollower {
  /** Those that have been loaded without an error. */
  inUse: readonly PluginFile[] = [];
  /** Settles once the switches of the plug-ins that were last named are known. */
  ready: Promise<void> = Promise.resolve();
  private wanted: readonly PluginFile[] = [];
  private diskCheck: NodeJS.Timeout | undefined;

  /** `onLoaded` is given the problem, if there was one. */
  constructor(
    private readonly queue: ThreadQueue,
    private readonly onLoaded: (problem: string | null) => void,
    private readonly hold: (loading: Promise<void>) => void,
  ) {}

  /** Returns whether they have to be loaded first. */
  follow(paths: readonly string[]): boolean {
    clearTimeout(this.diskCheck);
    if (paths.length > 0) {
      this.diskCheck = setTimeout(() => this.follow(paths), diskCheckMilliseconds).unref();
    }
    const files = paths.map(pluginAt);
    if (dequal(files, this.wanted)) return false;
    this.wanted = files;
    this.hold((this.ready = this.load(files)));
    return true;
  }

  stop(): void {
    clearTimeout(this.diskCheck);
    this.wanted = [];
  }

  private async load(plugins: readonly PluginFile[]): Promise<void> {
    const isWanted = (): boolean => this.wanted === plugins;
    const job = { kind: 'plugins', request: { defaults: { plugins } } } as const;
    const outcome = await this.queue.run((thread) => thread.runAlone(job, isWanted), isWanted);
    if (outcome.kind === 'abandoned' || !isWanted()) return;
    const answer =
      outcome.kind === 'done' ? outcome.answer : `loading the plug-ins ${outcome.cause}`;
    this.inUse = typeof answer === 'string' ? [] : plugins;
    installPasses(typeof answer === 'string' ? [] : answer);
    this.onLoaded(typeof answer === 'string' ? answer : null);
  }
}
