import assert from 'node:assert/strict';
import { sweepBudgets } from '../../server/src/ide/views/sweep';
import { compiled } from './fixture';
import { crowded } from './shaders';

describe('the budget sweep', () => {
  const text = crowded(80);
  const { result } = compiled(text);

  it('finds where spills end, between the budgets of its spread', async () => {
    const compileAt = async (maxRegisters) => compiled(text, { maxRegisters }).result;
    assert.equal((await sweepBudgets(64, result, compileAt)).spillsEndAt, result.stats.demand);
  });

  const endWhere = async (isClean) => {
    const compileAt = async (budget) => ({ stats: { spills: Number(!isClean(budget)) } });
    return (await sweepBudgets(64, result, compileAt)).spillsEndAt;
  };

  it('finds a budget without spills below one that has them', async () => {
    assert.equal(await endWhere((budget) => budget === 82 || budget >= 85), 82);
  });

  it('marks none where every budget spills, or none does', async () => {
    assert.deepEqual([await endWhere(() => false), await endWhere(() => true)], [null, null]);
  });
});
