import assert from 'node:assert/strict';
import { tryCompile } from '../support/compile';
import { lines } from '../support/lines';
import { compileFaithfully } from '../support/same-as-written';

const vertex = (body: string) => `// nirls: stage=vertex
32x4 %a = @load_input (0) (base=0)
32x4 %b = @load_input (0) (base=1)
32x4 %u = @load_ubo (0, 16)
${body}
@store_output (%out, 0) (base=0, wrmask=xyzw)`;

const compile = (text: string, overrides = {}) =>
  compileFaithfully(text, { target: 'hsw', ...overrides });

describe('selection for hsw', () => {
  it('makes one instruction of swizzles, modifiers and saturation, and counts no payload', () => {
    const { listing, stats } = compile(
      vertex(
        '32x4 %m = fabs %a.wzyx\n32x4 %n = fneg %m\n32x4 %p = fmul %n, %u.yyyy\n32x4 %out = fsat %p',
      ),
    );
    assert.match(listing, /^mul\.sat g115:F, -\(abs\)g2\.wzyx:F, g1\.4\.y:F$/m);
    assert.deepEqual([stats.gpr, stats.demand], [0, 0]);
  });

  it('gives a three-source instruction no immediate, and a uniform only as one channel', () => {
    const fused = (addend: string) =>
      compile(vertex(`32 %k = load_const (0x40400000)\n32x4 %out = ffma %a, %b, ${addend}`)).stats
        .inst;
    assert.equal(fused('%u.zzzz'), fused('%b'));
    assert.equal(fused('%u'), fused('%b') + 1);
    assert.equal(fused('%k.xxxx'), fused('%b') + 1);
  });

  it('packs small constants into one vector immediate', () => {
    const { listing } = compile(vertex('32x4 %out = vec4 %a.x, 0.5, -2.0, 1.0'));
    assert.match(listing, /\.yzw:F, \[0, 0\.5, -2, 1\]:VF/);
  });

  it('sets the flag once for two choices under one comparison', () => {
    const { listing } = compile(
      vertex(`1x4 %c = flt %a, %b
        32x4 %low = bcsel %c, %a, %b
        32x4 %high = bcsel %c, %u, %a
        32x4 %out = fmul %low, %high`),
    );
    assert.deepEqual(listing.match(/cmp\S*|sel/g), ['cmp.l.f0.0', 'sel', 'sel']);
  });

  it('multiplies integers through the accumulator', () => {
    const { listing } = compile(vertex('32x4 %p = imul %a, %b\n32x4 %out = umul_high %p, %u'));
    assert.deepEqual(listing.match(/mul acc0|mach/g), ['mul acc0', 'mach', 'mul acc0', 'mach']);
  });

  it('pushes 32 registers of constants and pulls the rest', () => {
    const loads = lines(
      35,
      (at) => `32x4 %c${at} = @load_ubo (1, ${32 * at})\n32x4 %s${at + 1} = fadd %s${at}, %c${at}`,
    );
    const { listing, result } = compile(
      vertex(`32x4 %s0 = mov %a\n${loads}\n32x4 %out = mov %s35`),
    );
    assert.equal(listing.match(/pull_constant/g)!.length, 3);
    assert.equal(result.pressure!.budget, 112 - 1 - 32 - 1);
  });

  it('sends more than twelve outputs in two messages', () => {
    const stores = lines(
      14,
      (at) =>
        `32x4 %o${at} = fmul %a, ${at + 2}.0\n@store_output (%o${at}, 0) (base=${32 + at}, wrmask=xyzw)`,
    );
    const { listing } = compile(vertex(`${stores}\n32x4 %out = mov %b`));
    assert.deepEqual(listing.match(/urb_write.*/g), ['urb_write', 'urb_write EOT']);
  });

  it('spills whole registers', () => {
    const values = lines(8, (at) => `32x4 %v${at} = @load_ssbo (0, ${16 * at})`);
    const stores = lines(8, (at) => `@store_ssbo (%v${at}, 1, ${16 * at}) (wrmask=xyzw)`);
    for (const allocator of ['gcra', 'ssa']) {
      const { stats } = compile(`// nirls: stage=compute\n${values}\n${stores}`, {
        allocator,
        maxRegisters: 5,
      });
      assert.ok(stats.gpr <= 5 && stats.spills > 0 && stats.spillBytes % 16 === 0);
    }
  });

  it('reads zero from a channel of a register that was never written', () => {
    const text = `// nirls: stage=vertex
32 %r = @decl_reg (num_components=4, num_array_elems=0, bit_size=32)
32x4 %a = @load_input (0) (base=0)
@store_reg (%a, %r) (base=0, wrmask=xz)
32x4 %out = @load_reg (%r) (base=0)
@store_output (%out, 0) (base=0, wrmask=xyzw)`;
    compile(text);
  });

  it('refuses doubles by name', () => {
    const { result } = tryCompile(
      vertex('64x4 %d = f2f64 %a\n64x4 %e = fmul %d, %d\n32x4 %out = f2f32 %e'),
      { target: 'hsw' },
    );
    assert.equal(result.status, 'unsupported');
    assert.match(result.diagnostics.at(-1)!.message, /hsw.*64-bit floats/);
  });
});
