/** Scheduling for latency, and the estimates of cycles. */
import assert from 'node:assert/strict';
import { compileAndCompare, compileText } from '../support/compile';
import { lines } from '../support/lines';
import { compute, keep } from './samples';

const target = 'navi21';

function compile(body: string, settings = {}, lanes = 64) {
  const { result, stats } = compileAndCompare(compute(body, lanes), { target, ...settings });
  const code = result.listing!.map(({ text }) => text.trim());
  return { result, stats, code };
}

const positionsOf = (code: string[], pattern: RegExp) =>
  code.flatMap((text, position) => (pattern.test(text) ? [position] : []));

/** Each load is used at once, so that in this order few registers are live. */
const loadsInTurn = (count: number, access = 'readonly|reorderable') =>
  `32x4 %sum0 = mov %x.xxxx
${lines(
  count,
  (index) => `32 %at${index} = iadd %at, ${1024 * index}
32x4 %loaded${index} = @load_ssbo (1, %at${index}) (access=${access}, align_mul=16)
32x4 %sum${index + 1} = imul %sum${index}, %loaded${index}`,
)}
@store_ssbo (%sum${count}, 0, %at)`;

describe('hiding latency', () => {
  it('joins two loads across a little work, but holds none back for a long chain', () => {
    const gapAcross = (length: number) => {
      const { code } = compile(`32 %first = @load_ssbo (1, %at) (access=readonly|reorderable)
        32 %link0 = ineg %at
        ${lines(length, (index) => `32 %link${index + 1} = imul %link${index}, %x`)}
        32 %place = iand %link${length}, 60
        32 %second = @load_ssbo (1, %place) (access=readonly|reorderable)
        ${keep('%first', '%second')}`);
      const [first, second] = positionsOf(code, /^buffer_load/);
      return second - first;
    };
    assert.equal(gapAcross(1), 1);
    assert.ok(gapAcross(30) > 30);
  });

  it('starts loads together, which costs registers and leaves the demand as it was', () => {
    const [on, off] = [[], ['hide-latency']].map((disable) => compile(loadsInTurn(4), { disable }));
    const [firstUse] = positionsOf(on.code, /s_waitcnt vmcnt/);
    assert.deepEqual(
      positionsOf(on.code, /buffer_load_dwordx4/).map((position) => position < firstUse),
      [true, true, true, true],
    );
    assert.equal(positionsOf(off.code, /s_waitcnt vmcnt\(0\)/).length, 4);
    assert.equal(on.stats.demand, off.stats.demand);
    assert.ok(on.stats.gpr > off.stats.gpr + 8);
    assert.ok(on.stats.latency! < off.stats.latency! / 2);
  });

  it('waits only for the load that is needed next', () => {
    const counts = compile(loadsInTurn(4)).code.flatMap(
      (text) => /vmcnt\((\d)\)/.exec(text)?.[1] ?? [],
    );
    assert.deepEqual(counts, ['3', '2', '1', '0']);
  });

  it("stops at the driver's ceiling, and at the budget", () => {
    const { stats } = compile(loadsInTurn(20));
    assert.ok(stats.demand <= 27 && stats.gpr > 24 && stats.gpr <= 32, JSON.stringify(stats));
    const { gpr, spills } = compile(loadsInTurn(20), { maxRegisters: 20 }).stats;
    assert.ok(gpr <= 20 && spills === 0);
  });

  it('gives the demand at which each step of occupancy is kept', () => {
    const steps = (settings) =>
      compileText('@store_output (1.0, 0) (base=0)', { target, ...settings })
        .result.pressure!.occupancySteps.slice(0, 6)
        .map(({ registers, demand }) => [registers, demand]);
    assert.deepEqual(steps({}), [
      [32, 27],
      [40, 34],
      [48, 39],
      [56, 44],
      [64, undefined],
      [72, undefined],
    ]);
    assert.deepEqual(steps({ disable: ['hide-latency'] })[1], [40, undefined]);
  });

  const obstacles = {
    'a store that may write what it reads': ['@store_ssbo (%x, 1, %at)', /buffer_store/],
    'a barrier': [
      '@barrier (execution_scope=WORKGROUP, memory_scope=DEVICE, mem_semantics=ACQ|REL, mem_modes=ssbo)',
      /s_barrier/,
    ],
    'an atomic': ['32 %old = @ssbo_atomic (1, %at, %x) (atomic_op=iadd)', /buffer_atomic/],
  } as const;
  for (const [name, [statement, pattern]] of Object.entries(obstacles)) {
    it(`moves no load across ${name}`, () => {
      const { result } = compileAndCompare(
        compute(`${statement}\n32 %loaded = @load_ssbo (1, %at) (access=none)\n${keep('%loaded')}`),
        { target },
      );
      const code = result.listing!.map(({ text }) => text);
      assert.ok(positionsOf(code, pattern)[0] < positionsOf(code, /^\s*buffer_load/)[0]);
    });
  }

  it('moves no store to other memory down across a barrier', () => {
    const { code } = compile(
      `@store_shared (%x, %at)\n@barrier (execution_scope=WORKGROUP)\n32 %loaded = @load_ssbo (1, %at)\n${keep('%loaded')}`,
      {},
      70,
    );
    assert.ok(positionsOf(code, /^ds_write/)[0] < positionsOf(code, /^s_barrier/)[0]);
  });

  it('waits for a load that reaches its reader only round two loops', () => {
    compile(`loop {
      block b1:
      32 %round = phi b0: 0, b6: %nextRound
      32 %sum = phi b0: 0, b6: %nextSum
      32 %carried = phi b0: 0, b6: %last
      32 %nextSum = iadd %sum, %carried
      32 %nextRound = iadd %round, 1
      1 %finished = ige %round, 3
      if %finished {
        break
      }
      block b2:
      loop {
        block b3:
        32 %step = phi b2: 0, b4: %nextStep
        32 %last = phi b2: %x, b4: %loaded
        1 %done = ige %step, 2
        if %done {
          break
        }
        block b4:
        32 %nextStep = iadd %step, 1
        32 %loaded = @load_ssbo (1, %at)
      }
      block b6:
    }
    ${keep('%nextSum')}`);
  });

  it('does move a load of memory that nothing writes across a store', () => {
    const { code } = compile(
      `@store_ssbo (%x, 2, %at)\n32 %loaded = @load_ssbo (1, %at) (access=readonly|reorderable)\n${keep('%loaded')}`,
    );
    assert.ok(positionsOf(code, /^buffer_load/)[0] < positionsOf(code, /^buffer_store/)[0]);
  });
});

