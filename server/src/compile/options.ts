import type { AllocatorName } from '../machine/target';
import type { Pipeline } from './catalogue';

/** One layer of choices: editor settings, a `// nirls:` comment, or flags. */
export interface Settings {
  /** `default` is the language's own, whatever a weaker layer says. */
  readonly target?: string;
  /** `default` is the target's own, whatever a weaker layer says. */
  readonly allocator?: AllocatorName | 'default';
  /** So is `Infinity`. */
  readonly maxRegisters?: number;
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
  /** What a thread must load before it compiles. A comment cannot name any. */
  readonly plugins?: readonly PluginFile[];
}

export interface PluginFile {
  readonly path: string;
  /** Differs once the file has changed. */
  readonly stamp: string;
}

export function pluginsOf({ defaults, overrides }: CompileRequest): readonly PluginFile[] {
  return overrides?.plugins ?? defaults?.plugins ?? [];
}

/**
 * How much of a result is worked out. `screen` adds each value's fate to the `figures`, and so has all
 * that stands beside the code. `details` adds what only a hover, a fix or `--explain` needs.
 */
export type Depth = 'figures' | 'screen' | 'details';

export interface CompileRequest {
  /** By default, `currentPipeline()`. It holds functions, so it cannot be sent to another thread. */
  readonly pipeline?: Pipeline;
  /** Editor settings, which the shader's comment overrides. */
  readonly defaults?: Settings;
  /** Flags or a what-if, which override the shader's comment. */
  readonly overrides?: Settings;
  /** Validates after every pass and runs the checkers. */
  readonly verify?: boolean;
  /** By default, `details`. */
  readonly depth?: Depth;
  readonly listing?: boolean;
  /** The NIR as instruction selection gets it, with the source's lines. */
  readonly nirListing?: boolean;
  readonly binary?: boolean;
  /** A pass's name, or `all`. */
  readonly printAfter?: string;
  /** In those dumps, a value keeps its name when a pass rebuilds it. */
  readonly passNamesOn?: boolean;
  /** Called after every pass. It may throw, to abandon a compile that has gone stale. */
  readonly checkpoint?: () => void;
  /** Is given what was thrown when the result has an `internal-error`. */
  readonly onFault?: (error: unknown) => void;
}
