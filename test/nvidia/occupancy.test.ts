import assert from 'node:assert/strict';
import { gf100, gk104, gk110, gm107, gv100 } from '../../server/src/targets/nvidia/chips';
import {
  limitsOf,
  warpsByRegisters,
  warpsInWholeGroups,
  workgroupBudget,
} from '../../server/src/targets/nvidia/occupancy';

// The expected figures are those of NVIDIA's occupancy calculator.
describe('NVIDIA occupancy', () => {
  const registers = [32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255];
  const warpsByThreads = {
    64: [64, 48, 40, 36, 32, 28, 24, 20, 16, 12, 8],
    256: [64, 48, 40, 32, 32, 24, 24, 16, 16, 8, 8],
    1024: [64, 32, 32, 32, 32, 0, 0, 0, 0, 0, 0],
  };

  for (const [threads, expected] of Object.entries(warpsByThreads)) {
    it(`counts whole groups of ${threads} threads on Maxwell and Volta`, () => {
      for (const { multiprocessor } of [gm107, gv100]) {
        const warps = registers.map((count) =>
          warpsInWholeGroups(multiprocessor, count, +threads, 0),
        );
        assert.deepEqual(warps, expected);
      }
    });
  }

  it('drops a step with one register more', () => {
    const warps = registers
      .slice(0, -1)
      .map((count) => warpsByRegisters(gm107.multiprocessor, count + 1));
    assert.deepEqual(warps, warpsByThreads[64].slice(1));
  });

  it('is bound by groups and by shared memory', () => {
    assert.equal(warpsInWholeGroups(gk104.multiprocessor, 16, 64, 0), 32);
    assert.equal(warpsInWholeGroups(gm107.multiprocessor, 16, 256, 16385), 24);
  });

  it("follows Fermi's smaller file", () => {
    const warps = [20, 32, 63].map((count) =>
      warpsInWholeGroups(gf100.multiprocessor, count, 256, 0),
    );
    assert.deepEqual(warps, [48, 32, 16]);
  });

  it('gives a workgroup only as many registers as can be launched', () => {
    const threads = [256, 288, 384, 512, 640, 768, 800, 1024];
    for (const chip of [gk110, gm107]) {
      const budgets = threads.map((count) => workgroupBudget(chip, count));
      assert.deepEqual(budgets, [255, 168, 168, 128, 96, 80, 72, 64]);
    }
    assert.deepEqual([workgroupBudget(gk104, 1024), workgroupBudget(gf100, 1024)], [63, 32]);
  });

  it("counts Volta's two reserved registers against the budget", () => {
    const info = {
      name: '',
      workgroupSize: null,
      sharedBytes: 0,
      scratchBytes: 0,
      header: new Map(),
    };
    const { budget, reserved } = limitsOf(gv100, { ...info, stage: 'compute' });
    assert.deepEqual({ budget, reserved }, { budget: 64, reserved: 2 });
    assert.equal(limitsOf(gv100, { ...info, stage: 'vertex' }).budget, 255);
  });
});
