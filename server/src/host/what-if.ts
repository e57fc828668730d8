/**
 * Compiles that no keystroke waits for: fixes, sweeps, listings and dumps. They have a thread of
 * their own, which starts with the first of them and ends when it has been idle for a while. Those
 * of a long shader use the keystrokes' thread while that is idle, to save memory.
 */
import type { CompileQueue } from './compile-queue';
import type { Answers, Job } from './messages';
import type { OpenFile } from './open-file';
import type { SharedText } from './shared-text';
import { CompileThread, type Outcome, type ThreadLimits } from './thread';

const idleMilliseconds = 15_000;
const nurseryMiB = 12;

/** A second copy of a longer shader, with a second heap to compile it in, takes over 50 MiB. */
const mostLinesOnOwnThread = 10_000;

/** A huge log has a queue to itself, since its thread must read all of it first. */
export class WhatIfQueues {
  private readonly queues: readonly [usual: WhatIfQueue, huge: WhatIfQueue];

  constructor(
    limits: ThreadLimits,
    private readonly keystrokes: CompileQueue,
  ) {
    this.queues = [new WhatIfQueue(limits), new WhatIfQueue(limits)];
  }

  /** `isWanted` must turn false when the text changes, since the job names a shader by its index. */
  run<Kind extends Job['kind']>(
    file: OpenFile,
    job: Job & { kind: Kind },
    isWanted: () => boolean,
  ): Promise<Outcome<Answers[Kind]>> {
    const { text, document } = file;
    const lines = document.shaders.at(job.shader)?.lineCount ?? 0;
    return lines > mostLinesOnOwnThread && !text.isHuge && this.keystrokes.isOpen(file)
      ? this.keystrokes.runWhenIdle(file, job, isWanted)
      : this.queues[Number(text.isHuge)].run(text, job, isWanted);
  }

  reconsider(): void {
    this.keystrokes.reconsider();
    for (const { thread } of this.queues) thread.reconsider();
  }

  forget(text: SharedText): void {
    for (const { thread } of this.queues) thread.forget(text);
  }

  stop(): void {
    for (const { thread } of this.queues) thread.stop();
  }
}

class WhatIfQueue {
  readonly thread: CompileThread;
  private last: Promise<unknown> = Promise.resolve();
  private idle: NodeJS.Timeout | undefined;

  constructor(limits: ThreadLimits) {
    this.thread = new CompileThread({ ...limits, nurseryMiB });
  }

  run<Kind extends Job['kind']>(
    text: SharedText,
    job: Job & { kind: Kind },
    isWanted: () => boolean,
  ): Promise<Outcome<Answers[Kind]>> {
    const outcome = this.last.then(async (): Promise<Outcome<Answers[Kind]>> => {
      if (!isWanted()) return { kind: 'abandoned' };
      clearTimeout(this.idle);
      const settled = await this.thread.run(text, job, isWanted);
      this.idle = setTimeout(() => this.thread.stop(), idleMilliseconds).unref();
      return settled;
    });
    this.last = Promise.allSettled([outcome]).then(() => undefined);
    return outcome;
  }
}
