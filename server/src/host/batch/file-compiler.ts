/** Compiles files on a thread of its own, so that a crash or a runaway costs one shader. */
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Diagnostic } from '../../base/diagnostic';
import { breakdownError, causeOfError, causeOfExit, causeOfTimeout } from '../breakdown';
import type { FileJob, ShaderOutcome, WorkerMessage } from './messages';

export interface FileOutcome {
  shaderCount: number;
  /** About text outside any shader. */
  diagnostics: readonly Diagnostic[];
  readonly shaders: ShaderOutcome[];
}

export interface WorkerLimits {
  readonly script: string;
  readonly millisecondsPerShader: number;
  readonly heapMiB: number;
}

interface Accident {
  readonly cause: string;
  /** Null when no shader was being compiled. */
  readonly during: ShaderOutcome | null;
}

const defaultLimits: WorkerLimits = {
  script: join(__dirname, 'batch-worker.js'),
  millisecondsPerShader: 300_000,
  heapMiB: 4096,
};

export class FileCompiler {
  private worker: Worker | null = null;
  private readonly limits: WorkerLimits;

  constructor(limits: Partial<WorkerLimits> = {}) {
    this.limits = { ...defaultLimits, ...limits };
  }

  async compile(job: Omit<FileJob, 'from'>): Promise<FileOutcome> {
    const outcome: FileOutcome = { shaderCount: 0, diagnostics: [], shaders: [] };
    for (let from = 0; ;) {
      const accident = await this.run({ ...job, from }, outcome);
      if (!accident) return outcome;
      await this.close();
      const diagnostics = [breakdownError(accident.cause, job.request)];
      if (!accident.during) return { ...outcome, diagnostics };
      outcome.shaders.push({ ...accident.during, diagnostics });
      from = accident.during.index + 1;
    }
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
    this.worker = null;
  }

  /** Resolves to null once the file is finished, or to what stopped the worker. */
  private run(job: FileJob, outcome: FileOutcome): Promise<Accident | null> {
    const { script, millisecondsPerShader, heapMiB } = this.limits;
    // A young generation this large spares most of a compile's short-lived objects a copy.
    const resourceLimits = { maxOldGenerationSizeMb: heapMiB, maxYoungGenerationSizeMb: 192 };
    const worker = (this.worker ??= new Worker(script, { resourceLimits, execArgv: [] }));
    // An idle thread must not keep a program that uses the library from ending. The watchdog keeps it alive meanwhile.
    worker.unref();
    return new Promise((resolve) => {
      let during: ShaderOutcome | null = null;
      const stop = (cause: string | null): void => {
        clearTimeout(watchdog);
        worker.off('message', onMessage).off('error', onError).off('exit', onExit);
        resolve(cause === null ? null : { cause, during });
      };
      const watchdog = setTimeout(
        () => stop(causeOfTimeout(millisecondsPerShader)),
        millisecondsPerShader,
      );
      const onError = (error: Error): void => stop(causeOfError(error));
      const onExit = (status: number): void => stop(causeOfExit(status));
      const onMessage = (message: WorkerMessage): void => {
        watchdog.refresh();
        during = message.kind === 'started' ? message.outcome : null;
        if (message.kind === 'parsed') {
          outcome.shaderCount = message.shaderCount;
          outcome.diagnostics = message.diagnostics;
        }
        if (message.kind === 'compiled') outcome.shaders.push(message.outcome);
        if (message.kind === 'finished') stop(null);
      };
      worker.on('message', onMessage).on('error', onError).on('exit', onExit).postMessage(job);
    });
  }
}
