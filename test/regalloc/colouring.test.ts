import assert from 'node:assert/strict';
import { compileAndCompare, compileText, example, tryCompile } from '../support/compile';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const compute = (...lines) =>
  [
    '// nirls: stage=compute',
    '32x3 %id = @load_local_invocation_id',
    '32 %at = ishl %id.x, 2',
    ...lines,
  ].join('\n');
const store = (value, index) => `@store_shared (${value}, %at) (base=${4096 * index}, wrmask=x)`;

/** A loop whose phis pass their values round in a ring, so that each edge is one long cycle. */
function ring(count) {
  return compute(
    'block entry:',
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
  )
    .replace('block entry:\n', '')
    .replace('32x3', 'block entry:\n32x3');
}

describe('the colouring allocator', () => {
  it('needs the last resort for many live tuples, and says that the driver may fail', () => {
    const { result } = tryCompile(example('last-resort'), { disable: ['soft-spill'] });
    assert.equal(result.failure?.cause, 'no-candidates');
    assert.ok(result.failure.stuck.some(({ reason }) => reason === 'constrained-tuple'));

    const rescued = compileAndCompare(example('last-resort')).result;
    assert.equal(rescued.driverRisk?.lastResort, true);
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
      ['failed', 'instruction', 3, 5],
    );
  });
});
