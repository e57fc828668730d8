import assert from 'node:assert/strict';
import fc from 'fast-check';
import { unpackProgram } from '../../server/src/machine/create';
import { validateProgram } from '../../server/src/machine/validate';
import { allocateByColouring } from '../../server/src/regalloc/gcra/allocate';
import { allocateSsa } from '../../server/src/regalloc/ssa/allocate';
import { generateProgram, programShapes } from '../support/machine-programs';
import { propertyRuns } from '../support/property-runs';
import { allocateAndCheck } from '../support/toy-target';

const budgets = fc.constantFrom(4, 5, 7, 12, 16, 24, 40, 255);
const runs = propertyRuns(60);

/** As `docs/ssa-allocator.md` defines it. */
function marginOf(program) {
  const { blocks } = unpackProgram(program);
  const unitsOf = ({ results, sources }) => {
    const isReadTwice = (source) =>
      sources.some((other) => other !== source && other.values.includes(source.values[0]));
    const counts = ({ size, tiedTo }) => size > 1 || (tiedTo >= 0 && isReadTwice(sources[tiedTo]));
    return [...results, ...sources]
      .filter((operand) => operand.file === 0 && counts(operand))
      .reduce((sum, { size }) => sum + size, 0);
  };
  return Math.max(...blocks.flatMap(({ instructions }) => instructions.map(unitsOf)));
}

function keepsItsPromise(shape) {
  const program = generateProgram(shape);
  const margin = marginOf(program);
  const [{ units, demand }] = allocateAndCheck(program, allocateSsa, 255).files;
  assert.ok(units <= demand + margin, `${units} units for a demand of ${demand}`);
  const [tight] = allocateAndCheck(generateProgram(shape), allocateSsa, demand + margin).files;
  assert.deepEqual([tight.slots, tight.spillChoices], [0, []]);
}

describe('on random machine programs', () => {
  it('the SSA allocator satisfies the checker, or names an instruction that cannot fit', () => {
    const property = fc.property(programShapes, budgets, (shape, budget) => {
      const program = generateProgram(shape);
      assert.deepEqual(validateProgram(program), []);
      const { failure } = allocateAndCheck(program, allocateSsa, budget);
      if (failure === null) return;
      assert.equal(failure.cause, 'instruction');
      assert.ok(
        failure.needed > budget && failure.needed <= 4 * Math.max(2, shape.widestTuple) + 8,
      );
    });
    fc.assert(property, runs);
  });

  for (const [kind, features] of Object.entries({
    'single registers': { widestTuple: 1, wideValues: false },
    'tuples and wide values': {},
  })) {
    it(`the SSA allocator keeps to the demand plus its margin, without spills, for ${kind}`, () => {
      const property = fc.property(programShapes, (shape) =>
        keepsItsPromise({ ...shape, ...features, fixed: false, limits: false }),
      );
      fc.assert(property, runs);
    });
  }

  it('the colouring allocator satisfies the checker', () => {
    const enabled = new Set(['retry', 'soft-spill']);
    let spilling = 0;
    const property = fc.property(programShapes, budgets, (shape, budget) => {
      const { failure, files } = allocateAndCheck(
        generateProgram(shape),
        allocateByColouring,
        budget,
        enabled,
      );
      assert.ok(failure === null || budget < 255 || shape.limits, JSON.stringify(failure));
      if (files?.[0].slots > 0) spilling++;
    });
    fc.assert(property, runs);
    assert.ok(
      spilling >= runs.numRuns / 10,
      `only ${spilling} allocations with spills were checked`,
    );
  });
});
