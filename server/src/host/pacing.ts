/** Runs long work on the protocol's thread without keeping other messages waiting. */
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import type { Steps } from '../base/steps';

const sliceMilliseconds = 15;

/** Gives the last step, or null if the time is up before that. */
function runSlice<Result>(steps: Steps<Result>): { value: Result } | null {
  const deadline = performance.now() + sliceMilliseconds;
  do {
    const step = steps.next();
    if (step.done) return step;
  } while (performance.now() < deadline);
  return null;
}

/** Work that takes one slice, as nearly all does, is done by the time that this returns. */
export function paced<Result>(steps: Steps<Result>): Result | Promise<Result> {
  const last = runSlice(steps);
  return last ? last.value : inLaterTurns(steps);
}

async function inLaterTurns<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    await nextTurn();
    const last = runSlice(steps);
    if (last) return last.value;
  }
}

export function delay(milliseconds: number): Promise<void> {
  return pause(milliseconds);
}

/** Runs once the messages that are ready have been answered. Returns what cancels it. */
export function runSoon(work: () => void): () => void {
  const immediate = setImmediate(work);
  return () => clearImmediate(immediate);
}

/** Returns what cancels it. */
export function runLater(work: () => void, milliseconds: number): () => void {
  const timeout = setTimeout(work, milliseconds);
  return () => clearTimeout(timeout);
}
