/**
 * The guards that a file in cases/ cannot show: refusals, which leave no dump, decisions about a
 * whole shader, and capabilities that no target combines.
 */
import assert from 'node:assert/strict';
import { TooLarge } from '../../server/src/base/errors';
import { tryCompile } from '../support/compile';
import { assertSameOutcome, lowered } from './support';

const linesOf = (...lines) => lines.join('\n');
const named = (blocks, name) =>
  blocks.flatMap((block) => block.instructions).filter((each) => each.operation?.name === name);

describe('guards of outputs-at-end', () => {
  const indices = 'base=0, io location=VARYING_SLOT_VAR0 slots=2';
  const store = (value, offset = '0') => `@store_output (${value}, ${offset}) (${indices})`;
  const load = (name, offset = '0') => `32 ${name} = @load_output (${offset}) (${indices})`;
  const shaderOf = (stage, ...lines) =>
    linesOf(
      `// nirls: stage=${stage}`,
      '32 %word = @load_ubo (0, 0)',
      '32 %bit = iand %word, 1',
      '1 %odd = ine %bit, 0',
      ...lines,
    );

  const gathered = {
    'an output that is stored twice': [[store(1), store(2)], 1],
    'a store under a condition': [['if %odd {', store(1), '}'], 1],
    'a store at a computed offset': [[store(1, '%bit')], 2],
  };
  for (const [what, [lines, count]] of Object.entries(gathered)) {
    it(`gathers ${what}`, () => {
      const { blocks } = lowered(shaderOf('vertex', ...lines)).entry;
      assert.equal(named(blocks, 'store_output').length, count);
      assert.equal(named(blocks.slice(-1), 'store_output').length, count);
    });
  }

  it('makes a computed offset constant, even into one slot', () => {
    const text = shaderOf('vertex', store(1, '%bit').replace('slots=2', 'slots=1'));
    const [only] = named(lowered(text).entry.blocks, 'store_output');
    assert.deepEqual(only.sources[1].value.detail, [0]);
  });

  it('drops a store whose offset turns out to be past the end', () => {
    const text = shaderOf(
      'vertex',
      '32 %register = @decl_reg (num_components=1, num_array_elems=0, bit_size=32)',
      '@store_reg (2, %register)',
      '32 %past = @load_reg (%register)',
      store(1, '%past'),
    );
    assert.deepEqual(named(lowered(text).entry.blocks, 'store_output'), []);
  });

  it('leaves a store that is already the only one, in the last block', () => {
    const shader = lowered(shaderOf('vertex', store(1), '@store_ssbo (%word, 0, 0)'));
    assert.equal(shader.entry.blocks[0].instructions.at(-1).operation.name, 'store_ssbo');
  });

  for (const stage of ['geometry', 'tess_ctrl']) {
    it(`leaves the stores of a ${stage} shader, which others see before its end`, () => {
      const { blocks } = lowered(shaderOf(stage, store(1), store(2))).entry;
      assert.equal(named(blocks, 'store_output').length, 2);
    });
  }

  it('stores nothing in a last block that is never reached', () => {
    const { blocks } = lowered(shaderOf('vertex', 'loop {', store(1), '}')).entry;
    assert.deepEqual(named(blocks, 'store_output'), []);
  });

  it('reads back what was stored, and from the output itself what was not', () => {
    const text = shaderOf(
      'vertex',
      load('%before'),
      store(7),
      load('%after'),
      load('%unwritten', '1'),
      '32x3 %all = vec3 %before, %after, %unwritten',
      '@store_ssbo (%all, 0, 0)',
    );
    assert.equal(assertSameOutcome(text).ssbo[0][1], 7);
    assert.equal(named(lowered(text).entry.blocks, 'load_output').length, 2);
    assert.equal(named(lowered(text).entry.blocks, 'store_output').length, 1);
  });

  it('reads back a narrow value too', () => {
    const text = shaderOf(
      'vertex',
      '16 %half = u2u16 7',
      store('%half'),
      `16 %back = @load_output (0) (${indices})`,
      '@store_ssbo (%back, 0, 0)',
    );
    assert.deepEqual(named(lowered(text).entry.blocks, 'load_output'), []);
  });
});

describe('guards of lower-booleans', () => {
  it('runs when the only wide boolean is a comparison that is stored', () => {
    const text = `32 %word = @load_ubo (0, 0)
      32 %small = ult32 %word, 4
      @store_ssbo (%small, 0, 0)`;
    const { blocks } = lowered(text, { selects: () => true }).entry;
    assert.equal(named(blocks, 'ult').length, 1);
  });

  it('runs when the only wide boolean is a word that a branch reads', () => {
    const text = '32 %word = @load_ubo (0, 0)\nif %word {\n@store_ssbo (1, 0, 0)\n}';
    assert.equal(named(lowered(text).entry.blocks, 'ine').length, 1);
  });
});

