/** Keeps every shader of every open file compiled, the most wanted first: on one thread, and huge logs on another. */
import type { CompileRequest, Settings } from '../compile/options';
import type { CompileResult, Details } from '../compile/result';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { shadersIn } from '../ide/structure';
import { brokenResult } from './breakdown';
import type { Answers, Job } from './messages';
import type { OpenFile } from './open-file';
import { CompileThread, type Outcome, type ThreadLimits } from './thread';

/** A request that waits for more shaders than this is about the whole log, and jumps no queue. */
export const fewShaders = 16;

interface Task {
  readonly file: OpenFile;
  readonly syntax: ShaderSyntax;
}

/** A job other than keeping a shader compiled, which a request waits for. */
interface Errand {
  readonly file: OpenFile;
  readonly job: Job;
  readonly isWanted: () => boolean;
  /** It runs only while nothing else has to, and starts again if something interrupts it. */
  readonly yields: boolean;
  readonly settle: (outcome: Outcome<unknown>) => void;
}

interface QueueWorker {
  readonly thread: CompileThread;
  readonly forHuge: boolean;
  isWorking: boolean;
}

export class CompileQueue {
  private defaults: Settings = {};
  /** The one that was touched last comes first. */
  private files: OpenFile[] = [];
  /** What requests are waiting for, the latest last. */
  private asked: Task[] = [];
  private readonly errands: Errand[] = [];
  private readonly knownDetails = new WeakMap<CompileResult, Details | null>();
  private readonly workers: readonly [usual: QueueWorker, huge: QueueWorker];
  private holds = 0;
  private wakers: (() => void)[] = [];

  constructor(
    limits: ThreadLimits,
    private readonly onCompiled: (file: OpenFile) => void,
  ) {
    const worker = (forHuge: boolean): QueueWorker => ({
      thread: new CompileThread(limits),
      forHuge,
      isWorking: false,
    });
    this.workers = [worker(false), worker(true)];
    this.workers[0].thread.start();
  }

  get settings(): Settings {
    return this.defaults;
  }

  isOpen(file: OpenFile): boolean {
    return this.files.includes(file);
  }

  /** Returns whether they differ from those in force, in which case everything is compiled anew. */
  configure(defaults: Settings): boolean {
    if (JSON.stringify(defaults) === JSON.stringify(this.defaults)) return false;
    this.defaults = defaults;
    for (const file of this.files) file.dropResults();
    this.proceed();
    return true;
  }

  /** Neither compiles nor answers until the promise settles, because the settings may be changing. */
  async holdUntil(settled: Promise<unknown>): Promise<void> {
    this.holds++;
    await Promise.allSettled([settled]);
    this.holds--;
    this.proceed();
  }

  /** To be called when a file was opened, edited, scrolled or closed. */
  touch(file: OpenFile): void {
    const others = this.files.filter((other) => other !== file);
    this.files = file.isClosed ? others : [file, ...others];
    if (file.isClosed) for (const { thread } of this.workers) thread.forget(file.text);
    this.proceed();
    if (!this.files.some(({ text }) => text.isHuge)) this.workers[1].thread.abandon();
  }

  /**
   * Waits until the shaders that `select` picks from the file's current text are compiled. After
   * an edit it picks again. `givesUp` is asked after each compile, with how many shaders are left.
   */
  async compiled(
    file: OpenFile,
    select: () => readonly ShaderSyntax[],
    givesUp: (left: number) => boolean,
  ): Promise<void> {
    for (let generation = -1; generation !== file.generation;) {
      while (this.holds > 0 || file.isBeingRead) await this.activity();
      generation = file.generation;
      const missing = select().filter((syntax) => file.pending.has(syntax));
      if (missing.length <= fewShaders) {
        for (const syntax of missing.toReversed()) this.asked.push({ file, syntax });
      }
      for (const [done, syntax] of missing.entries()) {
        while (file.pending.has(syntax) && generation === file.generation) {
          await this.activity();
          if (givesUp(missing.length - done)) return;
        }
      }
    }
  }

  /**
   * The result with its details, which the thread that compiled it can usually give at once. It stays
   * without them when an edit overtakes it.
   */
  async withDetails(
    file: OpenFile,
    syntax: ShaderSyntax,
    result: CompileResult,
    isWanted: () => boolean,
  ): Promise<CompileResult> {
    if (result.pressure && !this.knownDetails.has(result)) {
      const request: CompileRequest = { defaults: this.defaults, depth: 'screen' };
      const job = { kind: 'details', shader: syntax.index, request } as const;
      const outcome = await this.enqueue(file, job, isWanted, false);
      if (outcome.kind === 'done') this.knownDetails.set(result, outcome.answer);
    }
    return { ...result, details: this.knownDetails.get(result) ?? null };
  }

