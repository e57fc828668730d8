/**
 * The scheduler's guards that no short shader reaches: they need a tiny register file, a file of
 * bare state, or code that no selector makes. The others are in test/passes/cases/schedule/.
 */
import assert from 'node:assert/strict';
import { computeDemand } from '../../server/src/machine/demand';
import { computeLiveness } from '../../server/src/machine/liveness';
import { physicalOperand, valuesRead } from '../../server/src/machine/operands';
import { BlockTree } from '../../server/src/machine/schedule/block-tree';
import { Remakes } from '../../server/src/machine/schedule/remake';
import { reorderBlocks } from '../../server/src/machine/schedule/reorder';
import { scheduleProgram } from '../../server/src/machine/schedule/schedule';
import { sinkInstructions } from '../../server/src/machine/schedule/sink';
import { validateProgram } from '../../server/src/machine/validate';
import { ToyProgram } from '../support/toy-programs';
import { toy, toyFile } from '../support/toy-target';

const [PREDICATES, STATE] = [1, 2];

function programWith(registers = 255) {
  const code = new ToyProgram();
  const files = [toyFile('registers', registers), toyFile('predicates', 2), toyFile('carry', 0)];
  Object.assign(code.program, { files });
  return code;
}

const sourcesOf = ({ program }, id) => valuesRead(program.table, id);
const carry = () => physicalOperand(STATE, 0);
const addPeak = (code) => code.store(...code.loads(4));

const peakOf = ({ program }, file = 0) =>
  computeDemand(program, computeLiveness(program, file), true).peak;

function schedule(code) {
  scheduleProgram(code.program);
  assert.deepEqual(validateProgram(code.program), []);
}

describe('sinking', () => {
  /** Whether the last instruction that `write` emits moves into an arm that reads its result. */
  function sinks(write, afterwards = (_code) => {}) {
    const code = programWith();
    const value = write(code);
    const instruction = code.latest;
    afterwards(code);
    const arm = code.when(() => code.store(value));
    sinkInstructions(code.program, new BlockTree(code.program, 'logical'));
    return arm.instructions.includes(instruction);
  }

  /** A load cannot follow, since the arm stores. So the sum sinks only if `source` is free. */
  const sumWith = (code, source) => code.compute(source, code.load());

  it('counts a source as free only if nothing else reads it', () => {
    let source;
    const sum = (code) => sumWith(code, (source = code.compute()));
    const sumAfterReader = (code) => {
      const read = code.compute();
      code.store(read);
      return sumWith(code, read);
    };
    assert.ok(sinks(sum));
    assert.ok(!sinks(sumAfterReader));
    assert.ok(!sinks(sum, (code) => code.store(source)));
  });

  it('expects six levels of sources to follow, and no more', () => {
    const chain = (code, length) =>
      length === 1 ? code.compute() : code.compute(chain(code, length - 1));
    assert.ok(sinks((code) => sumWith(code, chain(code, 6))));
    assert.ok(!sinks((code) => sumWith(code, chain(code, 7))));
  });

  it('expects 24 instructions to follow, and no more', () => {
    const tree = (code, size) =>
      code.compute(...Array.from({ length: size - 1 }, () => code.compute()));
    assert.ok(sinks((code) => sumWith(code, tree(code, 24))));
    assert.ok(!sinks((code) => sumWith(code, tree(code, 25))));
  });

  it('leaves an instruction that reads or writes bare state', () => {
    const touching = (side) => (code) => {
      const value = code.compute();
      code.edit(code.latest, (instruction) => instruction[side].push(carry()));
      return value;
    };
    assert.ok(sinks((code) => code.compute()));
    assert.ok(!sinks(touching('sources')));
    assert.ok(!sinks(touching('results')));
  });

  it('leaves an instruction in a block that the wave may skip on its way to the reader', () => {
    const sinksWith = (skipsHome) => {
      const code = programWith();
      code.program.files.push(toyFile('scalars', 16, { edges: 'linear' }));
      const entry = code.block;
      const home = code.follow([entry], 0);
      const value = code.compute();
      const reader = code.follow([home], 0);
      code.store(value);
      home.linear.predecessors = [entry.id];
      reader.linear.predecessors = skipsHome ? [entry.id, home.id] : [home.id];
      sinkInstructions(code.program, new BlockTree(code.program, 'logical'));
      return home.instructions.length === 0;
    };
    assert.deepEqual([false, true].map(sinksWith), [true, false]);
  });

  it('is given up when it overfills another file, while the blocks are still reordered', () => {
    const code = programWith();
    code.program.files[PREDICATES].units = 16;
    const choices = Array.from({ length: 17 }, () => {
      const [predicate] = code.emit(toy.load, [], { file: PREDICATES });
      const choice = code.compute(predicate);
      code.store();
      return choice;
    });
    const late = code.compute();
    addPeak(code);
    code.store(late);
    const arm = code.when(() => code.store(...choices));
    const before = peakOf(code);
    schedule(code);
    assert.equal(arm.instructions.length, 1);
    assert.equal(peakOf(code), before - 1);
  });
});

