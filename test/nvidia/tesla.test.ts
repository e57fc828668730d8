import assert from 'node:assert/strict';
import { teslaLimits } from '../../server/src/targets/nvidia/tesla/hardware';
import { compileAndCompare, tryCompile } from '../support/compile';
import { lines } from '../support/lines';
import { compileFaithfully } from '../support/same-as-written';

const compile = (text: string, overrides = {}, input = {}) =>
  compileFaithfully(text, { target: 'gt200', ...overrides }, input);

const fragment = (body: string) => `32x4 %a = @load_input (0) (base=0)
${body}
@store_output (%out, 0) (base=0, wrmask=xyzw, io location=FRAG_RESULT_DATA0 slots=1)`;

const scalar = (body: string) => fragment(`${body}\n32x4 %out = mov %x.xxxx`);

describe('the half file of gt200', () => {
  const reasonsFor = (body: string) => [
    ...new Set(
      compile(scalar(body)).result.details.limits.map(
        ({ reason, lastRegister }) => `${reason} ${lastRegister}`,
      ),
    ),
  ];

  it('limits the values that meet a non-zero immediate', () => {
    assert.deepEqual(reasonsFor('32 %x = fmul %a.x, 3.0'), ['immediate R62']);
    assert.deepEqual(reasonsFor('32 %x = fmax %a.x, 0.0'), []);
  });

  it('limits the values that are read as halves', () => {
    assert.ok(reasonsFor('32 %x = imul %a.x, %a.y').includes('16-bit R62'));
  });

  /** Seventy values are live at once, and each is then read by `use`. */
  const crowded = (use: (value: string) => string) => `shader: MESA_SHADER_COMPUTE
workgroup-size: 32, 1, 1
shared-size: 512
${lines(70, (at) => `32 %v${at} = @load_shared (${4 * at}) (base=0)`)}
${lines(70, (at) => `32 %w${at} = ${use(`%v${at}`)}\n@store_shared (%w${at}, ${4 * at}) (base=0, wrmask=x)`)}
32 %first = @load_shared (0) (base=0)
@store_ssbo (%first, 0, 0) (wrmask=x)`;

  for (const allocator of ['gcra', 'ssa']) {
    it(`keeps limited values below R63 with ${allocator}`, () => {
      const free = compile(
        crowded((value) => `imin ${value}, %v0`),
        { allocator },
      );
      assert.ok(free.stats.gpr >= 70 && free.stats.spills === 0);
      const { listing } = compile(
        crowded((value) => `ixor ${value}, 0x55`),
        { allocator },
      );
      const named = listing
        .match(/^LOP.*0x55$/gm)!
        .flatMap((line) => line.match(/(?<=R)\d+/g)!.map(Number));
      assert.equal(named.length, 140);
      assert.ok(Math.max(...named) <= 62);
    });
  }
});

