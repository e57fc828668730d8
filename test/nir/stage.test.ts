import assert from 'node:assert/strict';
import { compileText, tryCompile } from '../support/compile';
import { lines } from '../support/lines';
import { compileFaithfully } from '../support/same-as-written';

const inStage = (stage, body) =>
  `shader: MESA_SHADER_${stage}\n32x4 %v = @load_ubo (0, 0)\n${body}`;
const register = '32 %r = @decl_reg (num_components=1)\n';

describe('nonsense gets no figures', () => {
  const refused = [
    ['FRAGMENT', `${register}32 %x = fneg %r`, /%r is a register's handle/],
    ['FRAGMENT', `${register}@store_reg (%r, %r)`, /%r is a register's handle/],
    ['FRAGMENT', `${register}if %r {\n}`, /%r is a register's handle/],
    [
      'VERTEX',
      '32x2 %w = @load_barycentric_centroid',
      /is for fragment shaders, but this is a vertex/,
    ],
    ['COMPUTE', '@demote', /demote is for fragment shaders/],
    ['GEOMETRY', '32x4 %p = @load_frag_coord', /is for fragment shaders/],
    ['VERTEX', '32 %d = fddx %v.x', /fddx is for fragment or compute shaders/],
    ['VERTEX', '@emit_vertex', /is for geometry shaders/],
    [
      'VERTEX',
      '@store_output (%v, 0) (io location=FRAG_RESULT_DATA0)',
      /no output at FRAG_RESULT_DATA0/,
    ],
    [
      'FRAGMENT',
      '@store_output (%v, 0) (io location=VARYING_SLOT_POS)',
      /no output at VARYING_SLOT_POS/,
    ],
    [
      'FRAGMENT',
      '32 %a = @load_input (0) (io location=VERT_ATTRIB_POS)',
      /no input at VERT_ATTRIB_POS/,
    ],
    ['VERTEX', '@store_output (%v, 0) (io location=VARYING_SLOT_PATCH0)', /no output at/],
    ['FRAGMENT', '@store_output (%v, 0) (io location=13)', /no output at location 13/],
    ['FRAGMENT', '@store_output (%v, 0) (base=100000)', /no output at slot 100000/],
    [
      'VERTEX',
      'decl_var shader_in INTERP_MODE_NONE none vec4 a (VARYING_SLOT_VAR0.xyzw, 0, 0)',
      /no input at/,
    ],
    ['VERTEX', '@store_output (%v, -1)', /the offset -1 lies outside/],
    [
      'VERTEX',
      '@store_output (%v, 2) (io location=VARYING_SLOT_VAR0 slots=2)',
      /offset 2 lies outside slots=2/,
    ],
    ['VERTEX', '32 %a = @load_input (128)', /the offset 128 lies outside/],
    ['VERTEX', '@store_output (%v, 0) (component=1)', /a slot has four components/],
    ['VERTEX', '32 %a = @load_input (0) (component=4)', /a slot has four components/],
    ['VERTEX', '64x4 %a = @load_input (0) (component=2)', /a slot has four components/],
    ['VERTEX', '32 %a = @load_input (0) (component=-1)', /component is from 0 to/],
    ['GEOMETRY', '@emit_vertex (stream_id=4)', /stream_id is from 0 to 3/],
  ];
  for (const [stage, body, message] of refused) {
    it(`${stage}: ${body.split('\n').at(-1)}`, () => {
      const { result } = tryCompile(inStage(stage, body));
      assert.equal(result.status, 'invalid');
      assert.deepEqual(
        result.diagnostics.map(({ code }) => code),
        ['invalid-ir'],
      );
      assert.match(result.diagnostics[0].message, message);
    });
  }

  it('but the nearest valid shaders do', () => {
    const accepted = [
      ['COMPUTE', '32 %d = @ddx (%v.x)'],
      ['VERTEX', '@store_output (%v, 1) (io location=VARYING_SLOT_VAR0 slots=2)'],
      ['VERTEX', '@store_output (%v, 3)'],
      ['VERTEX', '@store_output (%v, 0) (component=1, wrmask=xyz)'],
      ['VERTEX', '64x4 %a = @load_input (0)'],
      ['FRAGMENT', '@store_output (%v, 0) (io location=12)'],
    ];
    for (const [stage, body] of accepted) compileText(inStage(stage, body));
  });

  it('drops a store past the end of an array of outputs', () => {
    const { stats } = compileText(
      `decl_var shader_out INTERP_MODE_NONE none vec4[2] colours (FRAG_RESULT_DATA0.xyzw, 0, 0)
       32x4 %v = @load_ubo (0, 0)
       32 %all = deref_var &colours (shader_out vec4[2])
       32 %one = deref_array &(*%all)[900] (shader_out vec4)
       @store_deref (%one, %v)`,
      { target: 'gt200' },
    );
    assert.equal(stats.demand, 0);
  });
});

describe('a shader without a header', () => {
  const toVarying = '@store_output (1, 0) (io location=VARYING_SLOT_VAR0)';
  const stages = [
    ['fragment', '@store_output (1, 0)'],
    ['fragment', '32 %a = @load_input (0) (io location=VARYING_SLOT_VAR0)'],
    ['vertex', '32 %a = @load_input (0) (io location=VERT_ATTRIB_POS)'],
    [
      'vertex',
      `decl_var shader_in INTERP_MODE_NONE none vec4 a (VERT_ATTRIB_POS.xyzw, 0, 0)\n@store_output (1, 0)`,
    ],
    ['vertex', toVarying],
    ['geometry', `${toVarying}\n@emit_vertex`],
    ['tess_eval', `32x3 %at = @load_tess_coord\n${toVarying}`],
    ['tess_ctrl', '@store_per_vertex_output (1, 0, 0)'],
    ['geometry', `// nirls: stage=geometry\n${toVarying}`],
  ];
  it('has the stage that its inputs and outputs say', () => {
    for (const [stage, text] of stages) assert.equal(compileText(text).result.stage, stage, text);
  });

  it('gets an error where they contradict each other', () => {
    const { result } = tryCompile(`32 %a = @load_input (0) (io location=VERT_ATTRIB_POS)
      @store_output (%a, 0) (io location=FRAG_RESULT_DATA0)`);
    assert.deepEqual(
      result.diagnostics.map(({ span, code }) => [span.line, code]),
      [[1, 'invalid-ir']],
    );
  });
});

describe('jumps and calls', () => {
  it('takes abort as halt', () => {
    const ending = (jump) =>
      compileFaithfully(
        inStage(
          'COMPUTE',
          `@store_ssbo (1, 0, 0)\n1 %c = ine %v.x, 0\nif %c {\n${jump}\n}\n@store_ssbo (2, 0, 0)`,
        ),
        {},
      );
    assert.deepEqual(ending('abort').result.diagnostics, []);
    assert.equal(ending('abort').listing, ending('halt').listing);
  });

  it('inlines a long chain of small functions once each', () => {
    const count = 2000;
    const link = (index) =>
      `impl f${index} {\n@store_ssbo (${index}, 0, ${4 * index})\n${index > 0 ? `call f${index - 1}` : ''}\n}`;
    const { compilation } = compileText(
      `shader: MESA_SHADER_COMPUTE\n${lines(count, link)}\nimpl main {\ncall f${count - 1}\n}`,
    );
    const stores = compilation.shader.entry.blocks[0].instructions.filter(
      ({ components }) => components === 0,
    );
    assert.equal(stores.length, count);
  });
});
