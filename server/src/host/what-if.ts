/**
 * Compiles that no keystroke waits for: fixes, sweeps, listings and dumps. They have a thread of
 * their own, which starts with the first of them and ends when it has been idle for a while. Those
 * of a long shader use the keystrokes' thread while that is idle, to save memory.
 */
import type { CompileQueue } from './compile-queue';
import type { Answers, Job } from './messages';
import type { OpenFile } from './open-file';
import type { SharedText } from './shared-text';
import { type Outcome, type ThreadLimits } from './thread';
import { ThreadQueue } from './thread-queue';

const idleMilliseconds = 15_000;
const nurseryMiB = 12;

/** A second copy of a longer shader, with a second heap to compile it in, takes over 50 MiB. */
const mostLinesOnOwnThread = 10_000;

/** A huge log has a queue to itself, since its thread must read all of it first. */
export class WhatIfQueues {
  readonly usual: ThreadQueue;
  private readonly queues: readonly [usual: ThreadQueue, huge: ThreadQueue];

  constructor(
    limits: ThreadLimits,
    private readonly keystrokes: CompileQueue,
  ) {
    const queue = (): ThreadQueue => new ThreadQueue({ ...limits, nurseryMiB }, idleMilliseconds);
    this.usual = queue();
    this.queues = [this.usual, queue()];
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
      : this.queues[Number(text.isHuge)].run((thread) => thread.run(text, job, isWanted), isWanted);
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
