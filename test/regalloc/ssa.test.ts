import assert from 'node:assert/strict';
import { allocateSsa } from '../../server/src/regalloc/ssa/allocate';
import { Registers } from '../../server/src/regalloc/ssa/registers';
import { ToyProgram } from '../support/toy-programs';
import { allocateAndCheck, toy } from '../support/toy-target';

function allocate(code, budget = 255) {
  const { failure, files } = allocateAndCheck(code.program, allocateSsa, budget);
  assert.equal(failure, null);
  return files[0];
}

const inLoop = ({ loopDepth }) => loopDepth > 0;
const moves = (code) => code.count('copy') + code.count('swap');
const traffic = (code, test?) => code.count('spill', test) + code.count('fill', test);

describe('the SSA allocator', () => {
  it('defines the members of a tuple where the tuple needs them', () => {
    const code = new ToyProgram();
    const [other, w, x, y, z] = code.loads(5);
    code.store([z, x, y, w]);
    code.store(other);
    assert.equal(allocate(code).units, 5);
    assert.equal(moves(code), 0);
  });

  it('moves values aside for a tuple rather than take more registers', () => {
    const code = new ToyProgram();
    const [a, b] = [0, 1].map(() => code.emit(toy.load, [], { members: 4 }));
    code.store(a, b);
    code.store(code.emit(toy.load, [], { members: 4 }));
    code.store(a[0], a[1], b[0], b[1]);
    assert.equal(allocate(code).units, 8);
    assert.equal(moves(code), 2);
  });

  it('copies a repeated member once for two tuples in a row', () => {
    const code = new ToyProgram();
    const value = code.load();
    code.store([value, value]);
    code.store([value, value]);
    allocate(code);
    assert.equal(moves(code), 1);
  });

  it('gives a phi the register of its sources', () => {
    const code = new ToyProgram();
    const [step, ...initial] = code.loads(4);
    code.store(...code.loop(initial, (phis) => phis.map((phi) => code.compute(phi, step))));
    assert.equal(allocate(code).units, 4);
    assert.equal(moves(code), 0);
  });

  it('spills the value whose next use is furthest, and names the runner-up', () => {
    const code = new ToyProgram();
    const [a, b, c, d] = code.loads(4);
    for (const value of [d, a, c, b]) code.store(value);
    assert.deepEqual(allocate(code, 3).spillChoices, [
      {
        value: b,
        remade: false,
        measure: 'next-use',
        score: 4,
        runnerUp: { value: c, score: 3 },
        lastResort: false,
      },
    ]);
    assert.equal(traffic(code), 2);
  });

  it('makes a constant again instead of storing it, and drops the unread original', () => {
    const code = new ToyProgram();
    const constant = code.constant();
    code.store(...code.loads(3));
    code.store(constant);
    const { slots, spillChoices } = allocate(code, 3);
    assert.deepEqual([slots, spillChoices[0].remade, code.count('constant')], [0, true, 1]);
  });

  it('keeps spill code out of a loop that has room for what it reads', () => {
    const code = new ToyProgram();
    const [read, counter, ...passing] = code.loads(5);
    code.loop([counter], ([phi]) => [code.compute(phi, read, ...code.loads(2))]);
    for (const value of passing) code.store(value);
    allocate(code, 5);
    assert.deepEqual([traffic(code), traffic(code, inLoop)], [4, 0]);
  });

  it('reloads what a loop reads before it, also when the loop has no phi', () => {
    const code = new ToyProgram();
    const read = code.load();
    code.store(...code.loads(3));
    code.loop([], () => code.store(read));
    allocate(code, 3);
    assert.deepEqual([code.count('fill'), traffic(code, inLoop)], [1, 0]);
  });

  it('stores a value from a loop after the loop', () => {
    const code = new ToyProgram();
    const [sum] = code.loop([code.load()], ([phi]) => [code.compute(phi)]);
    code.store(...code.loads(3));
    code.store(sum);
    allocate(code, 3);
    assert.deepEqual([traffic(code), traffic(code, inLoop)], [2, 0]);
  });

  it('uses a slot again once its value is dead', () => {
    const code = new ToyProgram();
    for (let round = 0; round < 3; round++) {
      const waiting = code.load();
      code.store(...code.loads(2));
      code.store(waiting);
    }
    assert.deepEqual([allocate(code, 2).slots, code.count('spill')], [1, 3]);
  });

  it('keeps phis in slots when there are more than registers, even as they rotate', () => {
    const code = new ToyProgram();
    const phis = code.loop(code.loads(6), ([first, ...rest]) => [...rest, first]);
    for (const phi of phis) code.store(phi);
    const { phiRegisters } = allocate(code, 2);
    assert.equal(phis.filter((phi) => phiRegisters[phi] < 0).length, 4);
  });

  it('ignores a limit that the whole budget is within', () => {
    const code = new ToyProgram();
    const [limited, ...others] = code.loads(6);
    code.program.values.limits.set(limited, { units: 20, reason: 'immediate', origin: 0 });
    for (const value of others) code.store(value);
    // Served first for its limit, the pair would take the only place that the four can have.
    code.store([limited, others[0]], others.slice(1));
    code.store([others[0], limited], others.slice(1).toReversed());
    assert.equal(allocate(code, 6).units, 6);
  });

  it('reports an instruction that needs more than the budget', () => {
    const code = new ToyProgram();
    const values = code.loads(6);
    code.store(values.slice(0, 4), values.slice(4));
    assert.deepEqual(allocateAndCheck(code.program, allocateSsa, 4).failure, {
      kind: 'failed',
      cause: 'instruction',
      file: 0,
      origin: 6,
      needed: 6,
      stuck: values.map((value) => ({ value, reason: 'operand' })),
    });
  });
});

describe('the choice of a free register', () => {
  /** Value 0 has no home and looks for a unit. The others hold the units given. */
  function chosenAmong(bound, taken, hasWideValues) {
    const count = taken.length + 1;
    const [size, ceiling] = [1, bound].map((each) => Array(count).fill(each));
    const steps = { program: { values: { count } }, size, ceiling, hasWideValues };
    const homes = { of: [-1], reach: 0, stays: () => 0, misfitUntil: () => 0 };
    const registers = new Registers(steps, homes, bound, 64);
    taken.forEach((unit, index) => registers.occupy(index + 1, unit));
    return registers.choose(0, 0);
  }

  it('keeps a free pair whole only in a file that has wide values', () => {
    assert.deepEqual([chosenAmong(40, [34], true), chosenAmong(40, [34], false)], [35, 0]);
  });

  it('takes the last unit of an odd bound for no part of a pair', () => {
    assert.equal(chosenAmong(35, [], true), 34);
  });
});
