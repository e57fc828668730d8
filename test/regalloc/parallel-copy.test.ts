import assert from 'node:assert/strict';
import fc from 'fast-check';
import { SWAP } from '../../server/src/machine/transfers';
import { sequenceCopies } from '../../server/src/regalloc/parallel-copy';
import { propertyRuns } from '../support/property-runs';

const UNITS = 8;

function run(moves) {
  const units = Array.from({ length: UNITS }, (_, unit) => unit);
  for (const { operation, results, sources } of sequenceCopies(0, moves)) {
    const to = results[0].register;
    const from = (operation === SWAP ? results[1] : sources[0]).register;
    const moved = units.slice(from, from + results[0].size);
    if (operation === SWAP) units.splice(from, moved.length, ...units.slice(to, to + moved.length));
    units.splice(to, moved.length, ...moved);
  }
  return units;
}

const names = (moves) => sequenceCopies(0, moves).map(({ operation }) => operation.name);
const single = (to, from) => ({ to, from, size: 1 });

describe('parallel copies', () => {
  it('act as if all moves happened at once, whatever their sizes', () => {
    const source = fc.option(fc.nat(UNITS - 1));
    const pair = fc.record({ wide: fc.boolean(), low: source, high: source });
    const property = fc.property(fc.tuple(pair, pair, pair, pair), (pairs) => {
      const moves = pairs.flatMap(({ wide, low, high }, index) => {
        if (wide && low !== null) return [{ to: 2 * index, from: low & ~1, size: 2 }];
        return [single(2 * index, low), single(2 * index + 1, high)].filter((m) => m.from !== null);
      });
      const expected = run([]);
      for (const { to, from, size } of moves) {
        for (let unit = 0; unit < size; unit++) expected[to + unit] = from + unit;
      }
      assert.deepEqual(run(moves), expected);
    });
    fc.assert(property, propertyRuns(2000));
  });

  it('swap only in a cycle', () => {
    assert.deepEqual(names([single(1, 0), single(2, 1), single(3, 3)]), ['copy', 'copy']);
    assert.deepEqual(names([single(1, 0), single(2, 1), single(0, 2)]), ['swap', 'swap']);
  });
});
