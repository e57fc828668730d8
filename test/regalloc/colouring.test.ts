import assert from 'node:assert/strict';
import fc from 'fast-check';
import { computeLiveness } from '../../server/src/machine/liveness';
import { tupleOperand } from '../../server/src/machine/operands';
import { PADDING } from '../../server/src/machine/program';
import { allocateByColouring } from '../../server/src/regalloc/gcra/allocate';
import { Spills } from '../../server/src/regalloc/gcra/spills';
import { thinOut } from '../../server/src/regalloc/gcra/thin-out';
import { gatherFacts } from '../../server/src/regalloc/gcra/value-facts';
import { compileAndCompare, compileText, example, tryCompile } from '../support/compile';
import { generateProgram, programShapes } from '../support/machine-programs';
import { ToyProgram } from '../support/toy-programs';
import { allocateAndCheck, toy } from '../support/toy-target';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const compute = (...lines) =>
  [
    '// nirls: stage=compute',
    'block entry:',
    '32x3 %id = @load_local_invocation_id',
    '32 %at = ishl %id.x, 2',
    ...lines,
  ].join('\n');
const store = (value, index) => `@store_shared (${value}, %at) (base=${4096 * index}, wrmask=x)`;

/** A loop whose phis pass their values round in a ring, so that each edge is one long cycle. */
function ring(count) {
  return compute(
    ...range(count).map((index) => `32 %start${index} = iadd %id.x, ${index + 1}`),
    'loop {',
    'block head:',
    '32 %round = phi entry: 0, latch: %next',
    ...range(count).map(
      (index) => `32 %v${index} = phi entry: %start${index}, latch: %v${(index + 1) % count}`,
    ),
    '1 %done = uge %round, %id.x',
    'if %done {',
    'break',
    '}',
    'block latch:',
    '32 %next = iadd %round, 1',
    '}',
    ...range(count).map((index) => `@store_ssbo (%v${index}, ${index % 4}, %at) (wrmask=x)`),
  );
}

