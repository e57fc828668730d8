import assert from 'node:assert/strict';
import { imageShapeOf } from '../../server/src/nir/operands';
import { compileAndCompare } from '../support/compile';

const loadFrom = (dimension) => `// nirls: stage=compute
  32x3 %id = @load_local_invocation_id
  32x4 %at = vec4 %id.x, 1, 0, 0
  32x4 %texel = @image_load (0, %at, 3, 0) (image_dim=${dimension}, image_array=false, format=r32_uint)
  32 %offset = ishl %id.x, 2
  @store_ssbo (%texel.x, 0, %offset) (wrmask=x)`;

describe("an image's shape", () => {
  it('is 2D for a subpass input, with or without samples', () => {
    const dimensionOf = (printed) => imageShapeOf({ detail: { image_dim: printed } }).dimension;
    assert.deepEqual(['Subpass', 'Subpass-MSAA', 'Cube'].map(dimensionOf), [
      '2D',
      '2D-MSAA',
      'Cube',
    ]);
  });

  it('is read alike by the interpreter and every selector', () => {
    for (const target of ['gm107', 'navi21', 'hsw']) {
      compileAndCompare(loadFrom('Subpass-MSAA'), { target });
    }
  });
});
