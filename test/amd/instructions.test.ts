import assert from 'node:assert/strict';
import { parseDocument } from '../../server/src/front/text/document';
import { immediateOperand, physicalOperand } from '../../server/src/machine/operands';
import { verify } from '../../server/src/targets/amd/finish/finish';
import { wait } from '../../server/src/targets/amd/isa/control';
import { compareInterpreters } from '../support/compare-interpreters';
import { compileAndCompare, compileText, example, tryCompile } from '../support/compile';
import { compute, keep, samples } from './samples';

const target = 'navi21';

function listingOf(text: string, settings = {}) {
  return compileAndCompare(text, { target, ...settings })
    .result.listing!.map((line) => line.text)
    .join('\n');
}

describe('navi21 machine code computes what the NIR does', () => {
  for (const [name, text] of Object.entries(samples)) {
    it(name, () => {
      compileAndCompare(text, { target });
      compileAndCompare(text, { target, enable: ['wave32'], allocator: 'gcra', maxRegisters: 24 });
    });
  }

  it('but not without a wait', () => {
    const text = compute(keep('%u.x'));
    const { compilation } = compileText(text, { target });
    const instructions = compilation.code!.instructions.filter(
      ({ operation }) => operation !== wait,
    );
    const broken = { ...compilation, code: { ...compilation.code!, instructions } };
    assert.equal(compareInterpreters(parseDocument(text).shaders[0], broken).kind, 'different');
  });
});

describe('navi21 operands', () => {
  it('keeps uniform integers on the scalar unit, whatever the dump marks', () => {
    const listing = listingOf(
      compute(`div 32 %a = imul %u.x, %u.y\ncon 32 %b = imul %a, %id\n${keep('%b')}`),
    );
    assert.match(listing, /s_mul_i32 (s\d+), s\d+, s\d+\n[^]*v_mul_lo_u32 v\d+, \1, v\d+/);
  });

  it('copies the third SGPR and the second literal off the constant bus', () => {
    assert.match(
      listingOf(compute(`32 %a = ffma %u.x, %u.y, %u.z\n${keep('%a')}`)),
      /v_mov_b32_e32 (v\d+), s\d+\nv_fma_f32 v\d+, s\d+, s\d+, \1/,
    );
    assert.match(
      listingOf(compute(`32 %a = ffma %u.x, %u.x, %u.z\n${keep('%a')}`)),
      /v_fma_f32 v\d+, (s\d+), \1, s\d+/,
    );
    assert.match(
      listingOf(compute(`32 %a = ffma 3.5, %u.x, 7.25\n${keep('%a')}`)),
      /v_mov_b32_e32 v\d+, 0x40e80000/,
    );
  });

  it('has a check that finds an overloaded constant bus', () => {
    const { code } = compileText(compute(`32 %a = ffma %u.x, %u.y, %u.z\n${keep('%a')}`), {
      target,
    }).compilation;
    const fused = code!.instructions.find(({ operation }) => operation.name === 'v_fma_f32')!;
    for (const third of [physicalOperand(1, 99), immediateOperand(1000)]) {
      fused.sources[2] = third;
      assert.match(verify(code!)[0].message, /constant bus/);
    }
  });

  it('waits for the workgroup only at a barrier with a scope, in either spelling', () => {
    const waits = (scope) =>
      /s_barrier/.test(listingOf(compute(`@barrier (execution_scope=${scope})\n${keep('%x')}`)));
    assert.deepEqual(['NONE', 0, 'WORKGROUP'].map(waits), [false, false, true]);
  });

  it('names what it has no code for', () => {
    const { result } = tryCompile(compute(`32 %a = @ssbo_atomic (1, 0, %x) (atomic_op=fadd)`), {
      target,
    });
    assert.equal(result.status, 'unsupported');
    assert.match(result.diagnostics[0].message, /fadd atomics on ssbo memory/);
  });
});

