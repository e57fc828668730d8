import assert from 'node:assert/strict';
import { verifyTextureBarriers } from '../../server/src/targets/nvidia/finish/texture-barriers';
import { scalarVariants } from '../../server/src/targets/nvidia/textures/forms';
import { example } from '../support/compile';
import { compileAndRun, fragment, outcomesOf } from './support';

/** `shape` is what the comment pins, and `lanes` the components that are read. */
function lookup(
  operation,
  shape,
  extras = '',
  lanes = 'xyzw',
  binding = '1 (texture), 1 (sampler)',
) {
  const axes = /1D|Buf/.test(shape) ? 1 : /3D|Cube/.test(shape) ? 3 : 2;
  const count = axes + Number(shape.endsWith('array'));
  const from = operation.startsWith('txf') ? '%count' : '%in';
  const vector = (name, source, size) =>
    `32${size > 1 ? `x${size}` : ''} %${name} = mov ${source}.${'xyzw'.slice(0, size)}`;
  const read = [0, 1, 2, 3].map((lane) => `%texel.${lanes[lane % lanes.length]}`);
  return fragment(`
    ${vector('coord', from, count)}
    ${vector('dx', '%more', axes)}
    ${vector('dy', '%in', axes)}
    ${vector('moved', '%count', axes)}
    32x2 %offset = load_const (0x00000001, 0xfffffffe)
    32 %a = mov %more.x
    32 %b = mov %more.y
    32 %n = iand %count.w, 3
    32x4 %texel = (float32)${operation} %coord (coord), ${extras && `${extras}, `}${binding} // nirls: dim=${shape}
    32x4 %out = vec4 ${read.join(', ')}`);
}

const [lod, zero, level, compare, offset] = [
  '%a (lod)',
  '0 (lod)',
  '%n (lod)',
  '%b (comparator)',
  '%offset (offset)',
];
const gradients = '%dx (ddx), %dy (ddy)';
const fourOffsets = '1 (texture), 1 (sampler), { (0, 1), (2, -3), (-4, 5), (6, 7) } (offsets)';

const variants = {
  'TEXS.1D.LZ': [lookup('txl', '1D', zero), 's'],
  'TEXS.2D': [lookup('tex', '2D'), 's | t'],
  'TEXS.2D.LZ': [lookup('txl', 'Rect', zero), 's | t'],
  'TEXS.2D.LL': [lookup('txl', '2D', lod), 's t | lod'],
  'TEXS.2D.DC': [lookup('tex', '2D', compare), 's t | compare'],
  'TEXS.2D.LL.DC': [lookup('txl', '2D', `${compare}, ${lod}`), 's t | lod compare'],
  'TEXS.2D.LZ.DC': [lookup('txl', '2D', `${compare}, ${zero}`), 's t | compare'],
  'TEXS.A2D': [lookup('tex', '2D array'), 'layer s | t'],
  'TEXS.A2D.LZ': [lookup('txl', '2D array', zero), 'layer s | t'],
  'TEXS.A2D.LZ.DC': [lookup('txl', '2D array', `${compare}, ${zero}`), 'layer s | t compare'],
  'TEXS.3D': [lookup('tex', '3D'), 's t | r'],
  'TEXS.3D.LZ': [lookup('txl', '3D', zero), 's t | r'],
  'TEXS.CUBE': [lookup('tex', 'Cube'), 's t | r'],
  'TEXS.CUBE.LL': [lookup('txl', 'Cube', lod), 's t | r lod'],
  'TLDS.1D.LZ': [lookup('txf', '1D'), 's'],
  'TLDS.1D.LL': [lookup('txf', '1D', level), 's | lod'],
  'TLDS.2D.LZ': [lookup('txf', '2D', zero), 's | t'],
  'TLDS.2D.LZ.AOFFI': [lookup('txf', '2D', `${zero}, ${offset}`), 's t | offsets'],
  'TLDS.2D.LL': [lookup('txf', '2D', level), 's t | lod'],
  'TLDS.2D.LZ.MS': [lookup('txf_ms', '2D-MSAA', '%n (ms_index)'), 's t | sample'],
  'TLDS.3D.LZ': [lookup('txf', '3D', zero), 's t | r'],
  'TLDS.A2D.LZ': [lookup('txf', '2D array', zero), 'layer | s t'],
  'TLDS.2D.LL.AOFFI': [lookup('txf', '2D', `${level}, ${offset}`), 's t | lod offsets'],
  'TLD4S.2D': [lookup('tg4', '2D', '2 (gather_component)'), 's | t'],
  'TLD4S.2D.AOFFI': [lookup('tg4', '2D', '%moved (offset)'), 's t | offsets'],
  'TLD4S.2D.DC': [lookup('tg4', '2D', compare, 'xy'), 's t | compare'],
  'TLD4S.2D.AOFFI.DC': [lookup('tg4', '2D', `${compare}, ${offset}`), 's t | offsets compare'],
};

