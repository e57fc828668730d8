import assert from 'node:assert/strict';
import { nirPassesWith } from '../../server/src/compile/nir-pipeline';
import { validateShader } from '../../server/src/nir/validate/validate';
import { passesOf } from '../../server/src/passes/pass';
import { runPasses } from '../../server/src/passes/run-passes';
import { checkSelectorForm } from '../../server/src/passes/selector-form';
import { nirRunner } from '../../server/src/run/runners';
import { shaderFrom } from '../support/nir';
import { firstDifference } from '../support/outcomes';

export const switches = passesOf(nirPassesWith([], []))
  .flatMap((pass) => [pass.switch ?? [], pass.options ?? []].flat())
  .map(({ name }) => name);

/** Keeps every operation that a lowering would round differently, so runs must agree exactly. */
export const exactTarget = {
  vectors: false,
  selects: (name) => name.startsWith('f') && !/^f(dot|dph|all|any|sum)/.test(name),
  doubles: true,
  fusesMultiplyAdd: false,
  normalizedCubes: false,
  outputsAtEnd: true,
};

/** The shader after all passes, validated after each. */
export function lowered(text, { disable = [], mayHoist = true, ...changes } = {}) {
  const shader = shaderFrom(text);
  const capabilities = { ...exactTarget, ...changes };
  const enabled = new Set(switches.filter((name) => !disable.includes(name)));
  runPasses(
    shader,
    nirPassesWith([], []),
    { capabilities, enabled, mayHoist, roomAround: () => 28 },
    ({ name }) => assert.deepEqual(validateShader(shader), [], `after ${name}`),
  );
  assert.deepEqual(checkSelectorForm(shader, capabilities), []);
  return shader;
}

/** Asserts that the passes leave the outcome of a run as it was, and returns that outcome. */
export function assertSameOutcome(text, options = {}, input = {}) {
  const written = shaderFrom(text);
  const before = nirRunner(written)(input, 1);
  assert.equal(firstDifference(before, nirRunner(written, lowered(text, options))(input, 1)), null);
  return before;
}
