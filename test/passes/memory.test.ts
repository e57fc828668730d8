import assert from 'node:assert/strict';
import { assertSameOutcome } from './support';

const words = Array.from({ length: 32 }, (_, index) => (0x01020304 * (index + 1)) >>> 0);
const input = { ssbo: { 0: words, 1: words.map(() => 0) }, uniforms: words };

describe('splitting of loads and stores', () => {
  for (const type of ['8x4', '16x3', '32x4', '32x8', '64', '64x3']) {
    const wrmask = type === '64' ? 'x' : type === '32x8' ? 'abdefgh' : 'xz';
    for (const load of ['@load_ssbo (0, 16)', '@load_uniform (1) (base=1)']) {
      it(`keeps the words of a ${type} ${load}`, () => {
        const text = `${type} %value = ${load}\n@store_ssbo (%value, 1, 8) (wrmask=${wrmask})`;
        assert.ok(assertSameOutcome(text, {}, input).ssbo[1].some(Boolean));
      });
    }
  }

  it('carries a 64-bit vector over from one slot to the next', () => {
    const text = `shader: MESA_SHADER_VERTEX
      64x3 %value = @load_input (0) (base=0, component=0)
      @store_output (%value, 0) (base=0, wrmask=xz, component=0, io location=VARYING_SLOT_VAR0 slots=2)`;
    const { outputs } = assertSameOutcome(text);
    assert.deepEqual(Object.keys(outputs), ['VARYING_SLOT_VAR0', 'VARYING_SLOT_VAR1']);
  });

  it('reads an output back before the store at the end', () => {
    const indices = 'base=0, component=1, io location=FRAG_RESULT_DATA0 slots=1';
    const text = `@store_output (40, 0) (wrmask=x, ${indices})
      32 %earlier = @load_output (0) (${indices})
      32 %sum = iadd %earlier, 2
      @store_output (%sum, 0) (wrmask=x, ${indices})`;
    assert.deepEqual(assertSameOutcome(text).outputs.FRAG_RESULT_DATA0[0], [0, 42, 0, 0]);
  });

  it('copies each element that a wildcard names', () => {
    const text = `shader: MESA_SHADER_VERTEX
      decl_var uniform INTERP_MODE_NONE Light[2] lights (0, 0, 0)
      decl_var shader_out INTERP_MODE_NONE vec4[2] colours (VARYING_SLOT_VAR0.xyzw, 0, 0)
      32 %lights = deref_var &lights (uniform Light[2])
      32 %each = deref_array_wildcard &(*%lights)[*] (uniform Light)
      32 %colour = deref_struct &%each->colour (uniform vec4)
      32 %colours = deref_var &colours (shader_out vec4[2])
      32 %all = deref_array_wildcard &(*%colours)[*] (shader_out vec4)
      @copy_deref (%all, %colour)`;
    assert.deepEqual(
      assertSameOutcome(text, {}, input).outputs.VARYING_SLOT_VAR1[0],
      words.slice(4, 8),
    );
  });
});
