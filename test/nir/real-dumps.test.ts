/** Forms that Mesa prints for less common GLSL, and slips in the indices of an intrinsic. */
import assert from 'node:assert/strict';
import { assertSameOutcome } from '../passes/support';
import { compileAndCompare, tryCompile } from '../support/compile';
import { findings } from '../text/fixtures';

const oldShader = (declarations, body) => `shader: MESA_SHADER_FRAGMENT
  ${declarations}
  decl_function main (0 params)
  impl main {
    ${body}
  }`;

describe('a dump from an older release', () => {
  it('may have a lookup without operands, and push constants without a name', () => {
    const text = oldShader(
      'decl_var push_const INTERP_MODE_NONE Block ',
      'vec1 32 ssa_0 = (int32)texture_samples , 8 (texture), 8 (sampler)',
    );
    assert.deepEqual(findings(text), []);
  });

  it('keeps both sources of blending, which print the same location', () => {
    const text = oldShader(
      `decl_var shader_out INTERP_MODE_NONE vec4 colour (FRAG_RESULT_DATA0.xyzw, 0, 0)
      decl_var shader_out INTERP_MODE_NONE vec4 factor (FRAG_RESULT_DATA0.xyzw, 1, 0)`,
      `vec1 32 ssa_0 = deref_var &colour (shader_out vec4)
      intrinsic store_deref (ssa_0, 1.0)
      vec1 32 ssa_1 = deref_var &factor (shader_out vec4)
      intrinsic store_deref (ssa_1, 0.5)`,
    );
    assert.equal(Object.keys(assertSameOutcome(text).outputs).length, 2);
    assert.equal(compileAndCompare(text).stats.gpr, 8);
  });

  it('interpolates a variable at an offset and at a sample', () => {
    const text = oldShader(
      'decl_var shader_in INTERP_MODE_NONE vec2 uv (VARYING_SLOT_VAR0.xy, 0, 0)',
      `vec1 32 ssa_0 = deref_var &uv (shader_in vec2)
      vec2 32 ssa_1 = intrinsic interp_deref_at_sample (ssa_0, 3) ()
      vec2 32 ssa_2 = intrinsic interp_deref_at_offset (ssa_0, ssa_1) ()
      intrinsic store_output (ssa_2, 0) ()`,
    );
    assertSameOutcome(text);
    compileAndCompare(text);
  });
});

describe('a geometry shader on navi21', () => {
  const statusOf = (body) =>
    tryCompile(`// nirls: stage=geometry target=navi21\n${body}`).result.status;

  it('has figures once RADV has lowered it', () => {
    assert.equal(statusOf('@emit_vertex'), 'unsupported');
    assert.equal(statusOf('32 %x = @load_scalar_arg_amd (base=2)\n@store_shared (%x, 0)'), 'ok');
  });
});

describe('a slip in typed NIR', () => {
  const cases = {
    '32 %x = @load_input (0) (bsae=3)': /^warning.*'bsae'.*did you mean base\?/,
    '@store_output (1, 0) (io location=FRAG_RESULT_DATAO)': /^warning.*mean FRAG_RESULT_DATA0\?/,
    '32 %x = @shared_atomic (0, 1) (atomic_op=add)': /^error.*did you mean iadd\?/,
    'if true {\nyes:\n}\n32 %x = phi yes: 1, no: 2': /by a line 'block yes:'/,
    '32 %x = @load_input (0) (base=3, flavour=1, io location=VARYING_SLOT_OF_TOMORROW)': /^$/,
  };
  for (const [text, expected] of Object.entries(cases)) {
    it(text.replaceAll('\n', ' '), () => {
      const said = findings(text).map(({ severity, message }) => `${severity}: ${message}`);
      assert.match(said.join('\n'), expected);
    });
  }
});