  /** `isWanted` must turn false when the text changes, since the job names a shader by its index. */
  runWhenIdle<Kind extends Job['kind']>(
    file: OpenFile,
    job: Job & { kind: Kind },
    isWanted: () => boolean,
  ): Promise<Outcome<Answers[Kind]>> {
    return this.enqueue(file, job, isWanted, true);
  }

  /** Abandons the running jobs that are no longer wanted. */
  reconsider(): void {
    for (const { thread } of this.workers) thread.reconsider();
  }

  stop(): void {
    for (const { settle } of this.errands.splice(0)) settle({ kind: 'abandoned' });
    this.files = [];
    this.asked = [];
    for (const { thread } of this.workers) thread.stop();
  }

  private enqueue<Kind extends Job['kind']>(
    file: OpenFile,
    job: Job & { kind: Kind },
    isWanted: () => boolean,
    yields: boolean,
  ): Promise<Outcome<Answers[Kind]>> {
    return new Promise((settle) => {
      this.errands.push({ file, job, isWanted, yields, settle: settle as Errand['settle'] });
      this.proceed();
    });
  }

  private activity(): Promise<void> {
    return new Promise((wake) => this.wakers.push(wake));
  }

  private wake(): void {
    for (const wake of this.wakers.splice(0)) wake();
  }

  private proceed(): void {
    this.reconsider();
    this.wake();
    for (const worker of this.workers) if (!worker.isWorking) void this.work(worker);
  }

  private async work(worker: QueueWorker): Promise<void> {
    worker.isWorking = true;
    for (let task = this.next(worker); task; task = this.next(worker)) {
      await ('job' in task ? this.runErrand(task, worker) : this.compile(task, worker));
    }
    worker.isWorking = false;
  }

  private async runErrand(errand: Errand, worker: QueueWorker): Promise<void> {
    const { file, job, isWanted, yields, settle } = errand;
    this.errands.splice(this.errands.indexOf(errand), 1);
    if (!isWanted()) return settle({ kind: 'abandoned' });
    const mayGoOn = (): boolean => isWanted() && !(yields && this.nextUrgent(worker));
    const outcome = await worker.thread.run(file.text, job, mayGoOn);
    if (outcome.kind === 'abandoned' && isWanted()) this.errands.unshift(errand);
    else settle(outcome);
  }

  private async compile({ file, syntax }: Task, { thread }: QueueWorker): Promise<void> {
    const { defaults } = this;
    const request: CompileRequest = { defaults, depth: 'screen' };
    const isWanted = (): boolean => file.pending.has(syntax) && defaults === this.defaults;
    const outcome = await thread.run(
      file.text,
      { kind: 'compile', shader: syntax.index, request },
      isWanted,
    );
    if (outcome.kind === 'abandoned') return;
    if (outcome.kind === 'done') file.record(syntax, outcome.answer);
    else file.recordBreakdown(syntax, brokenResult(syntax, request, outcome.cause));
    this.wake();
    this.onCompiled(file);
  }

  private next(worker: QueueWorker): Task | Errand | undefined {
    if (this.holds > 0) return undefined;
    return this.nextUrgent(worker) ?? this.errands.find(({ file }) => canTake(worker, file));
  }

  private nextUrgent(worker: QueueWorker): Task | Errand | undefined {
    const isReady = (file: OpenFile): boolean => canTake(worker, file);
    this.asked = this.asked.filter(({ file, syntax }) => file.pending.has(syntax));
    const asked = this.asked.findLast(({ file }) => isReady(file));
    if (asked) return asked;
    const errand = this.errands.find(({ file, yields }) => !yields && isReady(file));
    if (errand) return errand;
    const busy = this.files.filter((file) => file.pending.size > 0 && isReady(file));
    if (busy.length === 0) return undefined;
    for (const file of busy) {
      const shown = [...file.onScreen, file.lastEdited].flatMap((lines) =>
        shadersIn(file.document, lines),
      );
      const syntax = shown.find((shader) => file.pending.has(shader));
      if (syntax) return { file, syntax };
    }
    const [syntax] = busy[0].pending;
    return { file: busy[0], syntax };
  }
}

function canTake({ forHuge }: QueueWorker, file: OpenFile): boolean {
  return !file.isBeingRead && file.text.isHuge === forHuge;
}