const dynamic = '%n (texture_offset), %n (sampler_offset)';
const refusals = [
  [lookup('tex', '2D', dynamic), 'TEX.2D', { kind: 'indirect-handle', cause: 'dynamic-index' }],
  [
    lookup('tex', '2D', '', 'xz', '1 (texture), 0 (sampler)'),
    'TEX.2D',
    { kind: 'indirect-handle', cause: 'separate-sampler' },
  ],
  [lookup('tex', '2D', '', 'xz'), 'TEX.2D', { kind: 'mask', mask: 5 }],
  [lookup('txb', '2D', '%a (bias)', 'yz'), 'TEX.2D.LB', { kind: 'mask', mask: 6 }],
  [lookup('txb', '2D', '%a (bias)'), 'TEX.2D.LB', { kind: 'operation', operation: 'txb' }],
  [
    lookup('txd', '2D array', `${gradients}, ${offset}`),
    'TXD.A2D.AOFFI',
    { kind: 'operation', operation: 'txd' },
  ],
  [lookup('txd', 'Cube', gradients), 'TEX.CUBE.LL', { kind: 'operation', operation: 'txd' }],
  [
    lookup('txd', '2D', `${gradients}, ${compare}`),
    'TEX.2D.LL.DC',
    { kind: 'operation', operation: 'txd' },
  ],
  [lookup('tex', '2D', offset), 'TEX.2D.AOFFI', { kind: 'offset' }],
  [lookup('tg4', '2D', '', 'xyzw', fourOffsets), 'TLD4.2D.PTP', { kind: 'offset' }],
  [lookup('tg4', '2D', '', 'xyz'), 'TLD4.2D', { kind: 'gather-mask', mask: 7 }],
  [
    lookup('txl', '2D array', lod),
    'TEX.A2D.LL',
    { kind: 'no-variant', wanted: 'TEXS.A2D.LL', nearest: 'TEXS.A2D' },
  ],
  [
    lookup('txl', 'Cube', zero),
    'TEX.CUBE.LZ',
    { kind: 'no-variant', wanted: 'TEXS.CUBE.LZ', nearest: 'TEXS.CUBE' },
  ],
  [
    lookup('txf', 'Buf'),
    'TLD.BUF.LZ',
    { kind: 'no-variant', wanted: 'TLDS.BUF.LZ', nearest: 'TLDS.1D.LZ' },
  ],
];

function choiceOf(text, settings = {}) {
  const { textures, table } = compileAndRun(text, settings).compilation.program;
  const [choice] = textures;
  return {
    ...choice,
    instruction: table.unpack(choice.instruction),
    groups: choice.roles.map((roles) => roles.join(' ')).join(' | '),
  };
}