describe('guards of inline', () => {
  it('runs without any call, to drop a function that nothing calls', () => {
    const { functions } = lowered(`decl_function unused (0 params)
      decl_function main (0 params) (entrypoint)
      impl unused {
        @store_ssbo (1, 0, 0)
      }
      impl main {
        @store_ssbo (2, 0, 0)
      }`);
    assert.equal(functions.length, 1);
  });

  it('refuses calls that would expand to over a million instructions', () => {
    const doubling = (levels) => {
      const names = Array.from({ length: levels }, (_, level) => `level${level}`);
      const bodyOf = (next) => (next ? `call ${next}\ncall ${next}` : '@store_ssbo (1, 0, 0)');
      return linesOf(
        'decl_function main (0 params) (entrypoint)',
        ...names.map((name) => `decl_function ${name} (0 params)`),
        ...['main', ...names].map((name, level) => `impl ${name} {\n${bodyOf(names[level])}\n}`),
      );
    };
    assert.equal(named(lowered(doubling(3)).entry.blocks, 'store_ssbo').length, 8);
    assert.throws(() => lowered(doubling(18)), TooLarge);
  });
});

describe('guards of fuse', () => {
  it('makes no ffma for a target that does not select one', () => {
    const text = `32x3 %in = @load_ubo (0, 0)
      32 %product = fmul %in.x, %in.y
      32 %sum = fadd %product, %in.z
      @store_ssbo (%sum, 0, 0)`;
    const fusions = (selects) =>
      named(lowered(text, { fusesMultiplyAdd: true, selects }).entry.blocks, 'ffma').length;
    assert.deepEqual([fusions(() => true), fusions(() => false)], [1, 0]);
  });
});

describe('guards of lower-jumps', () => {
  const skipping = (...lines) =>
    linesOf(
      '32 %word = @load_ubo (0, 0)',
      '1 %small = ult %word, 4',
      '1 %tiny = ult %word, 2',
      ...lines,
    );

  it('stops nesting after sixteen returns in a row', () => {
    const step = 'if %small {\nreturn\n}\n@store_ssbo (%word, 0, 0)';
    const depthAfter = (count) => {
      const { blocks } = lowered(skipping(...Array(count).fill(step))).entry;
      return Math.max(...blocks.map(({ ifDepth }) => ifDepth));
    };
    assert.equal(depthAfter(16), 16);
    assert.equal(depthAfter(30), depthAfter(20));
  });

  it('finds a continue when it is the only jump to lower, in a loop within an if', () => {
    const text = skipping(
      'if %small {\nloop {\n32 %turn = @ssbo_atomic (0, 0, 1) (atomic_op=iadd)',
      '1 %early = ult %turn, 2',
      'if %early {\ncontinue\n}',
      'break\n}\n}',
    );
    const input = { ubo: { 0: [3] }, ssbo: { 0: [0] } };
    assert.ok(assertSameOutcome(text, {}, input).ssbo[0][0] >= 3);
  });

  it('removes a continue construct that no continue leads to', () => {
    const text = skipping(
      'loop {\nif %small {\nbreak\n}',
      '} continue {\n@store_ssbo (%word, 0, 0)\n}',
    );
    const [, loop] = lowered(text).entry.body;
    assert.deepEqual(loop.continueArm, []);
  });

  it('guards a last block that does something', () => {
    const text = skipping('if %small {\nif %tiny {\nreturn\n}\n}', '@store_ssbo (7, 0, 0)');
    const stored = (word) =>
      assertSameOutcome(text, {}, { ubo: { 0: [word] }, ssbo: { 0: [0] } }).ssbo[0][0];
    assert.deepEqual([stored(1), stored(3)], [0, 7]);
  });
});

describe('guards of lower-variables', () => {
  it('names the vertex only for a variable that has one for each', () => {
    const { blocks } = lowered(`shader: MESA_SHADER_TESS_CTRL
      decl_var shader_in INTERP_MODE_NONE float[3] given (VARYING_SLOT_VAR0.x, 0, 0)
      decl_var shader_out INTERP_MODE_NONE float[3] passed (VARYING_SLOT_VAR0.x, 0, 0)
      decl_var patch shader_out INTERP_MODE_NONE float once (VARYING_SLOT_PATCH0.x, 1, 0)
      32 %id = @load_invocation_id
      32 %given = deref_var &given (shader_in float[3])
      32 %from = deref_array &(*%given)[%id] (shader_in float)
      32 %passed = deref_var &passed (shader_out float[3])
      32 %to = deref_array &(*%passed)[%id] (shader_out float)
      32 %once = deref_var &once (shader_out float)
      @copy_deref (%to, %from)
      @copy_deref (%once, %from)`).entry;
    const counts = ['load_per_vertex_input', 'store_per_vertex_output', 'store_output'].map(
      (name) => named(blocks, name).length,
    );
    assert.deepEqual(counts, [1, 1, 1]);
  });
});

