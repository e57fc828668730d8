import assert from 'node:assert/strict';
import { isLoweredByRadv } from '../../server/src/nir/amd-intrinsics';
import { isLookup } from '../../server/src/nir/queries';
import { removeDeadCode } from '../../server/src/passes/optimize/dead-code';
import { untilStable } from '../../server/src/passes/pass';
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
    const steps = (pass) => [pass('lookups', false, isLookup)];
    assert.deepEqual(turnsOf(plain, steps), ['', 'lookups']);
    const lookup = '32x4 %texel = tex %in (coord), 0 (texture), 0 (sampler)';
    assert.deepEqual(turnsOf(`${plain}\n${lookup}`, steps), ['lookups', 'lookups']);
  });

  it('skips such a pass once the last of those instructions has been removed', () => {
    const lookup = '32x4 %texel = tex %in (coord), 0 (texture), 0 (sampler)';
    const steps = (pass) => [
      pass('before', false, isLookup),
      removeDeadCode,
      pass('after', false, isLookup),
    ];
    assert.equal(turnsOf(`${plain}\n${lookup}`, steps)[0], 'before');
  });

  it('runs an idle pass again only after a change', () => {
    const around = (changes) => (pass) => {
      const idle = pass('idle', false);
      return [idle, pass('between', changes), idle];
    };
    assert.equal(turnsOf(plain, around(false))[0], 'idle between');
    assert.equal(turnsOf(plain, around(true))[0], 'idle between idle');
  });

  it('runs a pass twice in a row unless it is idempotent', () => {
    const twice = (isIdempotent) => (pass) =>
      Array(2).fill({ ...pass('twice', true), isIdempotent });
    assert.equal(turnsOf(plain, twice(false))[0], 'twice twice');
    assert.equal(turnsOf(plain, twice(true))[0], 'twice');
  });

  it('runs what stands in for steps whose switch is off', () => {
    const steps = (pass) => [
      { switch: { name: 'off' }, steps: [pass('switched')], otherwise: [pass('otherwise')] },
    ];
    assert.equal(turnsOf(plain, steps)[0], 'otherwise');
  });
});

describe('a group of passes', () => {
  const plain = '32x2 %in = @load_input (0) (base=0)';

  /** It changes the shader in its first run alone. */
  function once(pass) {
    let runs = 0;
    return { ...pass, run: () => (pass.run(), runs++ === 0) };
  }

  it('repeats a pass only after the changes that it names', () => {
    const steps = (cause) => (pass) => {
      const passes = [pass('picky', false), once(pass('changing')), pass('quiet', false)];
      const repeatedAfter = new Map([[passes[0], [passes[cause]]]]);
      return [{ untilStable: passes, rounds: 8, repeatedAfter }];
    };
    assert.equal(turnsOf(plain, steps(1))[0], 'picky changing quiet picky');
    assert.equal(turnsOf(plain, steps(2))[0], 'picky changing quiet');
  });

  it('is skipped once it is stable, until something changes', () => {
    const around = (changes) => (pass) => {
      const group = untilStable(once(pass('grouped')));
      return [group, pass('between', changes), group];
    };
    assert.equal(turnsOf(plain, around(false))[0], 'grouped between');
    assert.equal(turnsOf(plain, around(true))[0], 'grouped between grouped');
  });

  it('goes on at its next turn if its rounds ran out', () => {
    const steps = (pass) =>
      Array(2).fill({ untilStable: [pass('one', true), pass('other', true)], rounds: 1 });
    assert.equal(turnsOf(plain, steps)[0], 'one other one other');
  });
});

it("counts a shader as RADV's only while it reads an argument", () => {
  const shader = shaderFrom('32 %unread = @load_scalar_arg_amd (base=0)', 'amd');
  assert.ok(isLoweredByRadv(shader));
  removeDeadCode.run(shader);
  assert.ok(!isLoweredByRadv(shader));
});