describe('reordering', () => {
  it('keeps the order of the instructions that touch bare state', () => {
    const code = programWith();
    const free = code.compute();
    const value = code.compute();
    const writer = code.latest;
    code.edit(writer, ({ sources }) => sources.push(carry()));
    addPeak(code);
    const reader = code.latest;
    code.edit(reader, ({ results }) => results.push(carry()));
    code.store(value, free);
    reorderBlocks(code.program);
    const { instructions } = code.block;
    assert.equal(peakOf(code), 5);
    assert.ok(instructions.indexOf(writer) < instructions.indexOf(reader));
  });

  it('moves arithmetic across a barrier', () => {
    const code = programWith();
    const value = code.compute();
    code.emit(toy.barrier, [], { members: 0 });
    addPeak(code);
    code.store(value);
    code.store(value);
    reorderBlocks(code.program);
    assert.equal(peakOf(code), 4);
  });

  it('keeps the arrival of the arguments first', () => {
    const code = programWith();
    const [argument] = code.emit(toy.compute, []);
    const arrival = code.latest;
    code.edit(arrival, ({ results }) => (results[0].fixed = 0));
    const free = code.compute();
    addPeak(code);
    code.store(argument, free);
    reorderBlocks(code.program);
    assert.equal(peakOf(code), 5);
    assert.equal(code.block.instructions[0], arrival);
  });

  it('compares early to free registers only while the predicates last', () => {
    const peaksWith = (count) => {
      const code = programWith();
      const values = code.loads(count);
      code.store();
      addPeak(code);
      for (const value of values) code.store(code.emit(toy.compute, [value], { file: PREDICATES }));
      reorderBlocks(code.program);
      return [peakOf(code), peakOf(code, PREDICATES)];
    };
    assert.deepEqual(peaksWith(2), [4, 2]);
    assert.ok(peaksWith(3)[1] <= 2);
  });

  it('keeps an order whose peak cannot fall, unless another spills less', () => {
    const isReordered = (registers, run) => {
      const code = programWith(registers);
      addPeak(code);
      const early = code.compute();
      const instruction = code.latest;
      code.store(...code.loads(3));
      code.store(early);
      const position = code.block.instructions.indexOf(instruction);
      run(code.program);
      return code.block.instructions.indexOf(instruction) !== position;
    };
    for (const run of [reorderBlocks, scheduleProgram]) {
      assert.ok(!isReordered(4, run));
      assert.ok(isReordered(3, run));
    }
  });
});

describe('remaking', () => {
  it('gives each member of a tuple a copy of its own, even inside a loop', () => {
    const code = programWith();
    const constant = code.constant();
    addPeak(code);
    let store;
    code.loop([], () => {
      code.store(constant, [constant, constant], constant, code.load());
      store = code.latest;
      return [];
    });
    const remakes = new Remakes(code.program, new BlockTree(code.program, 'logical'));
    remakes.split();
    const [before, first, second, after] = sourcesOf(code, store);
    assert.deepEqual([before, after], [constant, constant]);
    assert.equal(new Set([constant, first, second]).size, 3);
  });

  it('shares one copy between the plain sources of an instruction, but not with its tuple', () => {
    const code = programWith();
    const constant = code.constant();
    code.store(constant, [constant, constant], constant);
    const store = code.latest;
    new Remakes(code.program, new BlockTree(code.program, 'logical')).split();
    const [before, first, second, after] = sourcesOf(code, store);
    assert.equal(before, after);
    assert.equal(new Set([constant, before, first, second]).size, 4);
  });

  it('leaves the constants of other files alone', () => {
    const code = programWith();
    const [predicate] = code.emit(toy.constant, [], { file: PREDICATES });
    const constant = code.constant();
    addPeak(code);
    code.store(predicate, constant);
    const store = code.latest;
    schedule(code);
    assert.equal(sourcesOf(code, store)[0], predicate);
    assert.notEqual(sourcesOf(code, store)[1], constant);
  });

  it('never lets a copy stand in for the original that a phi reads', () => {
    const code = programWith();
    const constant = code.constant();
    const original = code.latest;
    addPeak(code);
    code.store(constant);
    code.loop([constant], ([carried]) => [code.compute(carried)]);
    schedule(code);
    assert.equal(peakOf(code), 4);
    assert.ok(code.program.blocks[0].instructions.includes(original));
  });

  it('does not keep a copy for more than a thousand instructions', () => {
    const copiesAcross = (distance) => {
      const code = programWith();
      const constant = code.constant();
      addPeak(code);
      code.store(constant);
      for (let count = 0; count < distance; count++) code.store();
      code.store(constant);
      schedule(code);
      return code.count('constant');
    };
    assert.deepEqual([990, 1010].map(copiesAcross), [1, 2]);
  });
});
