import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { compileKeepingState } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { baselineOf, corpusPath, shadersIn } from './corpus';
import { wavesOf } from './driver-goals';
import { checkFolder } from './verify';

const target = 'navi21';

describe("today's RADV", () => {
  // A seeded loop bound that is read through a descriptor can be huge.
  checkFolder('vulkan-nir', { target }, { runs: true, mostUntested: 0.1 });
  checkFolder('vulkan-nir', { target, allocator: 'gcra', maxRegisters: 32 });
  checkFolder('vulkan-nir', { target, enable: ['schedule'], maxRegisters: 32 });

  it("has the driver's wave size, and its waves for its registers", () => {
    const baseline = new Map(baselineOf('vulkan-nir').map((row) => [row.file, row]));
    for (const { file, syntax } of shadersIn('vulkan-nir')) {
      const row = baseline.get(file)!;
      const { result, compilation } = compileKeepingState(syntax, {
        overrides: { target },
        depth: 'figures',
      });
      assert.equal(result.stats!.waveSize, Number(row.wave_size), file);
      // The driver's figure for a graphics stage also counts limits that a dump does not show.
      if (row.stage !== 'compute') continue;
      assert.equal(compilation!.limits.warps(Number(row.vgprs)), wavesOf(row), file);
    }
  });
});

describe('dumps that once went wrong', () => {
  function compile(file: string) {
    const [syntax] = parseDocument(readFileSync(corpusPath('faults', file), 'utf8')).shaders;
    return compileKeepingState(syntax, { verify: true }).result;
  }

  it('take the wave size from the header', () => {
    const { waveSize, warps } = compile('radv-wave32-header.nir').stats!;
    assert.deepEqual({ waveSize, warps }, { waveSize: 32, warps: 16 });
  });

  it('run on one compute unit when they have shared memory', () => {
    assert.equal(compile('radv-lds-cu-mode.nir').stats!.warps, 2);
  });

  it('have no unknown operation', () => {
    for (const file of ['hsw-gs-counters.nir', 'newest-operations.nir']) {
      assert.equal(compile(file).status, 'ok', file);
    }
  });
});
