import assert from 'node:assert/strict';
import { floatToWord, wordToFloat } from '../../server/src/ops/bits';
import { interpretShader } from '../../server/src/run/nir/interpret';
import { createEnvironment } from '../../server/src/run/nir/seeded-environment';
import { nirRunner } from '../../server/src/run/runners';
import { shaderFrom } from '../support/nir';
import { lowered } from './support';

const operands = [1.1, -7.3, 2.9, 0.7];
const input = { ubo: { 0: operands.map(floatToWord) } };
const [x, y, z, w] = operands;

function assertClose(words, expected) {
  assert.equal(words.length, expected.length);
  words.map(wordToFloat).forEach((actual, lane) => {
    const error = Math.abs(actual - expected[lane]);
    assert.ok(
      error <= 1e-6 * Math.max(1, Math.abs(expected[lane])),
      `${actual} is not ${expected[lane]}`,
    );
  });
}

/** The operands that the lookup has after the passes. */
function requestOf(line, options) {
  const shader = lowered(
    `32x4 %in = @load_ubo (0, 0)\n${line}\n@store_ssbo (%texel, 0, 0)`,
    options,
  );
  const environment = createEnvironment(shader.info, input, 1);
  let request;
  environment.lookup = (made) => ((request = made), 0);
  interpretShader(shader, environment, { waveSize: 32, maxSteps: 1000 });
  return request;
}

describe('rewrites that change rounding', () => {
  const sums = [
    ['fadd %product, %in.z', x * y + z],
    ['fadd %in.z, %negated', z - x * y],
    ['fsub %product, %in.z', x * y - z],
    ['fsub %in.z, %product', z - x * y],
    ['fsub %in.z, %negated', z + x * y],
    ['fsub %negated, %in.z', -x * y - z],
  ];
  for (const [sum, expected] of sums) {
    it(`fuses ${sum}`, () => {
      const text = `32x4 %in = @load_ubo (0, 0)
        32 %product = fmul %in.x, %in.y
        32 %negated = fneg %product
        32 %sum = ${sum}
        @store_ssbo (%sum, 0, 0) (wrmask=x)`;
      const shader = lowered(text, { fusesMultiplyAdd: true });
      const [, product] = shader.sourceValues;
      assert.deepEqual([product.block, product.replacement], [null, null]);
      assertClose(nirRunner(shaderFrom(text), shader)(input, 1).ssbo[0], [expected]);
    });
  }

  it('divides coordinates and the comparator by the projector', () => {
    const { coordinates, comparator } = requestOf(
      '32 %texel = (float32)tex %in.xy (coord), %in.w (projector), %in.z (comparator), 0 (texture), 0 (sampler), 2D',
    );
    assertClose([...coordinates, comparator], [x / w, y / w, z / w]);
  });

  it('scales cube coordinates by the largest, and leaves the layer', () => {
    const line = '32x4 %texel = (float32)tex %in (coord), 0 (texture), 0 (sampler), Cube';
    const { coordinates, layer } = requestOf(line, { normalizedCubes: true });
    assertClose(coordinates, [x / -y, -1, z / -y]);
    assert.equal(layer, 1);
    assertClose(requestOf(line).coordinates, [x, y, z]);
  });
});
