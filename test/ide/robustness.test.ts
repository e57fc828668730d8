import assert from 'node:assert/strict';
import fc from 'fast-check';
import { propertyRuns } from '../support/property-runs';
import { exerciseFeatures } from './every-feature';
import { branching, crowded, lookup, unstatedLookup } from './shaders';

describe('every feature', () => {
  it('answers within the text, wherever the cursor is in a damaged shader', () => {
    const damage = fc.record({
      at: fc.nat(),
      length: fc.constantFrom(0, 1, 5, 80),
      text: fc.constantFrom(
        '',
        '\n',
        '}',
        '{',
        '(',
        '%',
        '@',
        '\n...\n',
        ' // nirls: ',
        '\nimpl f {\n',
        '\x1b[0m',
      ),
    });
    const shader = fc.constantFrom(
      branching,
      lookup(unstatedLookup),
      `// nirls: max-regs=6\n${crowded(7)}`,
    );
    const property = fc.property(shader, fc.array(damage, { maxLength: 3 }), (clean, damages) => {
      const text = damages.reduce((whole, { at, length, text }) => {
        const start = at % whole.length;
        return whole.slice(0, start) + text + whole.slice(start + length);
      }, clean);
      assert.deepEqual(exerciseFeatures(text), []);
    });
    fc.assert(property, propertyRuns(30));
  });
});