describe('the colouring allocator', () => {
  it('needs the last resort for many live tuples, and says that the driver may fail', () => {
    const { result } = tryCompile(example('last-resort'), { disable: ['soft-spill'] });
    assert.equal(result.failure?.cause, 'no-candidates');
    assert.ok(result.failure.stuck.some(({ reason }) => reason === 'constrained-tuple'));

    const rescued = compileAndCompare(example('last-resort')).result;
    assert.deepEqual(rescued.driverRisk?.signs, [{ kind: 'last-resort' }]);
    assert.ok(rescued.spills.some(({ lastResort }) => lastResort));
  });

  it('gives the same code with and without the last resort when it is not needed', () => {
    const [on, off] = [[], ['soft-spill']].map((disable) =>
      compileText(example('spill'), { disable }),
    );
    assert.ok(on.stats.spills > 0);
    assert.deepEqual(on.result.listing, off.result.listing);
    assert.equal(on.result.driverRisk, null);
  });

  for (const maxRegisters of [64, 16, 8]) {
    it(`resolves a cycle of phis within ${maxRegisters} registers`, () => {
      const { stats } = compileAndCompare(ring(20), { maxRegisters });
      assert.ok(stats.gpr <= maxRegisters);
      assert.equal(stats.spills > 0, maxRegisters < 64);
    });
  }

  it('reads a tuple twice where it was defined', () => {
    const storeAll = (base) =>
      `@store_shared (%all, %at) (base=${base}, wrmask=xyzw, align_mul=16, align_offset=0)`;
    const { result } = compileAndCompare(
      compute(
        '32x4 %all = @load_shared (%at) (base=0, align_mul=16, align_offset=0)',
        storeAll(4096),
        storeAll(8192),
      ),
    );
    assert.deepEqual(
      result.listing?.filter(({ text }) => /^(MOV|LOP)/.test(text)),
      [],
    );
  });

  it('uses spill slots again', () => {
    const burst = (name) => [
      ...range(12).map(
        (index) => `32 %${name}${index} = @load_shared (%at) (base=${4096 * index})`,
      ),
      ...range(12).map((index) => store(`%${name}${index}`, 11 - index)),
    ];
    const [once, twice] = [burst('a'), [...burst('a'), ...burst('b')]].map(
      (lines) => compileText(compute(...lines), { maxRegisters: 6 }).stats,
    );
    assert.ok(twice.spills > once.spills);
    assert.equal(twice.spillBytes, once.spillBytes);
  });

  it('names an instruction that needs more than the budget', () => {
    const { result } = tryCompile(
      compute(
        '32x4 %all = vec4 %id.x, %id.y, %id.z, %at',
        '@store_shared (%all, %at) (base=0, wrmask=xyzw, align_mul=16, align_offset=0)',
      ),
      { maxRegisters: 4 },
    );
    assert.deepEqual(
      [result.status, result.failure?.cause, result.failure?.line, result.failure?.needed],
      ['failed', 'instruction', 4, 5],
    );
  });

  it('stops after three rounds without retry, just where it would need a fourth', () => {
    const shapes = fc.sample(programShapes, { numRuns: 40, seed: 1 });
    const rounds = shapes.flatMap((shape) => {
      const [patient, hasty] = [['soft-spill', 'retry'], ['soft-spill']].map((enabled) =>
        allocateAndCheck(generateProgram(shape), allocateByColouring, 12, new Set(enabled)),
      );
      if (patient.failure) return [];
      const most = Math.max(...patient.files.map(({ rounds }) => rounds));
      assert.equal(hasty.failure?.cause, most > 3 ? 'out-of-rounds' : undefined);
      return most;
    });
    assert.ok(rounds.includes(3) && rounds.includes(4));
  });

  it('counts the hole between two aligned triples in what their instruction needs', () => {
    const within = (budget) => {
      const code = new ToyProgram();
      code.store(code.loads(3), code.loads(3));
      return allocateAndCheck(code.program, allocateByColouring, budget).failure;
    };
    assert.deepEqual([within(6).cause, within(6).needed, within(7)], ['instruction', 7, null]);
  });

  it('names a tuple that is wider than the budget only by its padding', () => {
    const code = new ToyProgram();
    const [unread] = code.emit(toy.store, []);
    const padded = tupleOperand(code.program, [unread, PADDING, PADDING]);
    code.edit(code.latest, (instruction) => (instruction.results = [padded]));
    const { failure } = allocateAndCheck(code.program, allocateByColouring, 2);
    assert.deepEqual([failure.cause, failure.needed], ['instruction', 3]);
  });

  it('spills what reaches furthest without a graph, when that would have too many edges', () => {
    const code = new ToyProgram();
    const values = code.loads(3000);
    for (const value of values.toReversed()) code.store(value);
    const peakDemand = values.length;
    const liveness = computeLiveness(code.program, 0);
    const job = { program: code.program, file: 0, budget: 8, liveness, peakDemand };
    const facts = gatherFacts(job);
    const spills = new Spills(facts);
    thinOut(job, facts, spills);
    const tolerated = Math.floor(8_000_000 / values.length);
    assert.deepEqual(
      spills.choices.map(({ value }) => value),
      values.slice(0, values.length - tolerated),
    );
  });

  it('then makes most constants again, and so needs one round', () => {
    const allocateConstants = (count) => {
      const code = new ToyProgram();
      const constants = Array.from({ length: count }, () => code.constant());
      for (const constant of constants) code.store(constant);
      return allocateAndCheck(code.program, allocateByColouring, 64).files[0];
    };
    const many = allocateConstants(3000);
    assert.deepEqual([many.rounds, many.slots, many.units <= 17], [1, 0, true]);
    // With a small graph, constants keep their registers as they do in the driver.
    assert.equal(allocateConstants(60).units, 60);
  });
});
