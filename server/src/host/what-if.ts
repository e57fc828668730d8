/**
 * Compiles that no keystroke waits for: fixes, sweeps, listings and dumps. They have a thread of
 * their own, which starts with the first of them and ends when it has been idle for a while.
 */
import type { Answers, Job } from './messages';
import type { SharedText } from './shared-text';
import { CompileThread, type Outcome, type ThreadLimits } from './thread';

const idleMilliseconds = 15_000;
const nurseryMiB = 12;

/** A huge log has a queue to itself, since its thread must read all of it first. */
export class WhatIfQueues {
  private readonly queues: readonly [usual: WhatIfQueue, huge: WhatIfQueue];

  constructor(limits: ThreadLimits) {
    this.queues = [new WhatIfQueue(limits), new WhatIfQueue(limits)];
  }

  for(text: SharedText): WhatIfQueue {
    return this.queues[Number(text.isHuge)];
  }

  reconsider(): void {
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
    this.thread = new CompileThread({ ...limits, nurseryMiB: nurseryMiB });
  }

  /** `isWanted` must turn false when the text changes, since the job names a shader by its index. */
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
