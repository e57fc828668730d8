import type { Shader } from '../nir/shader';
import type { Pass, PassContext } from './pass';

/** Passes that are repeated until none of them changes the shader. */
export interface PassGroup {
  readonly untilStable: readonly Pass[];
}

export type PassStep = Pass | PassGroup;

/** Bounds the time on shaders where each round uncovers just one more simplification. */
const maxRounds = 8;

export function untilStable(...passes: Pass[]): PassGroup {
  return { untilStable: passes };
}

/** Each pass once, in the order of its first appearance. */
export function passesOf(steps: readonly PassStep[]): Pass[] {
  return [...new Set(steps.flatMap((step) => ('untilStable' in step ? step.untilStable : step)))];
}

/** Runs the passes that are required or switched on, calling `afterPass` after each run of one. */
export function runPasses(
  shader: Shader,
  steps: readonly PassStep[],
  context: PassContext,
  afterPass?: (pass: Pass) => void,
): void {
  const isOn = (pass: Pass): boolean => !pass.switch || context.enabled.has(pass.switch.name);
  const run = (pass: Pass): boolean => {
    const changed = pass.run(shader, context);
    afterPass?.(pass);
    return changed;
  };
  for (const step of steps) {
    if ('untilStable' in step) runUntilStable(step.untilStable.filter(isOn), run);
    else if (isOn(step)) run(step);
  }
}

/** A pass leaves nothing for itself to do, so the group is stable once all the others are idle. */
function runUntilStable(passes: readonly Pass[], run: (pass: Pass) => boolean): void {
  let remaining = passes.length;
  for (let turn = 0; remaining > 0 && turn < maxRounds * passes.length; turn++) {
    remaining = run(passes[turn % passes.length]) ? passes.length - 1 : remaining - 1;
  }
}
