/**
 * Shrinks a shader for as long as a condition holds, by delta debugging: each way is tried on all its sites, then on halves,
 * quarters and so on. Candidates are tried on all cores, and taken in order, so the result does not depend on their number.
 */
import { availableParallelism } from 'node:os';
import type { DiagnosticCode } from '../../base/diagnostic';
import type { CompileRequest } from '../../compile/options';
import { type ShrinkStep, type Shrunk, wayCount } from '../../reduce/shrink';
import { breakdownError } from '../breakdown';
import { CompileThread, defaultLimits } from '../thread';

/** A diagnostic's code, or a test of the text. */
export type Condition = DiagnosticCode | ((text: string) => Promise<boolean>);

export interface ReductionOptions {
  readonly condition: Condition;
  /** The text's own comment has the settings. This may add plug-ins and `verify`. */
  readonly request: CompileRequest;
  readonly signal: AbortSignal;
  readonly onProgress: (lines: number, tried: number) => void;
}

/** A shader has many ways to get these, and a report is about one of them. */
const codesOfManyCauses: readonly string[] = ['internal-error', 'unsupported', 'unknown-op'];

/** Null when the condition does not hold to begin with. After an abort, the smallest so far. */
export async function reduce(text: string, options: ReductionOptions): Promise<string | null> {
  const reduction = new Reduction(text, options);
  const stop = (): void => reduction.stop();
  options.signal.addEventListener('abort', stop);
  try {
    return await reduction.run();
  } finally {
    options.signal.removeEventListener('abort', stop);
    stop();
  }
}

export function lineCountOfText(text: string): number {
  return text.trimEnd().split('\n').length;
}

class Reduction {
  private readonly threads = Array.from(
    { length: availableParallelism() },
    () => new CompileThread(defaultLimits),
  );
  private tried = 0;
  /** The first message that the condition was met with, without its numbers and names. */
  private cause: string | undefined;

  constructor(
    private best: string,
    private readonly options: ReductionOptions,
  ) {}

  async run(): Promise<string | null> {
    if (!(await this.holds(this.threads[0], this.best))) return this.isWanted() ? null : this.best;
    for (let before = ''; before !== this.best && this.isWanted();) {
      before = this.best;
      for (let way = 0; way < wayCount; way++) await this.exhaust(way);
    }
    return this.best;
  }

  stop(): void {
    for (const thread of this.threads) thread.abandon();
  }

  private readonly isWanted = (): boolean => !this.options.signal.aborted;

  private async exhaust(way: number): Promise<void> {
    let sites = await this.sweep(way, Number.MAX_SAFE_INTEGER);
    for (let count = sites; count > 1 && this.isWanted();) {
      count = Math.ceil(Math.min(count, sites) / 2);
      sites = await this.sweep(way, Math.max(count, 1));
    }
  }

  /** Tries each run of `count` sites. Returns how many sites there are in the end. */
  private async sweep(way: number, count: number): Promise<number> {
    let sites = Infinity;
    for (let first = 0; first < sites && this.isWanted();) {
      const outcomes = await Promise.all(
        this.threads.map((thread, offset) =>
          this.attempt(thread, { way, first: first + offset * count, count }),
        ),
      );
      const success = outcomes.findIndex(({ text }) => text !== null);
      ({ sites } = outcomes[0]);
      // After a success, the sites that follow have moved up to take the place of those that went.
      first += count * (success < 0 ? outcomes.length : success);
      if (success >= 0) this.best = outcomes[success].text!;
      this.options.onProgress(lineCountOfText(this.best), this.tried);
    }
    return sites;
  }

  /** The text is null unless the condition holds for it. */
  private async attempt(thread: CompileThread, step: ShrinkStep): Promise<Shrunk> {
    const { request } = this.options;
    const outcome = await thread.runAlone(
      { kind: 'shrink', text: this.best, step, request },
      this.isWanted,
    );
    if (outcome.kind !== 'done') return { sites: 0, text: null };
    const { sites, text } = outcome.answer;
    return { sites, text: text !== null && (await this.holds(thread, text)) ? text : null };
  }

  private async holds(thread: CompileThread, text: string): Promise<boolean> {
    const { condition, request } = this.options;
    if (!this.isWanted()) return false;
    this.tried++;
    if (typeof condition === 'function') return (await condition(text)) && this.isWanted();
    const outcome = await thread.runAlone({ kind: 'diagnose', text, request }, this.isWanted);
    if (outcome.kind === 'abandoned') return false;
    const diagnostics =
      outcome.kind === 'done' ? outcome.answer : [breakdownError(outcome.cause, request)];
    const causes = diagnostics
      .filter(({ code }) => code === condition)
      .map(({ message }) => message.replace(/[%$]\w+|\d+/g, ''));
    this.cause ??= causes.at(0);
    return codesOfManyCauses.includes(condition) ? causes.includes(this.cause!) : causes.length > 0;
  }
}
