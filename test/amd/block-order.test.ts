/** What navi21's schedulers know of a block, and what they carry from one block to the next. */
import assert from 'node:assert/strict';
import { SCALAR, VECTOR } from '../../server/src/targets/amd/hardware';
import { Clock, timingOf } from '../../server/src/targets/amd/isa/timing';
import { floatRows } from '../../server/src/targets/amd/isa/vector';
import { Interleaver } from '../../server/src/targets/amd/schedule/arithmetic';
import { BlockOrder } from '../../server/src/targets/amd/schedule/block-order';
import { ValueNotes } from '../../server/src/targets/amd/schedule/nodes';
import { compileAndCompare } from '../support/compile';
import { compute, keep } from './samples';

function ordersOf(body: string) {
  const { compilation } = compileAndCompare(compute(body, 64), { target: 'navi21' });
  const { unallocated: program, analyses } = compilation;
  const notes = new ValueNotes(program);
  const orders = program.blocks.map((block) => new BlockOrder(block, analyses, notes));
  const interleaver = () => new Interleaver(notes, { vector: 64, scalar: 64 }, 2);
  return { orders, notes, analyses, interleaver };
}

const idsOf = ({ nodes }) => nodes.map(({ id }) => id);

describe("a block's order", () => {
  const partlyRead = `32x4 %four = @load_ssbo (1, %at) (align_mul=16)
    32 %square = fmul %four.x, %four.x
    ${keep('%square', '%four.w')}`;

  it('has the demand that is shown, with a value read twice and results never read', () => {
    const { orders, analyses } = ordersOf(partlyRead);
    const [{ nodes }] = orders;
    const shown = (id) => [VECTOR, SCALAR].map((file) => analyses[file].demand.atInstruction[id]);
    assert.deepEqual(
      nodes.map(({ vector, scalar }) => [vector, scalar]),
      nodes.map(({ id }) => shown(id)),
    );
  });

  it('counts only the results that are read as moving with a load', () => {
    const { orders, notes } = ordersOf(partlyRead);
    const load = orders[0].nodes.find(({ family }) => family === 'mubuf');
    const units = { vector: 0, scalar: 0 };
    notes.countResults(units, load, 1);
    assert.deepEqual([units.vector, load.unread.vector], [2, 2]);
  });
});

describe('interleaving one block', () => {
  const twoBlocks = `32 %y = fmul %x, %x
    32 %root = fsqrt %y
    32 %slow = fsqrt %root
    32 %slower = fsqrt %slow
    32 %ready = fadd %y, %x
    1 %less = flt %slower, %ready
    if %less {
      32 %later = fsub %y, %x
      @store_ssbo (%later, 0, %at)
    }`;

  it('keeps its own count of what is live, though other blocks were scheduled since', () => {
    const { orders, interleaver } = ordersOf(twoBlocks);
    const [first] = orders;
    const liveAtEnd = () => {
      const { vector, scalar, unread } = first.nodes.at(-1);
      return [vector - unread.vector, scalar - unread.scalar];
    };
    const [written, liveOut] = [idsOf(first), liveAtEnd()];
    interleaver().run(first);
    assert.notDeepEqual(idsOf(first), written);
    first.reorder(0, [...first.nodes]);
    assert.deepEqual(liveAtEnd(), liveOut);
  });

  it('starts with every unit free, whatever the block before kept busy', () => {
    const { orders, interleaver } = ordersOf(`32 %y = fmul %x, %x
      1 %less = flt %y, %x
      if %less {
        block b1:
        32 %root = fsqrt %y
      } else {
        block b2:
        32 %inverse = frcp %y
        32 %sum = fadd %x, %y
        32 %product = fmul %inverse, %sum
      }
      32 %chosen = phi b1: %root, b2: %product
      ${keep('%chosen')}`);
    const [thenArm, elseArm] = orders.filter(({ nodes }) => nodes[0]?.timing.complexCycles > 0);
    const written = idsOf(elseArm);
    const shared = interleaver();
    for (const order of [thenArm, elseArm]) shared.run(order);
    assert.deepEqual(idsOf(elseArm), written);
  });
});

describe("a wave's clock", () => {
  it('keeps the unit for transcendentals busy while other arithmetic goes on', () => {
    const [root, sum] = ['fsqrt', 'fadd'].map((name) => timingOf(floatRows[32].get(name)));
    const clock = new Clock(1);
    clock.issue(root, 0);
    clock.issue(sum, 0);
    assert.deepEqual([clock.earliest(sum, 0), clock.earliest(root, 0)], [2, 4]);
  });
});
