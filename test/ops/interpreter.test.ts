import assert from 'node:assert/strict';
import { RunError, StepLimitError } from '../../server/src/nir/environment';
import { floatToWord as f } from '../../server/src/ops/bits';
import { parseCase } from '../../server/src/run/nir/case';
import { createEnvironment } from '../../server/src/run/nir/seeded-environment';
import { nirRunner } from '../../server/src/run/runners';
import { shaderFrom } from '../support/nir';
import { firstDifference, isIdle } from '../support/outcomes';

function run(text, input = {}, waveSize = 32) {
  const shader = shaderFrom(text);
  return nirRunner(shader, shader, waveSize)(input, 1, 10_000);
}

/** Each of four lanes stores `%result` to its own word. */
function compute(body, { before = '', waveSize = 32, input = {} } = {}) {
  const text = `shader: MESA_SHADER_COMPUTE
    workgroup_size: 4, 1, 1
    ${before}
    decl_function main () (entrypoint)
    impl main {
    block b0:
    32 %lane = @load_local_invocation_index
    32 %own = ishl %lane, 2
    ${body}
    @store_ssbo (%result, 0, %own) (wrmask=x)
    }`;
  return run(text, { ...input, ssbo: { 0: [99, 99, 99, 99], 1: [10] } }, waveSize).ssbo[0];
}

describe('the NIR interpreter', () => {
  it('lets each lane leave a loop in its own round, and swaps phis at once', () => {
    const body = `
      loop {
        block b1:
        32 %i = phi b0: 0, b9: %next
        32 %result = phi b0: 5, b9: %other
        32 %other = phi b0: 7, b9: %result
        1 %done = uge %i, %lane
        if %done {
          break
        }
        block b9:
        32 %next = iadd %i, 1
      }`;
    assert.deepEqual(compute(body), [5, 7, 5, 7]);
  });

  it('runs a continue construct before each repeat, with registers', () => {
    const body = `
      32 %sum = @decl_reg (num_components=1, num_array_elems=0, bit_size=32)
      loop {
        32 %result = @load_reg (%sum) (base=0)
        1 %done = ult %lane, %result
        if %done {
          break
        }
        continue
      } continue {
        32 %more = iadd %result, 2
        @store_reg (%more, %sum) (base=0, wrmask=x)
      }`;
    assert.deepEqual(compute(body), [2, 2, 4, 4]);
  });

  it('makes every wave reach a barrier before any passes it', () => {
    const body = `
      @store_shared (%lane, %own) (base=0, wrmask=x)
      @barrier (execution_scope=WORKGROUP)
      32 %across = ixor %own, 12
      32 %result = @load_shared (%across) (base=0)`;
    assert.deepEqual(compute(body, { waveSize: 1 }), [3, 2, 1, 0]);
  });

  it('applies atomics in the order of the lanes, in either spelling', () => {
    assert.deepEqual(
      compute('32 %result = @ssbo_atomic (1, 0, %lane) (atomic_op=iadd)'),
      [10, 10, 11, 13],
    );
    assert.deepEqual(
      compute('32 %result = @ssbo_atomic_comp_swap (1, 0, 10, %lane)'),
      [10, 0, 0, 0],
    );
  });

  it('subtracts atomically, and elects with a true of any width', () => {
    assert.deepEqual(
      compute('32 %result = @ssbo_atomic (1, 0, %lane) (atomic_op=isub)'),
      [10, 10, 9, 7],
    );
    assert.deepEqual(compute('32 %result = @elect'), [0xffffffff, 0, 0, 0]);
  });

  it('reads zero beyond the end of a given buffer', () => {
    assert.deepEqual(
      compute('32 %result = @load_ubo (1, %own)', { input: { ubo: { 1: [4, 5] } } }),
      [4, 5, 0, 0],
    );
  });

  it('passes pointers to calls, returns early, and halts', () => {
    const before = `
      decl_function set (2 params)
      impl set {
        32 %pointer = @load_param (param_idx=0)
        32 %value = @load_param (param_idx=1)
        1 %skip = ieq %value, 1
        if %skip {
          return
        }
        1 %stop = ieq %value, 2
        if %stop {
          halt
        }
        32 %target = deref_cast (uint *)%pointer (shader_temp uint)
        @store_deref (%target, %value) (wrmask=x)
      }`;
    const body = `
      32 %table = deref_var &table (shader_temp uint[2])
      32 %entry = deref_array &(*%table)[1] (shader_temp uint)
      call set %entry, %lane
      32 %result = @load_deref (%entry)`;
    const table = 'decl_var INTERP_MODE_NONE uint[2] table = { { 0x00000028 }, { 0x00000029 } }';
    assert.deepEqual(compute(body, { before: `${table}\n${before}` }), [0, 41, 99, 3]);
  });

  it('takes derivatives across a quad, through discarded lanes', () => {
    const { outputs, discarded } = run(`
      32x4 %position = @load_frag_coord
      32 %x = fmul %position.x, 3.0
      32 %column = f2u32 %position.x
      32 %odd = iand %column, 1
      1 %drop = ine %odd, 0
      @demote_if (%drop)
      32 %across = @ddx (%x)
      32 %down = @ddy (%x)
      32x2 %both = vec2 %across, %down
      @store_output (%both, 0) (base=0, wrmask=xy, component=1, io location=FRAG_RESULT_DATA0 slots=1)`);
    assert.deepEqual(discarded, [1, 3, 5, 7]);
    assert.deepEqual(outputs.FRAG_RESULT_DATA0.slice(0, 2), [[0, f(3), 0, 0], null]);
  });

  it('records emitted vertices, from given inputs', () => {
    const { emitted } = run(
      `// nirls: stage=geometry
      32 %x = @load_per_vertex_input (2, 0) (base=0, component=1, io location=VARYING_SLOT_VAR3 slots=1)
      @store_output (%x, 0) (base=0, wrmask=x, component=0, io location=VARYING_SLOT_POS slots=1)
      @emit_vertex (stream_id=0)
      @end_primitive (stream_id=0)`,
      { inputs: { VARYING_SLOT_VAR3: [1, 2, 3, 4] } },
    );
    assert.deepEqual(emitted[0], [
      { stream: 0, outputs: { VARYING_SLOT_POS: [2, 0, 0, 0] } },
      { stream: 0, end: true },
    ]);
  });

  it('seeds a word as a small integer or as a float, by its use', () => {
    const body = (use) => `32 %word = @load_ubo (1, 20)\n32 %result = ${use}`;
    assert.ok(compute(body('iadd %word, 0'))[0] < 8);
    assert.ok(compute(body('fadd %word, 0.0'))[0] >= f(0.125));
  });

  it('says why it cannot go on', () => {
    assert.throws(() => run('loop {\n32 %a = iadd 1, 2\n}'), StepLimitError);
    assert.throws(() => run('@frobnicate (1)'), /frobnicate is an unknown operation/);
    assert.throws(() => run('32 %a = @ssbo_atomic (0, 0, 1) (atomic_op=ordered_add)'), RunError);
  });
});

