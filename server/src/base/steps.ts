/** Long work that pauses now and then, so that whoever drives it can attend to other things. */
export type Steps<Result = void> = Generator<void, Result, void>;

/** Runs all the steps at once. */
export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lines take a microsecond or so each, so this many make a step. */
export const linesInStep = 4096;
