/** Runs a list of passes, skipping those that can have nothing to do. */
import { mayHave } from '../nir/queries';
import type { Shader } from '../nir/shader';
import { isOn, type Pass, type PassContext, type PassGroup, type PassStep } from './pass';

/** Runs the passes that are required or switched on, calling `afterPass` after each turn of one. */
export function runPasses(
  shader: Shader,
  steps: readonly PassStep[],
  context: PassContext,
  afterPass?: (pass: Pass) => void,
): void {
  /** The passes and groups that have nothing to do in the shader as it now stands. */
  const idle = new Set<Pass | PassGroup>();
  const mayHaveWork = (pass: Pass): boolean =>
    !idle.has(pass) && (!pass.needs || mayHave(shader, (each) => pass.needs!(each, context)));
  const run = (pass: Pass): boolean => {
    if (!isOn(pass, context)) return false;
    const changed = mayHaveWork(pass) && pass.run(shader, context);
    if (changed) idle.clear();
    if (!changed || pass.isIdempotent) idle.add(pass);
    afterPass?.(pass);
    return changed;
  };
  const runStep = (step: PassStep): void => {
    if ('steps' in step) (isOn(step, context) ? step.steps : step.otherwise)?.forEach(runStep);
    else if (!('untilStable' in step)) run(step);
    else if (!idle.has(step) && runUntilStable(step, run)) idle.add(step);
  };
  steps.forEach(runStep);
}

/**
 * A pass leaves nothing for itself to do, so its change makes only the others due again. Returns false
 * if the rounds ran out first.
 */
function runUntilStable(
  { untilStable: passes, rounds, repeatedAfter }: PassGroup,
  run: (pass: Pass) => boolean,
): boolean {
  const due = passes.map(() => true);
  for (let turn = 0; due.includes(true) && turn < rounds * passes.length; turn++) {
    const position = turn % passes.length;
    if (!due[position]) continue;
    const pass = passes[position];
    if (run(pass)) {
      for (const [at, other] of passes.entries()) {
        due[at] ||= repeatedAfter?.get(other)?.includes(pass) ?? true;
      }
    }
    due[position] = false;
  }
  return !due.includes(true);
}
