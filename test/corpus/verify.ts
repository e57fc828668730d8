import assert from 'node:assert/strict';
import { compileKeepingState } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { compareInterpreters, type Verdict } from '../support/compare-interpreters';
import { isIdle } from '../support/outcomes';
import { shadersIn } from './corpus';

export const allocators = ['gcra', 'ssa'] as const;

const seeds = [1, 2, 3, 4];

export function titleOf({ target, allocator, maxRegisters, enable }: Settings) {
  return [
    target,
    allocator,
    maxRegisters && `at ${maxRegisters} registers`,
    enable && `with ${enable}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A run that puts out nothing proves little, so a further seed is tried, as after the step limit. */
export function compareOnSomeSeed(syntax, compilation, maxSteps = 200_000) {
  let best: Verdict = { kind: 'untested' };
  for (const seed of seeds) {
    const verdict = compareInterpreters(syntax, compilation, {}, seed, maxSteps);
    if (verdict.kind === 'untested') continue;
    best = verdict;
    if (verdict.kind === 'different' || !isIdle(verdict.outcome)) break;
  }
  return best;
}

/**
 * Every shader of a folder must be `ok` under --verify. With `runs`, both interpreters must also agree on it,
 * and only the share `mostUntested` may stay untested because every seed hits the step limit.
 */
export function checkFolder(
  folder: string,
  overrides: Settings,
  { runs = false, mostUntested = 0.05, mayBeUnsupported = (_file: string) => false } = {},
) {
  it(`${folder} on ${titleOf(overrides)}${runs ? ', run both ways' : ''}`, () => {
    const shaders = shadersIn(folder);
    const problems: string[] = [];
    let untested = 0;
    for (const { file, syntax } of shaders) {
      const { result, compilation } = compileKeepingState(syntax, { overrides, verify: true });
      if (result.status === 'unsupported' && mayBeUnsupported(file)) continue;
      if (result.status !== 'ok') {
        problems.push(
          `${file}: ${result.status} ${result.failure?.cause ?? result.diagnostics.at(-1)?.message}`,
        );
      } else if (result.stats!.gpr > (overrides.maxRegisters ?? Infinity)) {
        problems.push(`${file}: over the budget`);
      } else if (runs) {
        const verdict = compareOnSomeSeed(syntax, compilation!);
        if (verdict.kind === 'untested') untested++;
        if (verdict.kind === 'different') problems.push(`${file}: ${verdict.difference}`);
      }
    }
    assert.deepEqual(problems, []);
    if (untested > 0) {
      console.log(
        `      ${untested} of ${shaders.length} hit the step limit on ${titleOf(overrides)}`,
      );
    }
    assert.ok(untested <= mostUntested * shaders.length, `${untested} shaders hit the step limit`);
  });
}
