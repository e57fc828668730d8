/** One compile thread, which runs one job at a time and is replaced when it breaks. */
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { limits } from '../base/limits';
import { mostSearchCompiles } from '../compile/budget-search';
import { causeOfError, causeOfExit, causeOfTimeout } from './breakdown';
import type { Answers, Job, LoneAnswers, LoneJob, Order, ThreadData } from './messages';
import type { SharedText } from './shared-text';

export interface ThreadLimits {
  readonly script: string;
  readonly heapMiB: number;
  /** Most of a compile's objects die young, so a roomy nursery buys speed with memory. */
  readonly nurseryMiB: number;
  /** How long one compile of a shader with this many lines may take. */
  readonly milliseconds: (lines: number) => number;
  /** How long an abandoned job gets to notice, before its thread is replaced. */
  readonly graceMilliseconds: number;
}

export const defaultLimits: ThreadLimits = {
  script: join(__dirname, 'worker.js'),
  heapMiB: 2048,
  nurseryMiB: 48,
  milliseconds: (lines) => 20_000 + lines / 2,
  graceMilliseconds: 2_000,
};

export type Outcome<Answer> =
  | { readonly kind: 'done'; readonly answer: Answer }
  | { readonly kind: 'abandoned' }
  /** `cause` completes "The compile ...". */
  | { readonly kind: 'broken'; readonly cause: string };

interface Running {
  readonly isWanted: () => boolean;
  readonly settle: (outcome: Outcome<unknown>) => void;
  deadline: NodeJS.Timeout;
}

export class CompileThread {
  private worker: Worker | null = null;
  private running: Running | null = null;
  private readonly abandoned = new Int32Array(new SharedArrayBuffer(4));
  /** The revision of each text that the worker has. */
  private readonly revisions = new Map<number, number>();

  constructor(private readonly limits: ThreadLimits) {}

  /** The previous job must have settled. */
  run<Kind extends Job['kind']>(
    text: SharedText,
    job: Job & { kind: Kind },
    isWanted: () => boolean,
  ): Promise<Outcome<Answers[Kind]>> {
    const changes = text.changesSince(this.revisions.get(text.id));
    this.revisions.set(text.id, text.revision);

    // A thread that is sent a whole text must parse all of it first.
    const isWhole = changes.some(({ range }) => !range);
    const { lineCount } = isWhole ? text.document : text.document.shaders[job.shader];
    const allowed =
      this.limits.milliseconds(lineCount) *
      (job.kind === 'budget-search' || job.kind === 'tune' ? mostSearchCompiles : 1);
    return this.send({ kind: 'job', document: text.id, changes, job }, allowed, isWanted);
  }

  runAlone<Kind extends LoneJob['kind']>(
    job: LoneJob & { kind: Kind },
    isWanted: () => boolean,
  ): Promise<Outcome<LoneAnswers[Kind]>> {
    // How long the shader is shows only once its calls are inlined and its loops unrolled.
    return this.send(
      job,
      this.limits.milliseconds(job.kind === 'plugins' ? 0 : limits.instructions),
      isWanted,
    );
  }

  private send<Answer>(
    order: Order,
    allowed: number,
    isWanted: () => boolean,
  ): Promise<Outcome<Answer>> {
    Atomics.store(this.abandoned, 0, 0);
    this.start().postMessage(order);
    return new Promise((settle) => {
      const deadline = setTimeout(() => this.stop(causeOfTimeout(allowed)), allowed);
      this.running = { isWanted, settle: settle as Running['settle'], deadline };
    });
  }

  /** Abandons the running job if it is no longer wanted. */
  reconsider(): void {
    const { running } = this;
    if (!running || this.isAbandoned() || running.isWanted()) return;
    Atomics.store(this.abandoned, 0, 1);
    clearTimeout(running.deadline);
    running.deadline = setTimeout(() => this.stop(), this.limits.graceMilliseconds);
  }

  forget(text: SharedText): void {
    if (!this.revisions.delete(text.id)) return;
    this.worker?.postMessage({ kind: 'forget', document: text.id } satisfies Order);
  }

  /** Starting ahead of the first job hides the time that loading takes. */
  start(): Worker {
    if (this.worker) return this.worker;
    const worker = new Worker(this.limits.script, {
      workerData: { abandoned: this.abandoned } satisfies ThreadData,
      resourceLimits: {
        maxOldGenerationSizeMb: this.limits.heapMiB,
        maxYoungGenerationSizeMb: this.limits.nurseryMiB,
      },
      // Standard output carries the protocol.
      stdout: true,
    });
    worker.stdout.on('data', (text: Buffer) => process.stderr.write(text));
    // A worker that has been replaced may still be heard from.
    const isCurrent = (): boolean => this.worker === worker;
    worker.on('message', (answer) => isCurrent() && this.finish({ kind: 'done', answer }));
    worker.on('error', (error) => isCurrent() && this.stop(causeOfError(error)));
    worker.on('exit', (status) => isCurrent() && this.stop(causeOfExit(status)));
    this.worker = worker;
    return worker;
  }

  /** Ends the worker and frees its memory. The next job starts another. */
  stop(cause = 'was stopped'): void {
    void this.worker?.terminate();
    this.worker = null;
    this.revisions.clear();
    this.finish({ kind: 'broken', cause });
  }

  /** The same, for a job that is not to blame. */
  abandon(): void {
    Atomics.store(this.abandoned, 0, 1);
    this.stop();
  }

  private isAbandoned(): boolean {
    return Atomics.load(this.abandoned, 0) !== 0;
  }

  private finish(outcome: Outcome<unknown>): void {
    const { running } = this;
    if (!running) return;
    this.running = null;
    clearTimeout(running.deadline);
    running.settle(this.isAbandoned() ? { kind: 'abandoned' } : outcome);
  }
}
