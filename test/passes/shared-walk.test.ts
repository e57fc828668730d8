import assert from 'node:assert/strict';
import { Builder } from '../../server/src/nir/edit/builder';
import { validateShader } from '../../server/src/nir/validate/validate';
import { simplifyEarly, simplifyLate } from '../../server/src/passes/optimize/algebra/algebra';
import { mergeCommonSubexpressions } from '../../server/src/passes/optimize/common-subexpressions';
import { propagateCopies } from '../../server/src/passes/optimize/copies';
import { removeDeadCode } from '../../server/src/passes/optimize/dead-code';
import { ValueTable } from '../../server/src/passes/optimize/value-table';
import { inOneWalk } from '../../server/src/passes/walk';
import { compileKeepingState } from '../../server/src/compile/compile';
import { kernel, open } from '../source/support';
import { shaderFrom } from '../support/nir';
import { exactTarget, switches } from './support';

/** The ALU operations that are left after one run of a pass. */
function operationsAfter(pass, lines, disable = []) {
  const shader = shaderFrom(`32x2 %in = @load_input (0) (base=0)
    ${lines}
    @store_output (%out, 0) (base=0, wrmask=x)`);
  const enabled = new Set(switches.concat('simplify').filter((name) => !disable.includes(name)));
  pass.run(shader, { capabilities: exactTarget, enabled });
  removeDeadCode.run(shader);
  assert.deepEqual(validateShader(shader), []);
  return shader.entry.blocks[0].instructions
    .filter(({ kind }) => kind === 'alu')
    .map(({ operation }) => operation.name)
    .join(' ');
}

describe('passes that share a walk', () => {
  const walk = inOneWalk(propagateCopies, simplifyEarly, mergeCommonSubexpressions);
  const twoSpellings = `32 %shifted = ishl %in.y, 2
    32x2 %swapped = vec2 %in.y, %shifted
    32 %product = imul %swapped.x, 4
    32 %out = umul_high %shifted, %product`;

  it('each see what the others have edited and emitted', () => {
    assert.equal(operationsAfter(walk, twoSpellings), 'ishl umul_high');
  });

  it('keep their own switches', () => {
    assert.equal(operationsAfter(walk, twoSpellings, ['cse']), 'ishl ishl umul_high');
    assert.equal(operationsAfter(walk, twoSpellings, ['simplify']), 'ishl imul umul_high');
  });

  it('each have a dump under their own name', () => {
    const [shader] = open(kernel('outs[i] = ins[i] * 4u;'));
    for (const printAfter of ['copy-prop', 'conditions', 'simplify', 'algebra', 'cse']) {
      const { dumps } = compileKeepingState(shader, { printAfter }).result;
      assert.deepEqual(
        dumps.map(({ pass }) => pass),
        [printAfter],
      );
    }
  });
});

describe('a rule that asks for a single reader', () => {
  const scaledSum = `32 %sum = iadd %in.x, 3
    32 %out = ishl %sum, 2`;

  it('applies before lowering', () =>
    assert.equal(operationsAfter(simplifyEarly, scaledSum), 'ishl iadd'));
  it('does not apply after it', () =>
    assert.equal(operationsAfter(simplifyLate, scaledSum), 'iadd ishl'));
});

describe('the table of equal values', () => {
  it('takes far more instructions than the shader had when it was made', () => {
    const shader = shaderFrom('32x2 %in = @load_input (0) (base=0)');
    const [table, builder] = [new ValueTable(shader), new Builder(shader)];
    const numbers = Array.from({ length: 500 }, (_, number) => number);
    const setsOf = () => numbers.map((number) => table.setOf(builder.integer(number).value));
    assert.deepEqual([setsOf(), setsOf()], [numbers, numbers]);

    const [one, other] = [builder.integer(7), builder.integer(7)];
    table.equate(other.value, one.value);
    const [first, second] = [one, other].map((source) => builder.alu('inot', source).value);
    assert.equal(table.setOf(first), table.setOf(second));
  });
});