describe('the seeded environment', () => {
  const environment = createEnvironment({ stage: 'fragment', header: new Map() } as never, {}, 1);
  const plain = {
    kind: 'sample',
    dimension: '2D',
    texture: 1,
    sampler: 1,
    coordinates: [f(0.25), f(0.5)],
  };
  const lookup = (change) => environment.lookup({ ...plain, ...change }, 0);

  it('gives a lookup a result that depends on each operand and on its role', () => {
    const roles = ['lod', 'bias', 'comparator', 'layer', 'texture', 'sampler'].map((role) => ({
      [role]: 2,
    }));
    const vectors = ['ddx', 'ddy', 'offsets', 'coordinates'].flatMap((role) => [
      { [role]: [1, 2] },
      { [role]: [2, 1] },
    ]);
    const changes = [{}, { lod: 0 }, { kind: 'gather' }, ...roles, ...vectors];
    assert.equal(new Set(changes.map(lookup)).size, changes.length);
  });

  it('ignores what the hardware cannot tell apart', () => {
    assert.equal(lookup({ offsets: [0, 16] }), lookup({}));
    assert.equal(lookup({ bias: 0xffc00001 }), lookup({ bias: f(NaN) }));
    assert.equal(
      lookup({ kind: 'fetch', coordinates: [5, 5], offsets: [1, 15] }),
      lookup({ kind: 'fetch', coordinates: [6, 4] }),
    );
  });

  it('finds the first difference, and tells small negative integers from NaNs', () => {
    const words = (...list) => ({ ssbo: { 0: list } });
    assert.equal(firstDifference(words(1, f(NaN)), words(1, 0xffc00001)), null);
    assert.equal(
      firstDifference(words(1, 0xffffffff), words(1, 0xfffffffe)),
      'ssbo.0[1]: 0xffffffff against 0xfffffffe',
    );
    assert.match(firstDifference(words(1), words(1, 0)), /nothing/);
    assert.equal(firstDifference({ ssbo: {} }, { ssbo: {}, outputs: { A: [[0, 0]] } }), null);
    assert.match(
      firstDifference({ ssbo: {} }, { ssbo: {}, outputs: { A: [[0, 1]] } }),
      /^outputs.A\[0\]\[1\]/,
    );
    assert.match(firstDifference({ ssbo: {} }, { ssbo: {}, discarded: [0] }), /^discarded/);
  });

  it('knows a run that put out nothing', () => {
    assert.ok(isIdle({ ssbo: {}, discarded: [0], outputs: { A: [null] } }));
    assert.ok(!isIdle({ ssbo: {}, outputs: { A: [null, [0, 0, 0, 0]] } }));
  });

  it('names what is wrong with a case', () => {
    assert.deepEqual(parseCase('{"runs": [{"ssbo": {"0": [-1]}, "expect": 1}]}'), [
      { ssbo: { 0: [0xffffffff] } },
    ]);
    assert.throws(() => parseCase('{"runs": ['), /not JSON/);
    assert.throws(() => parseCase('{}'), /"runs"/);
    assert.throws(() => parseCase('{"runs": [{"sbo": {}}]}'), /runs\[0\] has the key "sbo"/);
    assert.throws(
      () => parseCase('{"runs": [{"ubo": {"1": [1.5]}}]}'),
      /runs\[0\].ubo.1\[0\] is 1.5/,
    );
    assert.throws(() => parseCase('{"runs": [{"ubo": {"one": []}}]}'), /not a buffer index/);
  });
});
