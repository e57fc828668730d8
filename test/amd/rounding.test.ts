import assert from 'node:assert/strict';
import { floatToWord, wordToFloat } from '../../server/src/ops/bits';
import { machineRunner } from '../../server/src/run/runners';
import { compileText } from '../support/compile';
import { shaderFrom } from '../support/nir';

describe('angles in turns', () => {
  it('keep sines and cosines within a tolerance', () => {
    const text = `// nirls: target=navi21 stage=compute
      32 %angle = @load_ubo (1, 0)
      32 %sine = fsin %angle
      32 %cosine = fcos %angle
      32x2 %both = vec2 %sine, %cosine
      @store_ssbo (%both, 0, 0) (wrmask=xy)`;
    const run = machineRunner(shaderFrom(text), compileText(text).compilation);
    for (const angle of [0, 0.25, -1.5, 3, 10]) {
      const { ssbo } = run({ ubo: { 1: [floatToWord(angle)] }, ssbo: { 0: [0, 0] } }, 1);
      const [sine, cosine] = ssbo[0].map(wordToFloat);
      assert.ok(Math.hypot(sine - Math.sin(angle), cosine - Math.cos(angle)) < 1e-5, `${angle}`);
    }
  });
});
