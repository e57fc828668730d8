import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { compileShader } from '../../server/src/compile/compile';
import { sweepBudgets } from '../../server/src/ide/views/sweep';
import { changedLines, renumbered } from '../support/changed-lines';
import { corpusPath, shadersIn } from './corpus';

describe('a comparison', () => {
  it('shows a one-line change as two lines in every shader, also after renumbering', () => {
    const failing = shadersIn('nouveau').flatMap(({ file }) => {
      const text = readFileSync(corpusPath('nouveau', file), 'utf8');
      const arithmetic = [...text.matchAll(/(?<== )(?:fmul|fadd|iadd)\b/g)];
      const places = arithmetic.length > 0 ? arithmetic : [...text.matchAll(/(?<== @?)\w+/g)];
      return [0, 0.5, 0.99].flatMap((share) => {
        const { index, 0: name } = places[Math.floor(share * places.length)];
        const other = { fmul: 'fadd', fadd: 'fmul', iadd: 'imul' }[name] ?? `${name}_2`;
        const changed = text.slice(0, index) + other + text.slice(index + name.length);
        const counts = [changed, renumbered(changed)].map(
          (after) => changedLines(text, after).length,
        );
        return counts.every((count) => count === 2)
          ? []
          : `${file}, ${name} at ${index}: ${counts}`;
      });
    });
    assert.deepEqual(failing, []);
  });
});

describe('the budget sweep', () => {
  it('finds the lowest budget without spills, as trying every one does', async () => {
    for (const { file, syntax } of shadersIn('nouveau').filter((_, index) => index % 12 === 0)) {
      const compileAt = (maxRegisters) =>
        compileShader(syntax, { overrides: { maxRegisters }, depth: 'figures' });
      const { points, spillsEndAt } = await sweepBudgets(64, compileAt(Infinity), async (budget) =>
        compileAt(budget),
      );
      const [first, last] = [points[0].budget, points.at(-1).budget];
      let lowest = first;
      while (lowest <= last && compileAt(lowest).stats?.spills !== 0) lowest++;
      assert.equal(spillsEndAt, lowest > first && lowest <= last ? lowest : null, file);
    }
  });
});