describe('selection for gt200', () => {
  it('builds every product from 16-bit multiplies', () => {
    const edges = [0, 1, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff, 0xdeadbeef];
    const operations = ['imul', 'umul_high', 'imul_high'];
    const products = lines(64 * 3, (at) => {
      const [a, b] = [at % 8, (at >> 3) % 8];
      return `32 %p${at} = ${operations[at >> 6]} %e${a}, %f${b}\n@store_ssbo (%p${at}, 1, ${4 * at}) (wrmask=x)`;
    });
    const loads = lines(
      8,
      (at) => `32 %e${at} = @load_ubo (0, ${4 * at})\n32 %f${at} = @load_ubo (1, ${4 * at})`,
    );
    const input = { ubo: { 0: edges, 1: edges }, ssbo: { 1: new Array(192).fill(0) } };
    const { listing } = compile(`// nirls: stage=compute\n${loads}\n${products}`, {}, input);
    assert.deepEqual(new Set(listing.match(/^IM(UL|AD)\S*/gm)), new Set(['IMUL.U16', 'IMAD.U16']));
  });

  it('lets a lookup overwrite its sources, and copies one that stays live', () => {
    const lookup = '32x4 %texel = (float32)tex %a.xy (coord), 0 (texture), 0 (sampler), 2D';
    const once = compile(fragment(`${lookup}\n32x4 %out = mov %texel`));
    assert.match(once.listing, /TEX R0, R0,/);
    assert.deepEqual(
      once.result.details.lookups[0].operands.map(({ role }) => role),
      ['s', 't', 'padding', 'padding'],
    );
    const again = compile(fragment(`${lookup}\n32x4 %out = fmul %texel, %a.xyxy`));
    assert.deepEqual([once.stats.demand, again.stats.demand], [4, 6]);
  });

  it('keeps the meaning of a lookup with offsets, and of one with five operands', () => {
    const offset =
      '32x2 %o = load_const (0x00000001, 0xfffffffe)\n32x4 %out = (float32)tex %a.xy (coord), %o (offset), 0 (texture), 0 (sampler), 2D';
    const shadow = scalar(
      '32 %x = (float32)txb %a.xyz (coord), %a.w (comparator), %a.x (bias), 0 (texture), 0 (sampler), Cube',
    );
    for (const text of [fragment(offset), shadow]) compileAndCompare(text, { target: 'gt200' });
  });

  it('chooses with guarded moves under a flag', () => {
    const { listing } = compile(scalar('1 %c = flt %a.x, %a.y\n32 %x = bcsel %c, %a.z, %a.w'));
    assert.match(listing, /^FSET\.LT C0, R\d+, R\d+\n@!?C0 MOV/m);
  });

  it('combines a flag from the hardware in a register', () => {
    const text = scalar(
      '1 %front = @load_front_face\n1 %c = flt %a.x, %a.y\n1 %both = iand %front, %c\n32 %x = bcsel %both, %a.z, %a.w',
    );
    assert.match(compile(text).listing, /LOP\.AND/);
  });

  it('reads attributes and near constants as operands, and writes outputs directly', () => {
    const product = (offset: number) =>
      compile(`// nirls: stage=vertex
32 %a = @load_input (0) (base=0)
32 %k = @load_ubo (0, ${offset})
32 %x = fmul %k, %a
@store_output (%x, 0) (base=0, wrmask=x)`);
    assert.match(product(508).listing, /^FMUL o\[\w+\], a\[\w+\], c\[0x0\]\[0x1fc\]$/m);
    assert.equal(product(512).stats.inst, product(508).stats.inst + 1);
  });

  it('moves an attribute to a register before a range reduction', () => {
    const { listing } = compile(`// nirls: stage=vertex
32 %a = @load_input (0) (base=0)
32 %x = fsin %a
@store_output (%x, 0) (base=0, wrmask=x)`);
    assert.match(listing, /^RRO\S* R\d+, R\d+$/m);
  });

  it('packs two simple instructions into eight bytes', () => {
    const bytesOf = (operation: string) =>
      compile(fragment(`32x4 %out = ${operation} %a, %a.yzwx`), { allocator: 'ssa' }).stats;
    const [short, long] = [bytesOf('fadd'), bytesOf('fmax')];
    assert.equal(short.inst, long.inst);
    assert.equal(long.bytes - short.bytes, 16);
  });

  it('leaves a gap for a colour that is not written', () => {
    const text = fragment('32x4 %out = mov %a').replace('DATA0', 'DATA2');
    assert.equal(compile(text).stats.gpr, 12);
  });

  const lacking = {
    'texture gathers': fragment(
      '32x4 %out = (float32)tg4 %a.xy (coord), 0 (gather_component), 0 (texture), 0 (sampler), 2D',
    ),
    'indexed sampler arrays': fragment(
      '32x4 %out = (float32)tex %a.xy (coord), %a.z (texture_offset), 0 (texture), 0 (sampler), 2D',
    ),
    'per-sample shading': scalar('32 %x = @load_sample_id'),
    '64-bit floats': scalar('64 %d = f2f64 %a.x\n64 %e = fmul %d, %d\n32 %x = f2f32 %e'),
    'tessellation shaders': `// nirls: stage=tess_eval\n32x3 %c = @load_tess_coord\n@store_output (%c, 0) (base=0, wrmask=xyz)`,
  };
  for (const [feature, text] of Object.entries(lacking)) {
    it(`names ${feature} as unsupported`, () => {
      const { result } = tryCompile(text, { target: 'gt200' });
      assert.equal(result.status, 'unsupported');
      assert.ok(result.diagnostics.at(-1)!.message.includes(feature));
    });
  }
});

describe('occupancy on gt200', () => {
  it('counts whole workgroups', () => {
    const { warps, budget } = teslaLimits({
      stage: 'compute',
      workgroupSize: [256, 1, 1],
      sharedBytes: 0,
    });
    assert.deepEqual([16, 17, 32].map(warps), [32, 24, 16]);
    assert.equal(budget, 64);
  });
});
