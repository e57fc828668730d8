/** Runs jobs on one thread, in the order in which they come. */

import type { ThreadLimits, Outcome } from './thread';
import { CompileThread } from './thread';

export class ThreadQueue {
  readonly thread: CompileThread;
  private last: Promise<unknown> = Promise.resolve();
  private idle: NodeJS.Timeout | undefined;

  /** The thread starts with the first job, and ends once it has been idle for so long. */
  constructor(
    limits: ThreadLimits,
    private readonly idleMilliseconds: number,
  ) {
    this.thread = new CompileThread(limits);
  }

  run<Answer>(
    start: (thread: CompileThread) => Promise<Outcome<Answer>>,
    isWanted: () => boolean,
  ): Promise<Outcome<Answer>> {
    const outcome = this.last.then(async (): Promise<Outcome<Answer>> => {
      if (!isWanted()) return { kind: 'abandoned' };
      clearTimeout(this.idle);
      const settled = await start(this.thread);
      if (this.idleMilliseconds < Infinity) {
        this.idle = setTimeout(() => this.thread.stop(), this.idleMilliseconds).unref();
      }
      return settled;
    });
    this.last = Promise.allSettled([outcome]).then(() => undefined);
    return outcome;
  }
}
