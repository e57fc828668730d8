/** NIR as commit messages, tests and other releases of Mesa's printer have it. */
import assert from 'node:assert/strict';
import { parseDocument } from '../../server/src/front/text/document';
import { targets } from '../../server/src/targets';
import { compileAndCompare, tryCompile } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { codesOf, dump, eachLine, printed } from './fixtures';

const outcomeOf = (text, settings = {}) => [
  tryCompile(text, settings).result.status,
  ...new Set(codesOf(text)),
];
const codeOf = (text, settings = {}) =>
  compileAndCompare(text, settings).result.listing.map((line) => line.text);

const lookup = (operands) => `32x2 %0 = @load_frag_coord_xy
32x4 %1 = (float32)tex ${operands}
@store_output (%1, 0) (base=0)`;
const plain = '%0 (coord), 0 (texture), 0 (sampler)';

describe('NIR in source code', () => {
  const body = dump.slice(dump.indexOf('impl'));
  const commented = (text) =>
    `int x;\n/* The pass gives\n *\n${eachLine(text, (line) => ` *  ${line}`)}\n */\nvoid f() {\n}\n`;

  it('is read from a C comment, with or without its header', () => {
    for (const text of [dump, body]) {
      assert.equal(parseDocument(commented(text)).shaders.length, 1);
      assert.equal(printed(commented(text)), printed(text));
    }
  });

  it('stays commented out beside a shader, or without a margin', () => {
    const live = '32 %a = undefined\n';
    assert.equal(printed(`/*\n * 32 %a = fneg 1.0\n */\n${live}`), printed(live));
    assert.equal(parseDocument(`/*\n${live}*/\n`).shaders.length, 0);
  });

  it('is read from a C++ raw string, however that opens and closes', () => {
    for (const text of [dump, body]) {
      for (const [opening, closing] of [
        ['check(R"(', ')");'],
        ['auto text = R"nir(\n', '\n  )nir";'],
      ]) {
        const test = `TEST(a, b)\n{\n${opening}${text.trimEnd()}${closing}\n}\n`;
        assert.equal(printed(test), printed(text));
      }
    }
  });
});

describe('a function without its declarations', () => {
  const body = `32 %0 = deref_var &corner (shader_in vec4)
32x4 %1 = @load_deref (%0)
32 %2 = deref_var &tint (uniform vec4)
32x4 %3 = @load_deref (%2)
32 %4 = deref_var &shade (shader_out vec4)
@store_deref (%4, %3)
32 %5 = deref_var &gl_Position (shader_out vec4)
@store_deref (%5, %1)`;
  const declarations = `decl_var shader_in INTERP_MODE_NONE vec4 corner (VERT_ATTRIB_GENERIC0, 0, 0)
decl_var uniform INTERP_MODE_NONE vec4 tint (0, 0, 0)
decl_var shader_out INTERP_MODE_NONE vec4 shade (VARYING_SLOT_VAR0, 0, 0)
decl_var shader_out INTERP_MODE_NONE vec4 gl_Position (VARYING_SLOT_POS, 0, 0)\n`;

  it('compiles as with them, and says what it assumed', () => {
    assert.deepEqual(codeOf(body), codeOf(declarations + body));
    assert.deepEqual(codesOf(body), Array(4).fill('undeclared-variable'));
  });

  it('is an error in typed text, or beside declarations of the same mode', () => {
    assert.deepEqual(codesOf('32 %place = deref_var &corner (shader_in vec4)'), [
      'undefined-value',
    ]);
    assert.deepEqual(codesOf(declarations + body.replace('&tint', '&tnit')), ['undefined-value']);
  });
});

