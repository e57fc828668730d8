/** Which values `half-registers` limits to the lower half of the file. No dump shows a limit. */
import assert from 'node:assert/strict';
import { compileText } from '../support/compile';

/** The reason for each limited value, in a shader that reads `%in` and outputs `%x`. */
function limitsIn(body) {
  const text = `32x4 %in = @load_input (0) (base=0)\n${body}\n@store_output (%x, 0) (base=0)`;
  const { values } = compileText(text, { target: 'gt200' }).compilation.program;
  return [...values.limits]
    .toSorted(([first], [second]) => first - second)
    .map(([, { reason }]) => reason);
}

const cases = {
  'the source and the result beside an immediate': [
    '32 %x = fmul %in.x, 3.0',
    'immediate',
    'immediate',
  ],
  'nothing beside zero': ['32 %x = fmax %in.x, 0.0'],
  'nothing beside the offset of a lookup': [
    `32x2 %offset = load_const (1, 2)
    32x4 %x = tex %in.xy (coord), %offset (offset), 0 (texture), 0 (sampler) // nirls: dim=2D`,
  ],
  'the factors of a product, and the values of its shift': [
    '32 %x = imul %in.x, %in.y',
    ...['16-bit', '16-bit', 'immediate', 'immediate'],
  ],
  'the source of a conversion from 16 bits': [
    '16 %half = u2u16 %in.x\n32 %x = f2f32 %half',
    '16-bit',
  ],
  'the source of a conversion from 8 bits': ['8 %byte = u2u8 %in.x\n32 %x = i2i32 %byte', '16-bit'],
  'the result of a conversion to 16 bits': [
    '16 %half = f2f16 %in.x\n@store_scratch (%half, 0)\n32 %x = mov %in.y',
    '16-bit',
  ],
  'nothing in a conversion between words': ['32 %x = f2i32 %in.x'],
};

describe('half-registers', () => {
  for (const [name, [body, ...reasons]] of Object.entries(cases)) {
    it(`limits ${name}`, () => assert.deepEqual(limitsIn(body), reasons));
  }
});
