import assert from 'node:assert/strict';
import { runPasses } from '../../server/src/passes/run-passes';
import { shaderFrom } from '../support/nir';

/** The passes that ran, and those whose turn came. */
function turnsOf(text, makeSteps) {
  const [ran, turns] = [[], []];
  const pass = (name, changes, needs) => ({ name, needs, run: () => (ran.push(name), changes) });
  runPasses(shaderFrom(text), makeSteps(pass), { enabled: new Set() }, ({ name }) =>
    turns.push(name),
  );
  return [ran.join(' '), turns.join(' ')];
}

describe('a list of passes', () => {
  const plain = '32x2 %in = @load_input (0) (base=0)';

  it('skips a pass whose kind of instruction does not occur, but gives it its turn', () => {
    const steps = (pass) => [pass('lookups', false, 'texture')];
    assert.deepEqual(turnsOf(plain, steps), ['', 'lookups']);
    const lookup = '32x4 %texel = tex %in (coord), 0 (texture), 0 (sampler)';
    assert.deepEqual(turnsOf(`${plain}\n${lookup}`, steps), ['lookups', 'lookups']);
  });

  it('runs an idle pass again only after a change', () => {
    const around = (changes) => (pass) => {
      const idle = pass('idle', false);
      return [idle, pass('between', changes), idle];
    };
    assert.equal(turnsOf(plain, around(false))[0], 'idle between');
    assert.equal(turnsOf(plain, around(true))[0], 'idle between idle');
  });
});
