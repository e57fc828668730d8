import assert from 'node:assert/strict';
import fc from 'fast-check';
import { validateProgram } from '../../server/src/machine/validate';
import { allocateByColouring } from '../../server/src/regalloc/gcra/allocate';
import { allocateSsa } from '../../server/src/regalloc/ssa/allocate';
import { allocateAndCheck, generateProgram, programShapes } from '../support/machine-programs';

const budgets = fc.constantFrom(4, 5, 7, 12, 16, 24, 40, 255);
const runs = { numRuns: Number(process.env.NIRLS_RUNS ?? 120) };

/** The most units that the tuples of one instruction take, its sources and its results together. */
function widestTuples({ blocks }) {
  const unitsOf = ({ results, sources }) =>
    [...results, ...sources]
      .filter(({ file, values }) => file === 0 && values.length > 1)
      .reduce((sum, { size }) => sum + size, 0);
  return Math.max(...blocks.flatMap(({ instructions }) => instructions.map(unitsOf)));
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

  it('the SSA allocator needs no more than the demand for values that may lie anywhere', () => {
    const property = fc.property(programShapes, (anyShape) => {
      const shape = { ...anyShape, widestTuple: 1, wideValues: false, fixed: false, limits: false };
      const [{ units, demand }] = allocateAndCheck(generateProgram(shape), allocateSsa, 255).files;
      assert.ok(units <= demand, `${units} units for a demand of ${demand}`);
      const [tight] = allocateAndCheck(generateProgram(shape), allocateSsa, demand).files;
      assert.deepEqual([tight.slots, tight.spillChoices], [0, []]);
    });
    fc.assert(property, runs);
  });

  it("the SSA allocator exceeds the demand by no more than one instruction's tuples", () => {
    const property = fc.property(programShapes, (anyShape) => {
      const shape = { ...anyShape, fixed: false, limits: false };
      const program = generateProgram(shape);
      const margin = widestTuples(program);
      const [{ units, demand }] = allocateAndCheck(program, allocateSsa, 255).files;
      assert.ok(units <= demand + margin, `${units} units for a demand of ${demand}`);
      const [tight] = allocateAndCheck(generateProgram(shape), allocateSsa, demand + margin).files;
      assert.deepEqual([tight.slots, tight.spillChoices], [0, []]);
    });
    fc.assert(property, runs);
  });

  it('the colouring allocator satisfies the checker', () => {
    const enabled = new Set(['retry', 'soft-spill']);
    const property = fc.property(programShapes, budgets, (shape, budget) => {
      const { failure } = allocateAndCheck(
        generateProgram(shape),
        allocateByColouring,
        budget,
        enabled,
      );
      assert.ok(failure === null || budget < 255 || shape.limits, JSON.stringify(failure));
    });
    fc.assert(property, runs);
  });
});
