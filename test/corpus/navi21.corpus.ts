import assert from 'node:assert/strict';
import { compileKeepingState } from '../../server/src/compile/compile';

import { compareInterpreters } from '../support/compare-interpreters';
import { baselineOf, shadersIn } from './corpus';

describe('navi21 against the ACO of Mesa 22.3', () => {
  const shaders = new Map(shadersIn('navi21').map(({ file, syntax }) => [file, syntax]));
  const baseline = baselineOf('navi21');

  function compile(row, ...switchedOff: string[]) {
    const [enable, disable] = row.wave_size === '32' ? [['wave32'], []] : [[], ['wave32']];
    const { result, compilation } = compileKeepingState(shaders.get(row.file)!, {
      overrides: { target: 'navi21', enable, disable: [...disable, ...switchedOff] },
      depth: 'figures',
    });
    assert.equal(result.status, 'ok', row.file);
    return { stats: result.stats!, compilation: compilation! };
  }

  const total = (figures: number[]) => figures.reduce((sum, figure) => sum + figure);
  const acoTotal = (column: string) => total(baseline.map((row) => Number(row[column])));

  it('counts the copy of tied data that stays live, which that release of ACO missed', () => {
    const row = baseline.find(({ file }) => file === 'own_tied_image_atomic_live.nir')!;
    const without = compile(row, 'tied-demand').stats.demand;
    assert.equal(without, Number(row.pre_vgprs));
    assert.equal(compile(row).stats.demand, without + 1);
  });

  it('uses no more VGPRs in all, and finds a demand within 10%', () => {
    const ours = baseline.map((row) => compile(row).stats);
    const gpr = total(ours.map((stats) => stats.gpr)) / acoTotal('vgprs_in_asm');
    const demand = total(ours.map((stats) => stats.demand)) / acoTotal('pre_vgprs');
    assert.ok(gpr <= 1, `gpr is ${gpr} of ACO's`);
    assert.ok(Math.abs(demand - 1) <= 0.1, `demand is ${demand} of ACO's`);
  });

  it("gives ACO's waves a SIMD for ACO's registers", () => {
    for (const row of baseline) {
      const { limits } = compile(row).compilation;
      assert.equal(limits.warps(Number(row.vgprs_in_asm)), Number(row.waves_per_simd), row.file);
    }
  });

  it('computes as machine code what the NIR does', () => {
    const verdicts = baseline.map((row) => {
      const verdict = compareInterpreters(
        shaders.get(row.file)!,
        compile(row).compilation,
        undefined,
        1,
        60_000,
      );
      assert.notEqual(verdict.kind, 'different', `${row.file}: ${JSON.stringify(verdict)}`);
      return verdict.kind;
    });
    // A seeded loop bound that is read through a descriptor can be huge.
    const untested = verdicts.filter((kind) => kind === 'untested').length;
    assert.ok(untested <= verdicts.length / 4, `${untested} could not be run`);
  });
});
