// One test for each rule of docs/colouring-allocator.md that affects only the quality of the code.
// The checker accepts an allocation that breaks any of them.
import assert from 'node:assert/strict';
import { IntList } from '../../server/src/base/int-list';
import { computeLiveness } from '../../server/src/machine/liveness';
import { NONE, PADDING } from '../../server/src/machine/program';
import { allocateByColouring } from '../../server/src/regalloc/gcra/allocate';
import { buildPlan } from '../../server/src/regalloc/gcra/build-plan';
import { Caution, coalesce } from '../../server/src/regalloc/gcra/coalesce';
import { findExtents } from '../../server/src/regalloc/gcra/interference';
import { CopyKind } from '../../server/src/regalloc/gcra/plan';
import { select } from '../../server/src/regalloc/gcra/select';
import { simplify } from '../../server/src/regalloc/gcra/simplify';
import { gatherFacts } from '../../server/src/regalloc/gcra/value-facts';
import { ToyProgram } from '../support/toy-programs';
import { allocateAndCheck, toy } from '../support/toy-target';

/** Runs a first round as far as simplify. `candidates` are in the order in which it chose them. */
function firstRound({ program }, budget, caution = Caution.Careful) {
  const facts = gatherFacts({ program, file: 0, liveness: computeLiveness(program, 0) });
  const plan = buildPlan(facts, true);
  const coalesced = coalesce(plan, facts, budget, caution);
  const simplified = simplify(coalesced.webs, facts, {
    mayUseLastResort: true,
    ordersByLimit: true,
  });
  const webOf = (value) => coalesced.webs.of(value);
  return {
    ...simplified,
    coalesced,
    webs: coalesced.webs,
    webOf,
    candidates: [...simplified.choices.keys()],
  };
}

function allocate({ program }, budget) {
  const enabled = new Set(['retry', 'soft-spill']);
  const { failure, files } = allocateAndCheck(program, allocateByColouring, budget, enabled);
  assert.equal(failure, null);
  return files[0];
}

function limit({ program }, value, units) {
  program.values.limits.set(value, { units, reason: 'immediate', origin: 0 });
}

/** A result that overwrites `old`, which makes a union of the two. */
function overwrite(code, old) {
  const result = code.compute(old);
  code.edit(code.latest, ({ results }) => (results[0].tiedTo = 0));
  return result;
}

/** Instructions that lengthen whatever is live, and have no value of their own. */
function wait(code, busy, instructions) {
  for (let count = 0; count < instructions; count++) code.store(busy);
}

describe('constraints in the colouring allocator', () => {
  function constraintsOf(code, values) {
    const { webs } = firstRound(code, 8);
    return values.map((value) => webs.isConstrained[webs.of(value)] === 1);
  }

  it('make a constant again for a tuple instead of copying it', () => {
    const code = new ToyProgram();
    const constant = code.constant();
    code.store([constant, constant]);
    code.store(constant);
    allocate(code, 8);
    assert.deepEqual([code.count('constant'), code.count('copy')], [3, 0]);
  });

  it('mark a union that needed a copy, and no other', () => {
    const code = new ToyProgram();
    const [survivor, dying] = code.loads(2);
    const [copied, inPlace] = [overwrite(code, survivor), overwrite(code, dying)];
    code.store(copied, inPlace, survivor);
    assert.deepEqual(constraintsOf(code, [copied, inPlace]), [true, false]);
  });

  it('mark a merge that needed a copy, and no other', () => {
    const code = new ToyProgram();
    const [shared, beside, first, second] = code.loads(4);
    code.store([beside, shared]);
    code.store([first, second], shared);
    assert.deepEqual(constraintsOf(code, [beside, first]), [true, false]);
  });

  it('copy a member that comes from another tuple, even for its only use', () => {
    const code = new ToyProgram();
    const [low, high] = code.emit(toy.load, [], { members: 2 });
    code.store(high);
    const beside = code.load();
    code.store([low, beside]);
    const { webOf } = firstRound(code, 8);
    assert.notEqual(webOf(low), webOf(beside));
  });

  it('give padding a register of its own', () => {
    const code = new ToyProgram();
    const [member, other] = code.loads(2);
    code.store([member, PADDING], other);
    assert.equal(allocate(code, 8).units, 3);
  });
});

