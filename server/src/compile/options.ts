import type { AllocatorName } from '../machine/target';

/** One layer of choices: editor settings, a `// nirls:` comment, or flags. */
export interface Settings {
  readonly target?: string;
  /** `default` is the target's own, whatever a weaker layer says. */
  readonly allocator?: AllocatorName | 'default';
  /** So is `Infinity`. */
  readonly maxRegisters?: number;
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
}

export interface CompileRequest {
  /** Editor settings, which the shader's comment overrides. */
  readonly defaults?: Settings;
  /** Flags or a what-if, which override the shader's comment. */
  readonly overrides?: Settings;
  /** Validates after every pass and runs the checkers. */
  readonly verify?: boolean;
  /** Leaves out `values`, `gap` and the peak's values, which only explanations need. */
  readonly figuresOnly?: boolean;
  readonly listing?: boolean;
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
