import assert from 'node:assert/strict';
import { resolveSettings } from '../../server/src/compile/settings';
import { parseDocument } from '../../server/src/front/text/document';
import { kernel, open } from './support';

const early = `shader: MESA_SHADER_FRAGMENT
source_blake3: {0x00000001, 0x00000002, 0x00000003, 0x00000004, 0x00000005, 0x00000006, 0x00000007, 0x00000008}
name: GLSL7
decl_var shader_out INTERP_MODE_NONE none float shade (FRAG_RESULT_DATA0.x, 0, 0)
decl_function main () (entrypoint)
impl main {
    block b0:  // preds:
    32    %0 = load_const (0x3f800000 = 1.000000)
    32    %1 = deref_var &shade (shader_out float)
               @store_deref (%1, %0) (wrmask=x, access=none)
    block b1:
}`;

const switchesOf = (text, overrides = {}) =>
  resolveSettings(parseDocument(text).shaders[0], { overrides }).enabled;

describe('the middle end', () => {
  it("is on for a dump that still has its variables, also under the state tracker's banner", () => {
    assert.ok(switchesOf(early).has('optimize'));
    assert.ok(switchesOf(`NIR before handing off to driver:\n${early}`).has('optimize'));
  });

  const others = {
    'a typed shader': early.replace(/source_blake3.*\n/, ''),
    'a dump in a log of passes': `nir_opt_dce\n${early}`,
    "a back end's input": early.replace(/.*deref_var.*\n.*/, '@store_output (%0, 0) (base=0)'),
    'a dump that turns it off': `// nirls: disable=optimize\n${early}`,
  };
  for (const [what, text] of Object.entries(others)) {
    it(`is off for ${what}`, () => assert.ok(!switchesOf(text).has('optimize')));
  }

  it("leaves the loops that Mesa's OpenGL linker left, unless it is asked", () => {
    assert.ok(!switchesOf(early).has('unroll'));
    assert.ok(switchesOf(early, { enable: ['unroll'] }).has('unroll'));
    assert.ok(switchesOf(early.replace('GLSL7', 'main')).has('unroll'));
  });

  it('has no global code motion for GLSL on navi21, whose driver has none', () => {
    const hasMotion = (target) =>
      resolveSettings(open(kernel(''))[0], { overrides: { target } }).enabled.has('gcm');
    assert.deepEqual(['navi21', 'gm107'].map(hasMotion), [false, true]);
  });
});
