import assert from 'node:assert/strict';
import fc from 'fast-check';
import { propertyRuns } from '../support/property-runs';
import { randomFlow } from './random-flow';
import { assertSameOutcome, lowered, switches } from './support';

describe('lowering of control flow', () => {
  it('keeps the outcome of random jumps, calls, variables and registers, with any switches', () => {
    const options = fc.record({
      disable: fc.oneof(fc.constant([]), fc.subarray(switches)),
      vectors: fc.boolean(),
      outputsAtEnd: fc.boolean(),
    });
    fc.assert(
      fc.property(randomFlow, options, (text, chosen) => void assertSameOutcome(text, chosen)),
      propertyRuns(30),
    );
  });

  it('does not nest a long run of returns as deep as it is long', () => {
    const steps = Array.from(
      { length: 60 },
      (_, step) => `1 %stop${step} = ieq %id, ${step % 2 ? step : step + 100}
        if %stop${step} {
          return
        }
        32 %sum${step + 1} = iadd %sum${step}, %id
        @store_ssbo (%sum${step + 1}, 0, %offset) (wrmask=x)`,
    );
    const text = `shader: MESA_SHADER_COMPUTE
      workgroup_size: 32, 1, 1
      32 %id = @load_local_invocation_index
      32 %offset = ishl %id, 2
      32 %sum0 = iadd %id, 1
      ${steps.join('\n')}`;
    assert.equal(assertSameOutcome(text).ssbo[0][31], 32 + 31 * 31);
    assert.ok(lowered(text).entry.blocks.every((block) => block.ifDepth < 20));
  });

  const calling = (body) => `shader: MESA_SHADER_COMPUTE
    decl_function add_to (2 params)
    decl_function main (0 params) (entrypoint)
    impl add_to {
      decl_var INTERP_MODE_NONE uint bonus = { 0x000003e8 }
      32 %pointer = @load_param (param_idx=0)
      32 %amount = @load_param (param_idx=1)
      32 %total = deref_cast (uint *)%pointer (function_temp uint)
      32 %old = @load_deref (%total)
      32 %new = iadd %old, %amount
      @store_deref (%total, %new) (wrmask=x)
      ${body}
    }
    impl main {
      decl_var INTERP_MODE_NONE uint total = { 0x00000005 }
      32 %variable = deref_var &total (function_temp uint)
      call add_to %variable, 10
      call add_to %variable, 100
      32 %result = @load_deref (%variable)
      @store_ssbo (%result, 0, 0) (wrmask=x)
    }`;

  it('promotes a variable that is passed by pointer', () => {
    const store = lowered(calling('')).entry.blocks[0].instructions.at(-1);
    assert.deepEqual(store.sources[0].value.detail, [115]);
  });

  it("initialises a callee's locals on each call", () => {
    const text = calling(`32 %bonus = deref_var &bonus (function_temp uint)
      32 %extra = @load_deref (%bonus)
      32 %more = iadd %new, %extra
      @store_deref (%total, %more) (wrmask=x)
      @store_deref (%bonus, 0) (wrmask=x)`);
    const store = lowered(text).entry.blocks[0].instructions.at(-1);
    assert.deepEqual(store.sources[0].value.detail, [2115]);
    assertSameOutcome(text);
  });
});
