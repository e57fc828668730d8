import assert from 'node:assert/strict';
import { floatToWord, wordToFloat } from '../../server/src/ops/bits';
import { interpretCode } from '../../server/src/run/machine';
import { createEnvironment } from '../../server/src/run/nir/seeded-environment';
import { compileText } from '../support/compile';
import { fragment } from './support';

const sizes = [64, 32, 16];

/** The lookup that the machine code makes for a `txd` with these coordinates and gradients. */
function lookupFor(dimension, coordinates, ddx, ddy) {
  const { shader, code } = compileText(
    fragment(`
      32x3 %at = mov %in.xyz
      32x3 %dx = mov %more.xyz
      32x3 %dy = mov %count.xyz
      32x4 %out = (float32)txd %at (coord), %dx (ddx), %dy (ddy), 0 (texture), 0 (sampler), ${dimension}`),
  ).compilation;
  const inputs = Object.fromEntries(
    [coordinates, ddx, ddy].map((vector, slot) => [
      `VARYING_SLOT_VAR${slot}`,
      vector.map(floatToWord),
    ]),
  );
  const environment = createEnvironment(shader.info, { inputs }, 1);
  let sampled;
  environment.lookup = (request, component) => {
    if (request.kind === 'size') return sizes[component];
    sampled = request;
    return 0;
  };
  interpretCode(code, environment, 1000);
  return { level: wordToFloat(sampled.lod), coordinates: sampled.coordinates.map(wordToFloat) };
}

function assertClose(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 1e-3, `${actual} is not ${expected}`);
}

describe('a txd that TXD cannot do', () => {
  it('takes the level of the longer gradient, in texels', () => {
    const { level } = lookupFor('3D', [0.5, 0.5, 0.5], [1 / 64, 0, 0], [3 / 64, 0, 4 / 16]);
    assertClose(level, Math.log2(5));
  });

  for (const [major, coordinates] of [
    [0, [-4, 1, 2]],
    [1, [1, 2, -0.5]],
    [2, [1, -2, -8]],
  ]) {
    it(`measures a cube's gradient on the face of axis ${major}`, () => {
      const gradient = [0.25, -0.5, 0.125];
      const step = 1e-6;
      const onFace = (point) => point.map((part) => part / Math.abs(point[major]));
      const moved = onFace(coordinates.map((part, axis) => part + step * gradient[axis]));
      const texels = onFace(coordinates).map(
        (part, axis) => (((moved[axis] - part) / step) * sizes[0]) / 2,
      );
      const lookup = lookupFor('Cube', coordinates, gradient, [0, 0, 0]);
      assertClose(lookup.level, Math.log2(Math.hypot(...texels)));
      assert.deepEqual(lookup.coordinates, onFace(coordinates));
    });
  }
});
