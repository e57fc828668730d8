import assert from 'node:assert/strict';
import { TooLarge } from '../../server/src/base/errors';
import { computeLiveness } from '../../server/src/machine/liveness';
import { ToyProgram } from '../support/toy-programs';

describe('liveness', () => {
  it("keeps what a loop reads live all round it, and a phi's source only to its edge", () => {
    const code = new ToyProgram();
    const [step, initial] = code.loads(2);
    let next;
    const [sum] = code.loop([initial], ([phi]) => [(next = code.compute(phi, step))]);
    code.store(sum);
    const { liveIn, liveOut } = computeLiveness(code.program, 0);
    // The blocks: before the loop, its header, its way out, its body, after it.
    assert.deepEqual(liveIn, [[], [step], [sum], [step, sum], [sum]]);
    assert.deepEqual(liveOut, [[step, initial], [step, sum], [sum], [step, next], []]);
  });

  it('refuses more values over all blocks than its limit', () => {
    const code = new ToyProgram();
    const values = code.loads(30);
    for (let block = 0; block < 10; block++) code.follow([code.block], 0);
    code.store(...values);
    const within = (limit) => computeLiveness(code.program, 0, undefined, limit);
    assert.equal(within(300).liveIn.flat().length, 300);
    assert.throws(() => within(299), TooLarge);
  });
});