describe('older syntax', () => {
  const indicesOf = (line) =>
    shaderFrom(
      `// nirls: stage=vertex\nvec1 32 ssa_0 = undefined\nvec4 32 ssa_1 = undefined\n${line}`,
    ).entry.blocks[0].instructions.at(-1).detail;

  it('names indices by their position', () => {
    assert.deepEqual(indicesOf('intrinsic store_output (ssa_0, ssa_0) (2, 1, 3, 160, 161)'), {
      base: 2,
      wrmask: 1,
      component: 3,
      location: 33,
      slots: 1,
    });
    assert.deepEqual(indicesOf('intrinsic store_ssbo (ssa_1, ssa_0, ssa_0) (5, 0, 4, 0)'), {
      wrmask: 5,
    });
  });

  it('is approximate where their order is not known, and an error in new syntax', () => {
    const reduce = (indices) =>
      `vec1 32 ssa_0 = undefined\nvec1 32 ssa_1 = intrinsic reduce (ssa_0) (${indices})`;
    assert.deepEqual(outcomeOf(reduce('212, 0')), ['approximate', 'unknown-op']);
    assert.deepEqual(codesOf('intrinsic discard () (0)'), []);
    assert.deepEqual(codesOf('32 %a = @load_input (0) (2)'), ['syntax']);
  });

  it('may have no bit sizes and no offsets, which typed text must have', () => {
    const text = `decl_overload main returning void
impl main {
decl_reg vec2 r0
vec2 ssa_0 = intrinsic load_uniform () () (3)
r0 = fmov -ssa_0
vec2 ssa_1 = f2i r0
vec2 ssa_2 = i2f ssa_1
intrinsic store_output (ssa_2) () (0)
}`;
    const today = `32x2 %a = @load_uniform (0) (base=3)
32x2 %b = fneg %a
32x2 %c = f2i32 %b
32x2 %d = i2f32 %c
@store_output (%d, 0) (base=0)`;
    assert.deepEqual(codeOf(text), codeOf(today));
    assert.deepEqual(codesOf('vec2 %a = undefined'), ['syntax']);
    assert.deepEqual(codesOf('32 %a = @load_uniform (base=3)'), ['invalid-ir']);
  });

  const variables = `decl_var uniform INTERP_QUALIFIER_NONE samplerCube sky (0, 0, 0)
decl_var shader_in INTERP_QUALIFIER_FLAT vec3[2] rays (VARYING_SLOT_VAR0, 0, 0)
decl_var shader_out INTERP_QUALIFIER_NONE vec4 colour (FRAG_RESULT_DATA0, 0, 0)\n`;
  const named = `${variables}vec3 32 ssa_0 = intrinsic load_var () (rays[1]) ()
vec4 32 ssa_1 = tex ssa_0 (coord), sky (texture)sky (sampler),
intrinsic store_var (ssa_1) (colour) (7)`;

  it('names variables in intrinsics and lookups', () => {
    const today = `${variables.replaceAll('QUALIFIER', 'MODE')}32 %rays = deref_var &rays (shader_in vec3[2])
32 %second = deref_array &(*%rays)[1] (shader_in vec3)
32x3 %ray = @load_deref (%second)
32x4 %texel = tex %ray (coord), 0 (texture), 0 (sampler), Cube
32 %colour = deref_var &colour (shader_out vec4)
@store_deref (%colour, %texel) (wrmask=xyz)`;
    assert.deepEqual(codeOf(named), codeOf(today));
  });

  it('is approximate where such a name is not one that can be followed', () => {
    for (const [written, changed] of [
      ['rays[1]', 'rays[1][0]'],
      ['rays[1]', 'others[1]'],
      ['sky (texture)', 'sea (texture)'],
    ]) {
      assert.deepEqual(outcomeOf(named.replace(written, changed)), ['approximate', 'unknown-op']);
    }
  });

  it('alone may end a lookup with a comma', () => {
    assert.deepEqual(codesOf(lookup(`${plain},`)), ['syntax']);
  });
});

