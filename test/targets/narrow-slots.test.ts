import assert from 'node:assert/strict';
import { nirRunner } from '../../server/src/run/runners';
import { targets } from '../../server/src/targets';
import { tryCompile } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { compileFaithfully } from '../support/same-as-written';

const slot = 'io location=VARYING_SLOT_VAR0 slots=1';
const given = { inputs: { VERT_ATTRIB_GENERIC0: [0x12340005, 0, 0, 0] } };
const vertex = (body) => `shader: MESA_SHADER_VERTEX
  16 %low = @load_input (0) (io location=VERT_ATTRIB_GENERIC0 slots=1)
  16 %high = @load_input (0) (io location=VERT_ATTRIB_GENERIC0 slots=1 high_16bits)
  16 %negated = ineg %low
  ${body}`;

const cases = {
  'leaves the upper bits of a 16-bit output clear': [
    `@store_output (%negated, 0) (${slot})`,
    0xfffb,
  ],
  'leaves those of an 8-bit output clear': [
    `8 %byte = u2u8 %negated\n@store_output (%byte, 0) (${slot})`,
    0xfb,
  ],
  'reads the high half of an input': [`@store_output (%high, 0) (${slot})`, 0x1234],
  'keeps each half of an output when the other is stored': [
    `@store_output (%negated, 0) (${slot} high_16bits)
     1 %always = ine %low, 0
     if %always {
       @store_output (%high, 0) (${slot})
     }`,
    0xfffb1234,
  ],
};

describe('narrow inputs and outputs', () => {
  for (const [name, [body, word]] of Object.entries(cases)) {
    it(`${name}, on every target`, () => {
      const text = vertex(body);
      assert.equal(nirRunner(shaderFrom(text))(given, 1).outputs.VARYING_SLOT_VAR0[0][0], word);
      for (const { name: target } of targets) compileFaithfully(text, { target }, given);
    });
  }

  it('says so where a high half is not modelled', () => {
    const indexed = `32 %id = @load_vertex_id
      @store_output (%low, %id) (io location=VARYING_SLOT_VAR0 slots=2 high_16bits)`;
    assert.equal(tryCompile(vertex(indexed)).result.status, 'unsupported');
    const shared = `shader: MESA_SHADER_TESS_CTRL
      @store_per_vertex_output (1, 0, 0) (src_type=uint16, ${slot} high_16bits)`;
    assert.equal(tryCompile(shared).result.status, 'unsupported');
    const interpolated = `32x2 %weights = @load_barycentric_pixel
      16 %half = @load_interpolated_input (%weights, 0) (${slot} high_16bits)
      @store_output (%half, 0)`;
    assert.equal(tryCompile(interpolated).result.status, 'approximate');
  });

  it('packs fractions from 16-bit floats', () => {
    const text = vertex(`16x2 %pair = vec2 0.5, 1.0
      32 %packed = pack_unorm_2x16 %pair
      @store_output (%packed, 0) (${slot})`);
    assert.equal(nirRunner(shaderFrom(text))({}, 1).outputs.VARYING_SLOT_VAR0[0][0], 0xffff8000);
    compileFaithfully(text, { disable: ['const-fold'] });
  });
});