describe('coalescing in the colouring allocator', () => {
  const kindsLeft = (code) =>
    firstRound(code, 8, Caution.Bold).coalesced.remaining.map(({ kind }) => kind);

  it('joins phis before unions', () => {
    const code = new ToyProgram();
    const old = code.load();
    let written;
    code.when(() => {
      const union = overwrite(code, old);
      written = [code.load(), union];
    });
    const results = written.map(() => code.program.values.add(0, 1, 0));
    // The first phi joins `old`, and then neither the second phi nor the union can.
    code.block.phis = results.map((result, index) => ({
      result,
      sources: [written[index], old],
      origin: 0,
    }));
    code.store(...results);
    assert.deepEqual(kindsLeft(code), [CopyKind.Phi, CopyKind.Tie]);
  });

  it('joins unions before the members of tuples', () => {
    const code = new ToyProgram();
    const [low, high] = code.emit(toy.load, [], { members: 2 });
    code.store(high);
    code.store([code.constant(), overwrite(code, low)]);
    assert.deepEqual(kindsLeft(code), [CopyKind.SoleMember]);
  });

  it('joins a member whose only use is the tuple before one that has others', () => {
    const code = new ToyProgram();
    const old = code.load();
    code.store([old, code.constant()]);
    code.store([code.constant(), overwrite(code, old)]);
    assert.deepEqual(kindsLeft(code), [CopyKind.Member]);
  });

  it('keeps the smaller limit', () => {
    for (const limited of ['old', 'result']) {
      const code = new ToyProgram();
      const old = code.load();
      const result = overwrite(code, old);
      code.store(result);
      limit(code, { old, result }[limited], 3);
      const { webs } = firstRound(code, 8);
      assert.equal(webs.lastStart[webs.of(result)], 2);
    }
  });

  it('builds a tuple in place from values that it alone uses', () => {
    const code = new ToyProgram();
    const [first, second] = code.loads(2);
    code.store([first, second]);
    const { webOf } = firstRound(code, 8);
    assert.equal(webOf(first), webOf(second));
  });

  it('joins a value with several uses to a tuple when the shader needs no spill', () => {
    const code = new ToyProgram();
    const [earlier, first, second] = code.loads(3);
    code.store(earlier, first, second);
    code.store([second, first]);
    allocate(code, 8);
    assert.equal(code.count('copy'), 0);
  });

  it('copies such a value when the shader spills, so that it can spill alone', () => {
    const code = new ToyProgram();
    const [lasting, beside] = code.loads(2);
    code.store([lasting, beside]);
    const others = code.loads(3);
    for (let count = 0; count < 4; count++) code.store(...others);
    code.store(lasting);
    const spilled = allocate(code, 3).spillChoices.map(({ value }) => value);
    assert.deepEqual(spilled, [lasting]);
  });
});

describe('simplify in the colouring allocator', () => {
  /** Two values that compete for one register, beside a third that is too busy to spill. */
  function rivals(first, second) {
    const code = new ToyProgram();
    const busy = code.load();
    const values = code.loads(2);
    const lives = [first, second].map((life, index) => ({ ...life, value: values[index] }));
    let waited = 0;
    for (const { value, uses, length, units } of lives.toSorted((a, b) => a.length - b.length)) {
      if (units) limit(code, value, units);
      wait(code, busy, length - waited);
      waited = length;
      code.store(...Array(uses).fill(value));
    }
    code.store(busy);
    return { code, values };
  }

  function firstCandidate({ code, values }) {
    const { candidates, webOf } = firstRound(code, 2);
    return values.findIndex((value) => webOf(value) === candidates[0]);
  }

  /** Tries both orders of definition, so that no tie can decide. */
  function assertGoesFirst(loser, keeper) {
    assert.equal(firstCandidate(rivals(loser, keeper)), 0);
    assert.equal(firstCandidate(rivals(keeper, loser)), 1);
  }

  it('gives up the value with fewer uses', () => {
    assertGoesFirst({ uses: 1, length: 10 }, { uses: 2, length: 10 });
  });

  it('gives up the value with the longer live range', () => {
    assertGoesFirst({ uses: 1, length: 30 }, { uses: 1, length: 10 });
  });

  it('squares the uses, so twice the uses outweigh three times the length', () => {
    assertGoesFirst({ uses: 1, length: 10 }, { uses: 2, length: 30 });
  });

  it('divides the weight by the degree', () => {
    const scoreAmong = (neighbours) => {
      const code = new ToyProgram();
      const idle = code.load();
      const others = code.loads(neighbours);
      for (let count = neighbours; count < 20; count++) code.store(...others);
      code.store(idle, ...others);
      const { choices, webOf } = firstRound(code, 2);
      return choices.get(webOf(idle)).score;
    };
    assert.equal(scoreAmong(2), 2 * scoreAmong(4));
  });

  it('gives up the highest register limit first, whatever the weight', () => {
    const [light, heavy] = [
      { uses: 1, length: 30 },
      { uses: 2, length: 10 },
    ];
    assertGoesFirst(light, heavy);
    assertGoesFirst(heavy, { ...light, units: 1 });
  });

  it('gives up a spillable value with a low limit before an unspillable one with a high limit', () => {
    const code = new ToyProgram();
    const limited = code.load();
    const constant = code.constant();
    code.store([constant, constant]);
    code.store(limited);
    limit(code, limited, 1);
    const { candidates, webOf } = firstRound(code, 2);
    assert.equal(candidates[0], webOf(limited));
  });

  it('gives up a copied union only as a last resort', () => {
    const code = new ToyProgram();
    const busy = code.load();
    const union = overwrite(code, busy);
    wait(code, busy, 10);
    code.store(union);
    const { candidates, webOf } = firstRound(code, 1);
    assert.equal(candidates[0], webOf(busy));
  });

  it('counts a neighbour for each aligned place that it can block', () => {
    const scoreOf = (members) => {
      const code = new ToyProgram();
      const idle = code.emit(toy.load, [], { members });
      const others = code.loads(3);
      for (let count = 0; count < 20; count++) code.store(...others);
      code.store(idle[0], idle.at(-1), ...others);
      const { choices, webOf } = firstRound(code, 2);
      return choices.get(webOf(idle[0])).score;
    };
    assert.equal(scoreOf(1), 2 * scoreOf(2));
  });

  it('removes one-register values before wider ones, which are therefore coloured first', () => {
    const code = new ToyProgram();
    // With so many neighbours it has to enter the graph, as the pair does.
    const lasting = code.load();
    for (let count = 0; count < 8; count++) code.store(code.load());
    const pair = code.emit(toy.load, [], { members: 2 });
    code.store(pair, lasting);
    const { stack, webOf } = firstRound(code, 4);
    assert.deepEqual([...stack.toArray().slice(-2)], [webOf(lasting), webOf(pair[0])]);
  });

  it('closes a hole of under eight instructions in a live range, and no longer one', () => {
    const hasHole = (length) => {
      const code = new ToyProgram();
      const [value, busy] = code.loads(2);
      const arm = code.when(() => wait(code, busy, length));
      // The value is read in the else alone, so it is dead in the arm that lies before that.
      code.block = code.program.blocks[arm.id + 1];
      code.store(value);
      const { webs } = firstRound(code, 8);
      const extents = findExtents(webs, webs.all());
      return extents.next(extents.first(webs.of(value))) !== NONE;
    };
    assert.deepEqual([7, 8].map(hasHole), [false, true]);
  });
});