describe('navi21 ties', () => {
  it('counts the copy of tied data that stays live', () => {
    const counted = compileAndCompare(example('tied-operand')).stats;
    const uncounted = compileAndCompare(example('tied-operand'), {
      disable: ['tied-demand'],
    }).stats;
    assert.deepEqual([counted.demand, uncounted.demand, counted.gpr, uncounted.gpr], [4, 3, 4, 4]);
  });

  it('counts nothing when the data dies', () => {
    const text = example('tied-operand').replace('isub %ticket', 'isub 7');
    assert.equal(compileText(text).stats.demand, 3);
  });

  it('shrinks a multiply-add only when the addend dies', () => {
    const fused = `32 %f = u2f32 %id\n32 %a = ffma %u.x, %x, %f`;
    assert.match(listingOf(compute(`${fused}\n${keep('%a', '%x')}`)), /v_fmac_f32_e32/);
    assert.doesNotMatch(listingOf(compute(`${fused}\n${keep('%a', '%f')}`)), /v_fmac/);
  });
});

describe('navi21 registers', () => {
  it('spills SGPRs into the lanes of a VGPR that it counts', () => {
    const { stats, result } = compileText(samples['more scalars than SGPRs'], { target });
    const holders = new Set(
      result.listing!.flatMap(({ text }) => /^v_writelane_b32 v(\d+)/.exec(text)?.[1] ?? []),
    );
    assert.ok(stats.sgprDemand! > 106 && stats.sgpr! <= 106);
    assert.deepEqual([...holders], [String(stats.gpr - 1)]);
    assert.equal(stats.spillBytes, 0);
  });

  it('gives a lane mask two SGPRs in wave64 and one in wave32', () => {
    const text = compute(`1 %c = ilt %x, 0\n32 %a = bcsel %c, %id, 3\n${keep('%a')}`);
    assert.match(listingOf(text), /v_cmp_lt_i32_e64 s\[\d+:\d+\]/);
    assert.match(listingOf(text, { enable: ['wave32'] }), /v_cmp_lt_i32_e64 s\d+,/);
  });

  const limitsOf = (text: string, enable: string[] = []) =>
    compileText(text, { target, enable }).compilation.limits;

  it('counts waves a SIMD', () => {
    const fragment = '@store_output (1.0, 0) (base=0, wrmask=x)';
    assert.deepEqual(
      [32, 33, 40, 64, 128, 256].map(limitsOf(fragment).warps),
      [16, 12, 12, 8, 4, 2],
    );
    assert.deepEqual([64, 65, 256].map(limitsOf(fragment, ['wave32']).warps), [16, 12, 4]);
  });

  it('fits whole workgroups, by registers and by shared memory', () => {
    const large = limitsOf(compute(keep('%x'), 1024));
    assert.deepEqual([large.budget, large.warps(48)], [64, 8]);
    const withShared = (bytes: number, lanes: number) =>
      limitsOf(compute(keep('%x'), lanes).replace('shared_size: 1024', `shared_size: ${bytes}`));
    // Without shared memory a workgroup spreads over four SIMDs, and with it over two.
    assert.equal(withShared(0, 1024).budget, 128);
    assert.deepEqual(
      [32768, 32769].map((bytes) => withShared(bytes, 256).warps(8)),
      [4, 2],
    );
  });

  it("takes the wave size from a switch, else the header, else RADV's rule", () => {
    const sizeOf = (lanes: number, header: string, settings = {}) =>
      compileText(compute(keep('%x'), lanes).replace('scratch:', `${header}\nscratch:`), {
        target,
        ...settings,
      }).stats.waveSize;
    assert.deepEqual([sizeOf(64, ''), sizeOf(32, '')], [64, 32]);
    const [narrow, wide] = [32, 64].map(
      (size) => `min_subgroup_size: ${size}\nmax_subgroup_size: ${size}`,
    );
    assert.deepEqual([sizeOf(64, narrow), sizeOf(32, wide)], [32, 64]);
    assert.equal(sizeOf(64, narrow, { disable: ['wave32'] }), 64);
    assert.equal(sizeOf(64, wide, { enable: ['wave32'] }), 32);
  });
});

describe('a navi21 load from a uniform address', () => {
  it('goes through the scalar cache only where the shader cannot have written', () => {
    const listing = (access) =>
      listingOf(compute(`32 %word = @load_ssbo (1, 0) (access=${access})\n${keep('%word')}`));
    const vectorLoads = (access) => listing(access).match(/^\s*buffer_load/gm)?.length ?? 0;
    assert.equal(vectorLoads('none'), vectorLoads('readonly|reorderable') + 1);
  });
});