describe('NVIDIA lookups', () => {
  it('has a case for every scalar variant', () => {
    assert.deepEqual(
      Object.keys(variants),
      scalarVariants.map(({ name }) => name),
    );
  });

  for (const [name, [text, expected]] of Object.entries(variants)) {
    it(`selects ${name}`, () => {
      const { form, scalar, groups } = choiceOf(text);
      assert.deepEqual({ form, scalar, groups }, { form: name, scalar: true, groups: expected });
    });
  }

  for (const [text, expectedForm, expected] of refusals) {
    it(`takes ${expectedForm} because of ${expected.kind}`, () => {
      const { form, refusal } = choiceOf(text);
      assert.deepEqual({ form, refusal }, { form: expectedForm, refusal: expected });
    });
  }

  for (const target of ['gf100', 'gk104', 'gv100']) {
    it(`computes each of them in a long form on ${target}`, () => {
      for (const [text] of [...Object.values(variants), ...refusals]) {
        assert.deepEqual(choiceOf(text, { target }).refusal, { kind: 'no-scalar-forms' });
      }
    });
  }

  it('takes the long form when the text allows textures that differ in form', () => {
    const { form, refusal } = choiceOf(lookup('txl', '3D', zero).replace('// nirls: dim=3D', ''));
    assert.equal(refusal.kind, 'ambiguous');
    assert.match(form, /^TEX\./);
    assert.ok(refusal.readings.some((reading) => reading.form === 'TEXS.A2D.LZ'));
  });

  it("groups and pads operands in each generation's way", () => {
    const text = lookup('txl', '2D array', `${lod}, ${compare}, ${dynamic}`);
    const groupsOn = (target, disable = []) => choiceOf(text, { target, disable }).groups;
    assert.equal(groupsOn('gf100'), 'layer+indices s t | lod compare');
    assert.equal(groupsOn('gk104'), 'handle layer s t | lod compare padding');
    assert.equal(groupsOn('gk104', ['tex-pad']), 'handle layer s t | lod compare');
    assert.equal(groupsOn('gm107'), 'layer s t | handle lod compare');
    assert.equal(choiceOf(lookup('txb', '2D', '%a (bias)')).groups, 's t | bias padding padding');
  });

  it("returns Volta's results in two pairs", () => {
    const sizesOn = (target) =>
      choiceOf(lookup('txb', '2D', '%a (bias)', 'xyw'), { target }).instruction.results.map(
        ({ size }) => size,
      );
    assert.deepEqual([sizesOn('gv100'), sizesOn('gm107')], [[2, 1], [3]]);
  });

  it('packs constant offsets a nibble to an axis, and a byte in a gather', () => {
    assert.match(compileAndRun(lookup('tex', '2D', offset)).listing, /MOV32I R\d+, 0xe1$/m);
    assert.match(compileAndRun(lookup('tg4', '2D', offset)).listing, /MOV32I R\d+, 0xfe01$/m);
  });

  it('answers queries', () => {
    const text = fragment(`
      32 %n = iand %count.w, 3
      32x2 %uv = mov %in.xy
      32x2 %size = (int32)txs %n (lod), %n (texture_offset), 1 (texture), 0 (sampler), 2D
      32 %levels = (int32)query_levels 2 (texture), 0 (sampler), 2D
      32 %samples = (int32)texture_samples 3 (texture), 0 (sampler), 2D-MSAA
      32x2 %level = (float32)lod %uv (coord), 0 (texture), 0 (sampler), 2D
      32x4 %out = vec4 %size.y, %levels, %samples, %level.x`);
    for (const target of ['gf100', 'gk104', 'gm107']) {
      assert.deepEqual(compileAndRun(text, { target }).result.textures, []);
    }
  });

  it('shows a swapped operand in a run', () => {
    const { compilation } = compileAndRun(lookup('tex', '2D'));
    const [{ instruction }] = compilation.program.textures;
    compilation.code.instructions.find(({ id }) => id === instruction).sources.reverse();
    assert.notDeepEqual(...outcomesOf(compilation));
  });

  it('waits for lookups on Kepler, and notices a missing wait', () => {
    const { code } = compileAndRun(example('texture-forms'), { target: 'gk104' }).compilation;
    const instructions = code.instructions.filter(({ operation }) => operation.name !== 'TEXBAR');
    assert.deepEqual(verifyTextureBarriers(code), []);
    assert.match(verifyTextureBarriers({ ...code, instructions })[0].message, /does not wait/);
  });

  it('saves copies in the example', () => {
    const [on, off] = [[], ['scalar-tex']].map((disable) =>
      compileAndRun(example('texture-forms'), { disable }),
    );
    assert.deepEqual(
      on.result.textures.map(({ form }) => form),
      ['TEXS.2D', 'TEXS.2D', 'TEXS.2D.LL', 'TEX.2D'],
    );
    assert.ok(off.result.textures.every(({ refusal }) => refusal.kind === 'switched-off'));
    assert.ok(on.stats.inst < off.stats.inst && on.stats.gpr < off.stats.gpr);
  });
});