describe('select in the colouring allocator', () => {
  it("tries the register of a copy's other end before the lowest", () => {
    const code = new ToyProgram();
    const value = code.load();
    code.store(value);
    code.store([code.constant(), value]);
    const { coalesced, webs, webOf } = firstRound(code, 8);
    const [{ to: member }] = coalesced.remaining;
    const stack = new IntList(2);
    stack.push(webOf(value));
    stack.push(webOf(member));
    select(stack, coalesced);
    assert.deepEqual([webs.register[webOf(member)], webs.register[webOf(value)]], [0, 1]);
  });

  it('uses the register of a dead member while the rest of its tuple lives', () => {
    const code = new ToyProgram();
    const [low, high] = code.emit(toy.load, [], { members: 2 });
    code.store(code.compute(low), high);
    assert.equal(allocate(code, 8).units, 2);
  });
});

describe('spilling in the colouring allocator', () => {
  /** Leaves no room in a budget of `count` for anything else. */
  function crowd(code, count) {
    const values = code.loads(count);
    for (let round = 0; round < 8; round++) code.store(...values);
  }

  it('lets one reload serve neighbouring instructions, and no others', () => {
    const fillsWithGap = (gap) => {
      const code = new ToyProgram();
      const value = code.load();
      crowd(code, 2);
      code.store(value);
      if (gap) code.store(code.load());
      code.store(value);
      allocate(code, 2);
      return code.count('fill');
    };
    assert.deepEqual([fillsWithGap(false), fillsWithGap(true)], [1, 2]);
  });

  it('makes a spilled constant again, without a slot', () => {
    const code = new ToyProgram();
    const constant = code.constant();
    crowd(code, 2);
    code.store(constant);
    const { slots, spillChoices } = allocate(code, 2);
    assert.deepEqual(
      [slots, spillChoices.map(({ value, remade }) => [value, remade])],
      [0, [[constant, true]]],
    );
  });

  it('spills 96 bits', () => {
    const code = new ToyProgram();
    const triple = code.emit(toy.load, [], { members: 3 });
    crowd(code, 4);
    code.store(triple);
    const spilled = allocate(code, 4).spillChoices.map(({ value }) => value);
    assert.deepEqual(spilled.toSorted(), triple);
  });

  it('lets each instruction stand alone when a round makes no progress', () => {
    const code = new ToyProgram();
    const value = code.load();
    // A reload that served both readers would be live beside the pair, which takes the whole budget.
    code.emit(toy.load, [value], { members: 2 });
    code.store(value);
    allocate(code, 2);
    assert.equal(code.count('fill'), 2);
  });
});