describe('the estimates of cycles', () => {
  /** Each operation reads the one before it. */
  const chain = (name: string, count: number) =>
    `32 %link0 = u2f32 %id
${lines(count, (index) => `32 %link${index + 1} = ${name} %link${index}`)}
${keep(`%link${count}`)}`;
  const estimate = (body: string, enable: string[] = []) =>
    compileText(compute(body, 64), { target, enable, disable: ['algebra'] }).result;
  const latencyOfTen = (name: string) =>
    estimate(chain(name, 30), ['wave32']).stats!.latency! -
    estimate(chain(name, 20), ['wave32']).stats!.latency!;

  it('charge a dependent operation 5 cycles, and a transcendental one 10', () => {
    assert.deepEqual(['ffract', 'fexp2'].map(latencyOfTen), [50, 100]);
  });

  it('count a block in a loop 8 times, and one in a divergent if for three quarters', () => {
    const cost = (wrap: (body: string) => string) =>
      estimate(wrap(chain('ffract', 60)), ['wave32']).stats!.latency! -
      estimate(wrap(chain('ffract', 20)), ['wave32']).stats!.latency!;
    const inLoop = (body: string) =>
      `loop {\n32 %seen = @load_shared (%at)\n${body.replace('u2f32 %id', 'u2f32 %seen')}\n1 %done = ieq %seen, 0\nif %done {\nbreak\n}\n}`;
    const inIf = (body: string) => `1 %some = ilt %x, 0\nif %some {\n${body}\n}`;
    assert.deepEqual([(body) => body, inLoop, inIf].map(cost), [200, 1600, 150]);
  });

  it('name the unit that limits the shader', () => {
    const chasing = `32 %next0 = mov %at\n${lines(8, (index) => `32 %next${index + 1} = @load_ssbo (1, %next${index})`)}\n${keep('%next8')}`;
    assert.deepEqual(
      [chain('ffract', 400), chain('fexp2', 400), chasing].map((body) => estimate(body).bottleneck),
      ['alu', 'transcendental', 'memory'],
    );
  });

  it('charge the lanes that a workgroup leaves empty', () => {
    const [full, partial] = [128, 96].map(
      (lanes) =>
        compileText(compute(chain('fexp2', 400), lanes), { target, disable: ['algebra'] }).stats
          .inverseThroughput!,
    );
    assert.equal(partial, Math.round((full * 4) / 3));
  });

  it('are absent on a target without a model of timing', () => {
    const { stats, bottleneck } = compileText(compute(keep('%x'))).result;
    assert.deepEqual([stats!.latency, stats!.waveSize, bottleneck], [undefined, undefined, null]);
  });
});
