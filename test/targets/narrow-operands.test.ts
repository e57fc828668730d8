import assert from 'node:assert/strict';
import { floatToHalf, halfToFloat, wordToFloat } from '../../server/src/ops/bits';
import { nirRunner } from '../../server/src/run/runners';
import { tryCompile } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { compileFaithfully } from '../support/same-as-written';

const fragment = (body) => `32x2 %weights = @load_barycentric_pixel
  32x2 %uv = @load_interpolated_input (%weights, 0) (base=0)
  32x4 %texel = vec4 3, 1, 0, 0
  ${body}
  @store_output (%out, 0) (base=0, io location=FRAG_RESULT_DATA0 slots=1)`;

const firstOutput = (text) => nirRunner(shaderFrom(text))({}, 1).outputs.FRAG_RESULT_DATA0[0][0];

describe('16-bit operands of the units that work on 32', () => {
  const results = {
    'an interpolated input': 'WIDTH %read = @load_interpolated_input (%weights, 0) (base=1)',
    'a lookup': 'WIDTH %read = (floatWIDTH)tex %uv (coord), 0 (texture), 0 (sampler), 2D',
    'an image load':
      'WIDTH %read = @image_load (0, %texel, 0, 0) (image_dim=2D, dest_type=floatWIDTH)',
  };
  for (const [name, line] of Object.entries(results)) {
    it(`round ${name} to a half`, () => {
      const [narrow, wide] = [16, 32].map((width) =>
        fragment(`${line.replaceAll('WIDTH', width)}\n32 %out = f2f32 %read`),
      );
      assert.equal(
        wordToFloat(firstOutput(narrow)),
        halfToFloat(floatToHalf(wordToFloat(firstOutput(wide)))),
      );
      for (const target of ['gm107', 'navi21', 'hsw']) compileFaithfully(narrow, { target });
    });
  }

  it('mean the same as their 32-bit values', () => {
    const using = (width) =>
      fragment(`${width}x2 %at = vec2 0.5, 0.25
      ${width} %level = mov 2.0
      ${width}x4 %colour = vec4 0.5, 1.0, -2.0, 0.0
      @image_store (0, %texel, 0, %colour, 0) (image_dim=2D, src_type=float${width})
      32 %out = (float32)txl %at (coord), %level (lod), 0 (texture), 0 (sampler), 2D`);
    assert.deepEqual(...[16, 32].map((width) => nirRunner(shaderFrom(using(width)))({}, 1)));
    for (const target of ['gm107', 'navi21', 'hsw']) compileFaithfully(using(16), { target });
  });

  it('leave 64-bit texels unsupported', () => {
    const text = fragment(
      '64 %read = @image_load (0, %texel, 0, 0) (image_dim=2D)\n32 %out = u2u32 %read',
    );
    assert.match(tryCompile(text).result.diagnostics[0].message, /64-bit texels/);
  });
});
