import assert from 'node:assert/strict';
import { forEachInstruction } from '../../server/src/nir/queries';
import { lowerRegisters } from '../../server/src/passes/lower/registers';
import { compileAndCompare, tryCompile } from '../support/compile';
import { lines } from '../support/lines';
import { shaderFrom } from '../support/nir';
import { exactTarget } from './support';

const declare = (name) =>
  `32 %${name} = @decl_reg () (num_components=1, num_array_elems=0, bit_size=32, divergent=1)`;

/** Each step of the inner loop writes a register of its own, and only `kept` outlives the loop. */
const manyBreaks = (steps) => `// nirls: stage=vertex
  32 %id = @load_vertex_id
  ${declare('kept')}
  ${lines(steps, (step) => declare(`own${step}`))}
  @store_reg (%id, %kept) (wrmask=x)
  loop {
    loop {
      ${lines(
        steps,
        (step) => `32 %old${step} = @load_reg (%kept)
          32 %new${step} = iadd %old${step}, 3
          @store_reg (%new${step}, %own${step}) (wrmask=x)
          1 %stop${step} = ult 20, %new${step}
          if %stop${step} {
            break
          }
          32 %again${step} = @load_reg (%own${step})
          @store_reg (%again${step}, %kept) (wrmask=x)`,
      )}
    }
    32 %last = @load_reg (%kept)
    32 %next = iadd %last, 1
    @store_reg (%next, %kept) (wrmask=x)
    1 %done = ult 22, %next
    if %done {
      break
    }
  }
  32 %result = @load_reg (%kept)
  32 %offset = ishl %id, 2
  @store_ssbo (%result, 0, %offset) (wrmask=x)`;

/** Each function calls the next from inside `depth` ifs. */
const nestedCalls = (functions, depth) => `shader: MESA_SHADER_FRAGMENT
  ${lines(functions, (at) => `decl_function f${at} (0 params)${at ? '' : ' (entrypoint)'}`)}
  ${lines(
    functions,
    (at) => `impl f${at} {
      ${'if true {\n'.repeat(depth)}
      ${at + 1 < functions ? `call f${at + 1}` : '@demote'}
      ${'}\n'.repeat(depth)}
    }`,
  )}`;

describe('large shaders', () => {
  it('get phis after a nested loop only for the registers that are live there', () => {
    const shader = shaderFrom(manyBreaks(50));
    lowerRegisters.run(shader, { capabilities: exactTarget });
    let widePhis = 0;
    forEachInstruction(shader, ({ kind, sources }) => {
      if (kind === 'phi' && sources.length === 50) widePhis++;
    });
    assert.equal(widePhis, 1);
    for (const target of ['gm107', 'hsw']) compileAndCompare(manyBreaks(4), { target });
  });

  it('may nest 1,000 deep once their calls are inlined, and no deeper', () => {
    assert.equal(tryCompile(nestedCalls(2, 500)).result.status, 'ok');
    const { status, diagnostics } = tryCompile(nestedCalls(2, 501)).result;
    assert.deepEqual([status, diagnostics.map(({ code }) => code)], ['invalid', ['too-large']]);
  });
});