describe("the branches of today's printer", () => {
  it('add words to a lookup that change nothing', () => {
    for (const operands of [
      `(pre-dispatchable) ${plain}`,
      `${plain}, backend_flags=0x10, 2D`,
      `${plain}, 4 (texture array size), input attachment`,
      `${plain} (pass_flags: 0x3) // nirls: dim=2D`,
    ]) {
      assert.deepEqual(codeOf(lookup(operands)), codeOf(lookup(plain)), operands);
    }
  });

  it('add pass flags to any instruction', () => {
    const flagged = eachLine(dump, (line) =>
      / = |@|break/.test(line) ? `${line} (pass_flags: 0x1)` : line,
    );
    assert.equal(printed(flagged), printed(dump));
    assert.match(printed('32 %0 = fadd 1.0, 2.0 // exact (pass_flags: 0x1)'), /fadd!|exact/);
  });

  it('list the members of a struct', () => {
    const struct = 'struct Lamp {\n   vec3 at;\n   float[2] fade;\n}\n';
    assert.equal(printed(dump.replace(/^decl_/m, `${struct}$&`)), printed(dump));
  });

  it('make a call through a pointer an unknown operation', () => {
    const text = 'impl visit {\n}\nimpl main {\n64 %0 = undefined\ncall visit (indirect %0)\n}';
    assert.deepEqual(outcomeOf(text), ['approximate', 'unknown-op']);
  });

  it('print an empty write mask, which is invalid', () => {
    assert.deepEqual(outcomeOf('@store_shared (1, 0) (wrmask=, base=0)'), [
      'invalid',
      'invalid-ir',
    ]);
  });

  it('print goto, which is refused once', () => {
    const text = '1 %0 = undefined\ngoto b1 if %0 else b2\nblock b1:\ngoto b2\nblock b2:';
    assert.deepEqual(
      [tryCompile(text).result.status, codesOf(text)],
      ['unsupported', ['unsupported']],
    );
  });
});

describe('a suffix or a role that is not known', () => {
  it('makes an unknown operation', () => {
    for (const text of [
      '32 %a = fadd.wide 1.0, 2.0',
      '32 %a = fadd 1.0, 2.0 (latency: 4)',
      'loop {\nbreak (hint: rare)\n}',
      lookup(`${plain}, 0 (texture_3_handle)`),
      lookup(`${plain}, 0 (box size)`),
      lookup(`(speculative) ${plain}`),
    ]) {
      assert.deepEqual(outcomeOf(text), ['approximate', 'unknown-op'], text);
    }
  });

  it('stays an error where it is a slip for one that is', () => {
    for (const text of ['32 %a = fadd.stat 1.0, 2.0', lookup(plain.replace('coord', 'cord'))]) {
      assert.equal(tryCompile(text).result.status, 'invalid', text);
    }
  });

  it('is no such thing in a comment', () => {
    assert.deepEqual(codesOf('32 %a = fadd 1.0, 2.0 // three (note: exact)'), []);
  });
});

describe('common intrinsics', () => {
  it('keep a value alive with use, at no cost in code', () => {
    const text = (uses) => `32x4 %in = @load_input (0) (io location=VERT_ATTRIB_POS)
32x4 %product = fmul %in, %in
${uses}`;
    for (const { name: target } of targets) {
      const [none, one, two] = ['', '@use (%product)', '@use (%product)\n@use (%product.x)'].map(
        (uses) => compileAndCompare(text(uses), { target }).stats.inst,
      );
      assert.ok(one > none, target);
      assert.equal(two, one, target);
    }
  });

  it('give the first two lanes of a position', () => {
    for (const name of ['frag_coord', 'tess_coord']) {
      const stored = '\n@store_output (%at.xy, 0) (base=0)';
      assert.deepEqual(
        codeOf(`32x2 %at = @load_${name}_xy${stored}`),
        codeOf(`32x3 %at = @load_${name}${stored}`),
      );
    }
  });

  it('reach a buffer behind a descriptor of any width, with approximate figures', () => {
    const store = (width, pointer) => `// nirls: stage=compute
${width} %descriptor = ${pointer}
${width} %block = deref_cast (Sums *)%descriptor (ssbo Sums)
${width} %total = deref_struct &%block->total (ssbo uint)
@store_deref (%total, 1)`;
    for (const width of ['32', '32x2', '32x3', '32x4']) {
      assert.equal(outcomeOf(store(width, '@load_vulkan_descriptor (0)'))[0], 'approximate');
    }
    assert.equal(outcomeOf(store('32x3', '@load_ubo (0, 0)'))[0], 'unsupported');
  });
});