describe('what the common passes refuse', () => {
  const variable = (mode, place = '(0, 0, 0)', type = 'uint') =>
    `decl_var ${mode} INTERP_MODE_NONE ${type} it ${place}
     32 %it = deref_var &it (${mode} ${type})`;
  const cast = (width, mode) => `${width} %pointer = @load_ubo (0, 0)
    ${width} %it = deref_cast (uint *)%pointer (${mode} uint)`;
  const read = '32 %value = @load_deref (%it)\n@store_ssbo (%value, 0, 0)';
  const write = '@store_deref (%it, 1) (wrmask=x)';
  const update = '32 %old = @deref_atomic (%it, 1) (atomic_op=iadd)';
  const passing = (width) => `decl_function callee (1 params)
    decl_function main (0 params) (entrypoint)
    impl callee {
      32 %parameter = @load_param (param_idx=0)
      @store_ssbo (%parameter, 0, 0)
    }
    impl main {
      ${width} %argument = @load_ubo (0, 0)
      call callee %argument
    }`;

  const refusals = [
    ['a store to an input', [variable('shader_in'), write], /stores to shader_in variables/],
    ['an atomic on an output', [variable('shader_out'), update], /to shader_out variables/],
    ['a load of an image variable', [variable('image'), read], /to image variables/],
    ['a store to a uniform buffer', [variable('ubo'), write], /to ubo memory/],
    ['a global variable, which has no address', [variable('global'), read], /to global memory/],
    ['a buffer pointer of one word', [cast('32', 'ssbo'), read], /to ssbo memory/],
    ['a shared pointer of two words', [cast('32x2', 'shared'), read], /to shared memory/],
    ['a pointer to an input', [cast('32', 'shader_in'), read], /to shader_in memory/],
    [
      'a pointer that an unknown operation gives',
      ['32 %it = @made_up_pointer', write],
      /chosen at run time/,
    ],
    [
      'an atomic on a temporary',
      ['decl_var INTERP_MODE_NONE uint it', '32 %it = deref_var &it (shader_temp uint)', update],
      /to shader_temp memory/,
    ],
    [
      'an unknown system value',
      [variable('system', '(SYSTEM_VALUE_MADE_UP, 0, 0)'), read],
      /system values such as it/,
    ],
    [
      'a store to a system value',
      [variable('system', '(SYSTEM_VALUE_SAMPLE_ID, 0, 0)'), write],
      /system values such as it/,
    ],
    [
      'a copy of a huge array',
      [variable('ssbo', '(0, 0, 0)', 'uint[1000000]'), '@copy_deref (%it, %it)'],
      /copies of arrays with over/,
    ],
    ['an argument of another width', [passing('16')], /do not match the parameters/],
    ['an argument with more lanes', [passing('32x2')], /do not match the parameters/],
    [
      'a store of 64-bit texels',
      [
        '32x4 %place = @load_ubo (0, 0)\n64 %texel = @load_ubo (0, 16)',
        '@image_store (0, %place, 0, %texel, 0) (image_dim=2D)',
      ],
      /64-bit texels/,
    ],
    [
      'an operation that has no rule at its width',
      ['64 %angle = @load_ubo (0, 0)\n64 %sine = fsin %angle\n@store_ssbo (%sine, 0, 0)'],
      /64-bit fsin operations/,
    ],
  ];
  for (const [what, lines, message] of refusals) {
    it(what, () => {
      const { result } = tryCompile(linesOf('shader: MESA_SHADER_FRAGMENT', ...lines));
      assert.equal(result.status, 'unsupported', JSON.stringify(result.diagnostics));
      assert.match(result.diagnostics.at(-1).message, message);
    });
  }

  it('packed halves of an output that is indexed, or that a patch shares', () => {
    const storing = (stage, offset, half) => `// nirls: stage=${stage}
      32 %index = @load_ubo (0, 0)
      16 %half = @load_ubo (0, 4)
      @store_output (%half, ${offset}) (base=0, io location=VARYING_SLOT_VAR0 slots=2 ${half})`;
    for (const [stage, offset] of [
      ['vertex', '%index'],
      ['tess_ctrl', '0'],
    ]) {
      assert.throws(() => lowered(storing(stage, offset, 'high_16bits')), /packed 16-bit outputs/);
      assert.doesNotThrow(() => lowered(storing(stage, offset, '')));
    }
  });

  it('a double as a source or as a result, on a target that has none', () => {
    for (const conversion of ['32 %out = f2i32 %long', '64 %out = i2f64 %word']) {
      const text = `64 %long = @load_ubo (0, 0)
        32 %word = @load_ubo (0, 8)
        ${conversion}
        @store_ssbo (%out, 0, 0)`;
      assert.throws(() => lowered(text, { doubles: false, selects: () => false }), /64-bit floats/);
    }
  });
});
