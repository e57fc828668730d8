import assert from 'node:assert/strict';
import { compileShader } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { baselineOf, shadersIn } from './corpus';
import { allocators, checkFolder } from './verify';

describe('Haswell', () => {
  const shaders = shadersIn('hsw');
  const countsWith = (overrides: Settings) =>
    new Map(
      shaders.map(({ file, syntax }) => [
        file,
        compileShader(syntax, { overrides: { target: 'hsw', ...overrides }, depth: 'figures' })
          .stats!.inst,
      ]),
    );

  for (const allocator of allocators) {
    checkFolder('hsw-final', { target: 'hsw', allocator }, { runs: true });

    it(`vec-coalesce-regs helps and never hurts, with ${allocator}`, () => {
      const [on, off] = [
        countsWith({ allocator }),
        countsWith({ allocator, disable: ['vec-coalesce-regs'] }),
      ];
      const filesWhere = (holds) =>
        [...on].filter(([file, count]) => holds(count, off.get(file))).map(([file]) => file);
      assert.deepEqual(
        filesWhere((after, before) => after > before),
        [],
      );
      const helped = filesWhere((after, before) => after < before);
      assert.ok(helped.includes('skia_1-299-vk.vs.nir'));
      console.log(`      ${helped.length} of ${shaders.length} helped`);
    });
  }

  it("has about as many instructions as Mesa's back end", () => {
    const counts = countsWith({});
    const ratios = baselineOf('hsw').map(
      ({ file, instructions }) => counts.get(file)! / Number(instructions),
    );
    const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
    const [lowest, highest] = [Math.min(...ratios), Math.max(...ratios)];
    console.log(
      `      geometric mean ${mean.toFixed(3)}, from ${lowest.toFixed(2)} to ${highest.toFixed(2)}`,
    );
    assert.ok(Math.abs(mean - 1) < 0.1 && lowest > 0.75 && highest < 1.25);
  });
});
