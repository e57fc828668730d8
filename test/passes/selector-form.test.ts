import assert from 'node:assert/strict';
import fc from 'fast-check';
import { checkSelectorForm } from '../../server/src/passes/selector-form';
import { shaderTexts } from '../property/shaders';
import { shaderFrom } from '../support/nir';
import { propertyRuns } from '../support/property-runs';
import { assertSameOutcome, exactTarget, lowered, switches } from './support';

const text = `32x2 %in = @load_input (0) (base=0, component=0)
  32x2 %squares = fmul %in, %in
  32 %dead = fneg %in.x
  32 %less = flt32 %in.x, %in.y
  @discard_if (%less)
  @store_ssbo (%squares, 0, 0) (wrmask=y)
  return`;

describe("the selector's form", () => {
  it('is missed for each reason on its own line', () => {
    const problems = checkSelectorForm(shaderFrom(text), { ...exactTarget, selects: () => false });
    assert.deepEqual(
      problems.map(({ origin, message }) => `${origin} ${message.replace(/,? is left.*/, '')}`),
      [
        '1 a vector fmul',
        '2 dead code',
        '3 flt32, which the target lacks',
        '4 discard_if',
        '5 a wide store_ssbo',
        '6 a return',
      ],
    );
  });

  it('keeps each lane of a split vector traceable to its line', () => {
    const squares = lowered(text, { disable: switches }).sourceValues[1];
    const lanes = squares.replacement.value.sources.map(({ value }) => value);
    assert.deepEqual(
      lanes.map(({ origin, operation, sources }) => [origin, operation.name, sources[0].swizzle]),
      [
        [1, 'fmul', [0]],
        [1, 'fmul', [1]],
      ],
    );
  });

  it('is reached by random shaders with any switches, which compute what they did', () => {
    const options = fc.record({
      disable: fc.oneof(fc.constant([]), fc.subarray(switches)),
      vectors: fc.boolean(),
    });
    fc.assert(
      fc.property(
        shaderTexts({ exact: true }),
        options,
        (shader, chosen) => void assertSameOutcome(shader, chosen),
      ),
      propertyRuns(20),
    );
  });
});
