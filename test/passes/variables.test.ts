import assert from 'node:assert/strict';
import { assertSameOutcome, lowered } from './support';

const shaderOf = (stage, declarations, body) => `shader: MESA_SHADER_${stage}
  ${stage === 'COMPUTE' ? 'workgroup_size: 4, 1, 1' : ''}
  ${declarations}
  decl_function main (0 params)
  impl main {
    ${body}
  }`;

const instructionsOf = (shader) => shader.entry.blocks.flatMap((block) => block.instructions);
const named = (text, name) =>
  instructionsOf(lowered(text)).filter((each) => each.operation?.name === name);

describe('lowering of variables', () => {
  it('interpolates inputs as they are declared', () => {
    const text = shaderOf(
      'FRAGMENT',
      `decl_var centroid shader_in INTERP_MODE_SMOOTH vec2 uv (VARYING_SLOT_VAR1.zw, 0, 0)
       decl_var shader_in INTERP_MODE_FLAT vec2 cell (VARYING_SLOT_VAR2.xy, 1, 0)
       decl_var shader_out INTERP_MODE_NONE vec2[2] colours (FRAG_RESULT_DATA0.xy, 0, 0)`,
      ['uv', 'cell']
        .map(
          (name, index) => `32 %${name} = deref_var &${name} (shader_in vec2)
            32 %all${index} = deref_var &colours (shader_out vec2[2])
            32 %one${index} = deref_array &(*%all${index})[${index}] (shader_out vec2)
            @copy_deref (%one${index}, %${name})`,
        )
        .join('\n'),
    );
    assert.deepEqual(Object.keys(assertSameOutcome(text).outputs), [
      'FRAG_RESULT_DATA0',
      'FRAG_RESULT_DATA1',
    ]);
    const [smooth] = named(text, 'load_interpolated_input');
    assert.equal(smooth.sources[0].value.operation.name, 'load_barycentric_centroid');
    assert.equal(smooth.detail.component, 2);
    assert.equal(named(text, 'load_input')[0].detail.location, 'VARYING_SLOT_VAR2');
  });

  it('indexes a uniform matrix, a column and a compact output by values', () => {
    const text = shaderOf(
      'VERTEX',
      `decl_var uniform INTERP_MODE_NONE vec4 first (0, 0, 0)
       decl_var uniform INTERP_MODE_NONE mat4 planes (1, 1, 0)
       decl_var system INTERP_MODE_NONE int id (SYSTEM_VALUE_VERTEX_ID, 0, 0)
       decl_var shader_out INTERP_MODE_NONE float[6] clip (VARYING_SLOT_CLIP_DIST0.x, 0, 0) compact`,
      `32 %system = deref_var &id (system int)
       32 %id = @load_deref (%system)
       32 %index = iand %id, 3
       32 %planes = deref_var &planes (uniform mat4)
       32 %column = deref_array &(*%planes)[%index] (uniform vec4)
       32 %cell = deref_array &(*%column)[%index] (uniform float)
       32 %value = @load_deref (%cell)
       32 %later = iadd %index, 2
       32 %clip = deref_var &clip (shader_out float[6])
       32 %distance = deref_array &(*%clip)[%later] (shader_out float)
       @store_deref (%distance, %value) (wrmask=x)`,
    );
    const input = { uniforms: [...Array(20).keys()], system: { vertex_id: [3] } };
    assert.deepEqual(
      assertSameOutcome(text, {}, input).outputs.VARYING_SLOT_CLIP_DIST1[0],
      [0, 19, 0, 0],
    );
  });

  it('copies structs between buffers, shared memory and an initialised table', () => {
    const text = shaderOf(
      'COMPUTE',
      `decl_var shared INTERP_MODE_NONE Light[4] lights
       decl_var ssbo INTERP_MODE_NONE Light[] result (0, 0, 2)
       decl_var INTERP_MODE_NONE uint[4] table = { { 0x00000007 }, { 0x00000008 }, { 0x00000009 }, { 0x0000000a } }`,
      `32 %id = @load_local_invocation_index
       32 %lights = deref_var &lights (shared Light[4])
       32 %light = deref_array &(*%lights)[%id] (shared Light)
       32 %power = deref_struct &%light->power (shared uint)
       32 %range = deref_struct &%light->range (shared uint)
       32 %table = deref_var &table (shader_temp uint[4])
       32 %entry = deref_array &(*%table)[%id] (shader_temp uint)
       @copy_deref (%power, %entry)
       @store_deref (%range, %id) (wrmask=x)
       32 %result = deref_var &result (ssbo Light[])
       32 %mine = deref_array &(*%result)[%id] (ssbo Light)
       @copy_deref (%mine, %light)`,
    );
    assert.deepEqual(assertSameOutcome(text).ssbo[2], [7, 0, 8, 1, 9, 2, 10, 3]);
    assert.equal(lowered(text).info.sharedBytes, 32);
  });

  it('keeps samplers apart before the driver has numbered them', () => {
    const text = shaderOf(
      'FRAGMENT',
      `decl_var uniform INTERP_MODE_NONE sampler2D[2] maps (0, 0, 0)
       decl_var uniform INTERP_MODE_NONE sampler2D mask (1, 0, 0)`,
      `32x2 %uv = @load_input (0) (base=0, component=0)
       32 %maps = deref_var &maps (uniform sampler2D[2])
       32 %map = deref_array &(*%maps)[1] (uniform sampler2D)
       32 %mask = deref_var &mask (uniform sampler2D)
       32x4 %first = (float32)tex %map (texture_deref), %map (sampler_deref), %uv (coord)
       32x4 %second = (float32)tex %mask (texture_deref), %mask (sampler_deref), %uv (coord)
       32x4 %both = ixor %first, %second
       @store_output (%both, 0) (base=0, wrmask=xyzw, component=0)`,
    );
    assertSameOutcome(text);
    assert.deepEqual(
      named(text, 'tex').map(({ detail }) => [detail.texture, detail.sampler]),
      [
        [1, 1],
        [2, 2],
      ],
    );
  });

  it('moves a register array to scratch memory', () => {
    const text = shaderOf(
      'COMPUTE',
      '',
      `decl_reg vec2 32 r0[4]
       vec1 32 ssa_0 = intrinsic load_local_invocation_index () ()
       vec1 32 ssa_1 = load_const (0x00000003)
       r0[2].xy = mov ssa_1.xx
       r0[0 + ssa_0].y = mov ssa_0
       vec2 32 ssa_2 = mov r0[2]
       vec1 32 ssa_3 = ishl ssa_0, ssa_1
       intrinsic store_ssbo (ssa_2, ssa_1, ssa_3) (wrmask=xy)`,
    );
    assert.deepEqual(assertSameOutcome(text).ssbo[3], [3, 3, 3, 3, 3, 2, 3, 3]);
    assert.equal(lowered(text).info.scratchBytes, 32);
  });
});
