import assert from 'node:assert/strict';
import fc from 'fast-check';
import { SWAP } from '../../server/src/machine/transfers';
import { TransferWriter } from '../../server/src/regalloc/transfer-writer';
import { propertyRuns } from '../support/property-runs';

const [UNITS, SCRATCH] = [4, 4];
const ends = [0, 1, 2, 3].flatMap((unit) => [unit, ~unit]);

function writerOf(pairs) {
  const transfers = pairs.map(([to, from]) => ({
    to,
    from,
    size: 1,
    source: 0,
    result: 0,
    origin: 0,
  }));
  return new TransferWriter(null, 0, transfers, UNITS);
}

/** What each register and slot holds afterwards, when each first held its own name. */
function contentsAfter(code) {
  const contents = new Map(ends.map((end) => [end, end]));
  const endOf = ({ kind, register }) => (kind === 'slot' ? ~register : register);
  for (const { operation, results, sources } of code) {
    const [to, from] = [...results, ...sources].map(endOf);
    const old = contents.get(to);
    contents.set(to, contents.get(from));
    if (operation === SWAP) contents.set(from, old);
  }
  return ends.map((end) => contents.get(end));
}

describe('transfers between registers and slots', () => {
  const ways = {
    'with a free register': (writer) => writer.writeSlots(SCRATCH),
    'with a borrowed one': (writer) => writer.writeSlotsByBorrowing(1, [], 0),
    'in the order given': (writer) => (writer.writeSlots(SCRATCH), writer.writeUnblocked()),
  };
  for (const [way, begin] of Object.entries(ways)) {
    it(`act as if all happened at once, ${way}`, () => {
      const sources = fc.tuple(...ends.map(() => fc.constantFrom(...ends)));
      const property = fc.property(sources, (chosen) => {
        const writer = writerOf(ends.map((to, at) => [to, chosen[at]]));
        begin(writer);
        writer.writeRegisters();
        assert.deepEqual(contentsAfter(writer.code), chosen);
      });
      fc.assert(property, propertyRuns(300));
    });
  }

  it('save one slot of a cycle, and none of a chain', () => {
    const sparesFor = (pairs) => {
      const writer = writerOf(pairs.map((pair) => pair.map((slot) => ~slot)));
      writer.writeSlots(SCRATCH);
      return writer.slotCount - UNITS;
    };
    const chain = [
      [1, 0],
      [2, 1],
      [3, 2],
    ];
    assert.deepEqual([chain, [...chain, [0, 3]]].map(sparesFor), [0, 1]);
  });
});
