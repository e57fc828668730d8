import assert from 'node:assert/strict';
import fc from 'fast-check';
import { unpackProgram } from '../../server/src/machine/create';
import { computeDemand } from '../../server/src/machine/demand';
import { computeLiveness } from '../../server/src/machine/liveness';
import { printProgram } from '../../server/src/machine/print';
import { scheduleProgram } from '../../server/src/machine/schedule/schedule';
import { validateProgram } from '../../server/src/machine/validate';
import { generateProgram, programShapes } from '../support/machine-programs';
import { propertyRuns } from '../support/property-runs';
import { ToyProgram } from '../support/toy-programs';
import { toy } from '../support/toy-target';

const peakOf = (program, file = 0) =>
  computeDemand(program, computeLiveness(program, file), true).peak;

function schedule({ program }) {
  const before = peakOf(program);
  scheduleProgram(program);
  assert.deepEqual(validateProgram(program), []);
  return [before, peakOf(program)];
}

const sumOf = (code, values) => values.reduce((sum, value) => code.compute(sum, value));

/** For each instruction with an effect: its block, and the barriers and stores ahead of it there. */
function effectsOf(program) {
  const { blocks } = unpackProgram(program);
  const places = new Map();
  for (const { id, instructions } of blocks) {
    let [barriers, stores] = [0, 0];
    for (const instruction of instructions) {
      const { effect } = instruction.operation;
      if (effect !== 'none') {
        places.set(instruction.id, [id, barriers, effect === 'convergent' || stores]);
      }
      if (effect === 'barrier') barriers++;
      if (effect === 'write') stores++;
    }
  }
  return places;
}

/** Each instruction that is not cheap, with the constants that it reads written out. */
function readsOf(program) {
  const all = unpackProgram(program).blocks.flatMap(({ instructions }) => instructions);
  const constants = all.filter(({ operation }) => operation.cheap);
  const bits = new Map(constants.map((c) => [c.results[0].values[0], `#${c.sources[0].bits}`]));
  const reads = ({ sources }) => sources.map(({ values }) => values.map((v) => bits.get(v) ?? v));
  return new Map(all.filter(({ operation }) => !operation.cheap).map((i) => [i.id, reads(i)]));
}

describe('the scheduler', () => {
  it('moves loads down to their uses', () => {
    const code = new ToyProgram();
    code.store(sumOf(code, code.loads(8)));
    assert.deepEqual(schedule(code), [8, 2]);
  });

  it('keeps loads ahead of a store to their memory', () => {
    const code = new ToyProgram();
    const values = code.loads(8);
    code.store(values[0]);
    code.store(sumOf(code, values));
    assert.ok(schedule(code)[1] <= 3);
    const names = code.block.instructions.map((id) => code.program.table.operation(id).name);
    assert.ok(names.lastIndexOf('load') < names.indexOf('store'));
  });

  it('leaves a program alone when nothing is gained', () => {
    const code = new ToyProgram();
    const constant = code.constant();
    const values = code.loads(4).map((value) => code.compute(value, constant));
    code.store(constant, ...values);
    const before = printProgram(code.program);
    scheduleProgram(code.program);
    assert.equal(printProgram(code.program), before);
  });

  it('sinks an expression into the if that reads it, but not into a loop', () => {
    const code = new ToyProgram();
    const forIf = code.compute(code.compute(), code.compute());
    const forLoop = code.compute();
    code.store(...code.loads(4));
    const arm = code.when(() => code.store(forIf));
    code.loop([], () => [code.store(forLoop)]);
    assert.deepEqual(schedule(code), [6, 4]);
    assert.equal(
      code.count('compute', (block) => block === arm),
      3,
    );
    assert.equal(
      code.count('compute', ({ loopDepth }) => loopDepth > 0),
      0,
    );
  });

  it('remakes a constant only across the peak, and says what replaced it', () => {
    const code = new ToyProgram();
    const constant = code.constant();
    code.store(constant);
    code.store(constant);
    code.store(...code.loads(4));
    code.store(constant);
    assert.deepEqual(schedule(code), [5, 4]);
    assert.equal(code.count('constant'), 2);
    const first = code.program.table.soleResult(code.block.instructions[0]);
    assert.equal(code.program.values.survivor(constant), first);
  });

  it('does not trade registers for more predicates than there are', () => {
    const code = new ToyProgram();
    const pairs = [0, 1, 2, 3].map(() => code.emit(toy.load, [], { members: 2 }));
    code.store();
    for (const pair of pairs) code.store(code.emit(toy.compute, pair, { file: 1 }));
    schedule(code);
    assert.ok(peakOf(code.program, 1) <= 2);
  });

  it('keeps what random programs compute and the order of their effects, and raises no peak', () => {
    const property = fc.property(programShapes, (shape) => {
      const program = generateProgram(shape);
      const [effects, reads] = [effectsOf(program), readsOf(program)];
      const predicates = Math.max(program.files[1].units, peakOf(program, 1));
      const [before, after] = schedule({ program });
      assert.ok(after <= before && peakOf(program, 1) <= predicates);
      const [newEffects, newReads] = [effectsOf(program), readsOf(program)];
      for (const [key, place] of effects) assert.deepEqual(newEffects.get(key), place);
      for (const [key, values] of reads) assert.deepEqual(newReads.get(key), values);
    });
    fc.assert(property, propertyRuns(60));
  });
});
