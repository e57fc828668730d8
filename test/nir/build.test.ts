import assert from 'node:assert/strict';
import { readSettingsComment } from '../../server/src/compile/settings';
import { parseDocument } from '../../server/src/front/text/document';
import { computeDominance } from '../../server/src/nir/dominance';
import { slotOf } from '../../server/src/nir/io-slots';
import { shapeName } from '../../server/src/nir/texture-shapes';
import { validateShader } from '../../server/src/nir/validate/validate';
import { shaderFrom } from '../support/nir';
import { dump, findings, oldDump, printed } from '../text/fixtures';

const values =
  '32 %f = undefined\n32x2 %uv = undefined\n32x3 %uvw = undefined\n16 %h = undefined\n64 %d = undefined\n1 %c = undefined\n';
const instructionsOf = (text) =>
  shaderFrom(text).entry.blocks.flatMap((block) => block.instructions);
const last = (text) => instructionsOf(values + text).at(-1);

describe('a literal', () => {
  const cases = {
    '32 %r = fmul %f, 2': 0x40000000,
    '32 %r = fmul %f, -0.0': 0x80000000,
    '32 %r = fmul %f, 0x10': 16,
    '32 %r = fmin %f, -inf': 0xff800000,
    '32 %r = iadd %f, -2': 0xfffffffe,
    '16 %r = fadd %h, 1.5': 0x3e00,
    '1 %r = flt %d, 1': 0x3ff0000000000000n,
    '64 %r = ishl %d, 3': 3,
    '32 %r = bcsel %c, 0.5, 1': 0x3f000000,
    '32 %r = bcsel %c, 7, 1': 7,
    '1 %r = ixor %c, true': 1,
    '@store_output (1, 0) (src_type=float32)': 0x3f800000,
    '32x4 %r = txl %uv (coord), 2 (lod), 0 (texture)': 0x40000000,
    '32x4 %r = txf %uv (coord), 2 (lod), 0 (texture)': 2,
  };
  for (const [line, bits] of Object.entries(cases)) {
    it(`is typed by its place in ${line}`, () => {
      assert.deepEqual(
        last(line).sources.find(({ value }) => value.kind === 'constant').value.detail,
        [bits],
      );
    });
  }

  it('in a phi is made in the predecessor, which an omitted else takes from before the if', () => {
    const phi = last('block top:\nif %c {\nblock arm:\n}\n32 %r = phi top: 1.0, arm: %f');
    assert.deepEqual(
      phi.detail.map(({ index }) => index),
      [2, 1],
    );
    assert.equal(phi.sources[0].value.block, phi.detail[0]);
  });
});

describe('building', () => {
  it('fills in what was left out', () => {
    assert.equal(last('@store_ssbo (%uvw, 0, 0)').detail.wrmask, 7);
    assert.equal(shaderFrom(values).info.stage, 'fragment');
    assert.equal(shaderFrom(`// nirls: stage=compute\n${values}`).info.stage, 'compute');
    assert.deepEqual(shaderFrom(`workgroup_size: 8, 4\n${values}`).info.workgroupSize, [8, 4, 1]);
  });

  it('reports a misspelt stage', () => {
    const [syntax] = parseDocument(`// nirls: stage=vertx\n${values}`).shaders;
    assert.deepEqual(
      readSettingsComment(syntax).diagnostics.map(({ suggestion }) => suggestion),
      ['vertex'],
    );
  });

  it('reads exactness from either spelling, and not from prose', () => {
    const exact = [
      'fadd! %f, %f',
      'fadd %f, %f // exact, preserve:nan',
      'fadd %f, %f // not exact',
    ];
    assert.deepEqual(
      exact.map((operation) => last(`32 %r = ${operation}`).exact),
      [true, true, false],
    );
  });

  it('tells a debug name from a swizzle', () => {
    const { sources } = last('32x2 %1.xy = undefined\n32x2 %2 = fadd %1.xy, %1.xy.yx');
    assert.deepEqual(
      sources.map(({ swizzle }) => swizzle),
      [
        [0, 1],
        [1, 0],
      ],
    );
  });

  it('leaves out what a block comment holds', () => {
    assert.equal(last('/* off:\n@demote\n*/').kind, 'undefined');
  });

  it('turns old registers and modifiers into instructions', () => {
    const instructions = instructionsOf(oldDump).slice(4);
    const names = instructions.map(({ operation }) => operation.name).join(' ');
    assert.equal(
      names,
      'fneg fabs fadd fsat store_reg load_reg mov store_reg_indirect load_reg store_output',
    );
    assert.deepEqual(
      [instructions[4].detail.wrmask, instructions[4].sources[0].swizzle],
      [5, [0, 0, 1, 0]],
    );
    assert.equal(instructions[7].detail.base, 2);
  });

  it('reads the names and booleans of 2018', () => {
    const text =
      'vec1 32 ssa_0 = load_const (0x0 /* 0.0 */)\nvec1 32 ssa_1 = fne ssa_0, ssa_0\nvec1 32 ssa_2 = bcsel ssa_1, ssa_0, ssa_0';
    assert.deepEqual(
      instructionsOf(text)
        .slice(1)
        .map(({ operation }) => operation.name),
      ['fne32', 'b32csel'],
    );
  });

  it('prints every kind of instruction so that it reads back', () => {
    const text = `decl_var shader_out vec2[2] colours (VARYING_SLOT_VAR0.zw, 1, 0)
      decl_function helper (32, 32x2 second)
      impl helper {
        32x8 %wide = @load_param (param_idx=1)
        32x2 %part = mov %wide.hb
        return
      }
      impl main {
        decl_var Light light
        32 %all = deref_var &colours (shader_out highp vec2[2])
        32 %one = deref_array &(*%all)[1] (shader_out vec2)
        32 %any = deref_array_wildcard &(*%all)[*] (shader_out vec2)
        32 %light = deref_var &light (function_temp Light)
        32 %field = deref_struct &%light->range (function_temp float)
        32 %cast = deref_cast (uint *)%field (function_temp uint) (ptr_stride=0, align_mul=0)
        32x2 %uv = @strange_acme (%cast) (lanes=2)
        32x4 %t = (float32)tg4 %uv (coord), 2 (gather_component), { (0, 1), (-1, 0), (2, 2), (3, 3) } (offsets), 0 (texture)
        32x4 %odd = (float32)tex %uv (coord), %cast (vendor_state), 0 (texture)
        loop {
          @store_deref (%one, %t.wx)
          halt
        } continue {
          call helper %cast, second %uv
        }
      }`;
    for (const each of [text, dump, oldDump]) assert.equal(printed(printed(each)), printed(each));
    for (const part of [
      '%wide.hb',
      '%t.wx',
      '(-1, 0)',
      '} continue {',
      'VAR0.z,',
      '(2 params)',
      '[*]',
    ]) {
      assert.ok(printed(text).includes(part), part);
    }
  });

  it('finds dominators', () => {
    const { entry } = shaderFrom(dump);
    const dominance = computeDominance(entry);
    const dominatorsOf = (block) =>
      entry.blocks.filter((above) => dominance.dominates(above, block)).map(({ index }) => index);
    assert.deepEqual(entry.blocks.map(dominatorsOf), [
      [0],
      [0, 1],
      [0, 1, 2],
      [0, 1, 3],
      [0, 1, 3, 4],
      [0, 1, 2, 5],
    ]);
  });
});

describe("a lookup's texture", () => {
  const samplers =
    'decl_var uniform samplerCube sky (0, 0, 0)\ndecl_var uniform sampler3D[2] fog (1, 1, 1)\n';
  const cases = {
    'txl %uvw (coord), %f (lod), 0 (texture) // nirls: dim=2D array': '2D array',
    'txl %uvw (coord), %f (lod), 0 (texture)': 'Cube',
    'txl %uvw (coord), %f (lod), 2 (texture)': '3D',
    'txl %uvw (coord), %f (lod), 3 (texture), 2D': '2D array',
    'txl %uvw (coord), %f (lod), 3 (texture)': '2D array, Cube, 3D',
    'tex %uvw (coord), %f (comparator), 3 (texture)': '2D array, Cube',
    'tex %uvw (coord), %uv (offset), 3 (texture)': '2D array',
    'tex %uvw (coord), %f (texture_handle)': 'Cube, 3D',
    'tex %uv (coord), 3 (texture)': '2D',
    'txf %f (coord), 3 (texture)': 'Buf',
    'txf_ms %uvw (coord), 0 (ms_index), 3 (texture)': '2D-MSAA array',
  };
  for (const [lookup, expected] of Object.entries(cases)) {
    it(`is ${expected} in ${lookup}`, () => {
      const { detail } = instructionsOf(`${samplers}${values}32x4 %t = ${lookup}`).at(-1);
      assert.equal([detail.shape, ...detail.otherShapes].map(shapeName).join(', '), expected);
    });
  }
});

describe('a mistake', () => {
  // The line, then the code, the underlined text and the message of its one diagnostic.
  const cases: [string, string, string, RegExp][] = [
    ['32 %r = fadd %f %f', 'syntax', '%f', /expected ','/],
    ['32 %r = fneg %f \0', 'syntax', '\0', /found '\\u\{0\}'/],
    ['32 %r = fadd %f,', 'syntax', ',', /expected an operand/],
    ['32 %r fadd %f, %f', 'syntax', 'fadd', /expected '='/],
    ['%r = fadd %f, %f', 'syntax', '%r', /expected a width/],
    ['33 %r = fadd %f, %f', 'syntax', '33', /not 33/],
    ['3z %r = fadd %f, %f', 'syntax', '3z', /expected a width/],
    ['32 r = fadd %f, %f', 'syntax', '32 r = fadd %f, %f', /expected an instruction/],
    ['32 %r = fadd %f, 1.5.2', 'syntax', '1.5.2', /not a number/],
    ['32 %r = load_cosnt (0x1)', 'syntax', 'load_cosnt', /did you mean load_const/],
    ['32 %r = load_input (0)', 'syntax', 'load_input', /did you mean @load_input/],
    ['store_output (%f, 0)', 'syntax', 'store_output', /starts with '@'/],
    ['store_output (1.0, 0) (base=0)', 'syntax', 'store_output', /starts with '@'/],
    ['demote', 'syntax', 'demote', /starts with '@'/],
    ['fadd %f, %f', 'syntax', 'fadd %f, %f', /expected an instruction/],
    ['@store_output (%f, 0) (wrmask=xq)', 'syntax', '(wrmask=xq)', /wrmask takes lanes/],
    ['@store_output (%f, 0', 'syntax', '0', /expected ',' or '\)'/],
    ['brek', 'syntax', 'brek', /did you mean break/],
    ['/* 32 %q = undefined', 'syntax', '/*', /never closed/],
    ['32 %r = fneg %uvv', 'undefined-value', '%uvv', /did you mean %uv/],
    ['32 %r = fneg %r', 'invalid-ir', '%r', /before its definition/],
    ['32 %f = undefined', 'invalid-ir', '%f', /already defined/],
    ['32 %r = fadd %f', 'invalid-ir', 'fadd', /takes 2 operands, but has 1/],
    ['32 %r = fadd %f, %h', 'invalid-ir', '%h', /16 bits wide/],
    ['16 %r = fadd %f, %f', 'invalid-ir', '%f', /32 bits wide/],
    ['32 %r = flt %f, %f', 'invalid-ir', '%r', /1-bit value/],
    ['32 %r = fadd %f, %uv', 'invalid-ir', '%uv', /gives 2 lanes/],
    ['32 %r = fneg %uv.z', 'invalid-ir', 'z', /has 2 lanes/],
    ['32 %r = iadd %f, 0.5', 'invalid-ir', '0.5', /an integer belongs/],
    ['32 %r = iadd %f, 0x100000000', 'invalid-ir', '0x100000000', /does not fit/],
    ['32 %r = load_const (0x1, 0x2)', 'invalid-ir', '%r', /1 lane, but 2 values/],
    ['32 %r = @load_ssbo (0)', 'invalid-ir', 'load_ssbo', /buffer, offset/],
    ['32x3 %r = @vote_any (%c)', 'invalid-ir', '%r', /gives 1 lane, not 3/],
    ['32x8 %r = @load_workgroup_size', 'invalid-ir', '%r', /up to 4 lanes, not 8/],
    ['64 %r = @get_ssbo_size (0)', 'invalid-ir', '%r', /gives 32 bits, not 64/],
    ['32 %r = @shared_atomic (0, %d)', 'invalid-ir', '%d', /64 bits wide/],
    ['@store_output (%f, 0) (wrmask=xy)', 'invalid-ir', '%f', /wrmask names/],
    ['32 %r = txl %uv (coord), 0 (texture)', 'invalid-ir', 'txl', /needs a \(lod\)/],
    ['32 %r = tex %uv (cord), 0 (texture)', 'invalid-ir', 'cord', /did you mean coord/],
    ['32 %r = tex %uv (coord), 0 (texture), 3D', 'invalid-ir', '%uv', /no 3D texture/],
    ['32 %r = tex %uv (coord), 0 (texture) // nirls: dim=Cube', 'setting', 'Cube', /3 coordinates/],
    ['break', 'invalid-ir', 'break', /outside any loop/],
    ['call main', 'invalid-ir', 'call', /recursive/],
    ['if %uv {\n}', 'invalid-ir', '%uv', /one boolean/],
    ['if %c {\n32 %q = fneg %f\n}\n32 %r = fneg %q', 'invalid-ir', '%q', /does not dominate/],
    [
      'if %c {\nblock a:\n} else {\nblock b:\n}\n32 %r = phi a: %f',
      'invalid-ir',
      'phi',
      /no source for b/,
    ],
    [
      'if %c {\nblock a:\n} else {\nblock b:\n}\n32 %r = phi a: %f, a: %f',
      'invalid-ir',
      'a',
      /named twice/,
    ],
    ['32 %r = fmull %f, %f', 'unknown-op', 'fmull', /did you mean fmul\?/],
    ['32 %r = @load_global (%uv.xyx)', 'invalid-ir', '%uv', /the address of load_global takes 1/],
    ['32 %r = @load_ssbo (0, %c)', 'invalid-ir', '%c', /boolean, but the offset is a number/],
    ['32 %r = txl %uv (coord), %c (lod), 0 (texture)', 'invalid-ir', '%c', /16 or 32 bits/],
    ['64 %w = u2u64 %f\n32 %r = @image_load (0, %w, 0, 0)', 'invalid-ir', '%w', /16 or 32 bits/],
    ['32 %r = @load_scalar_arg_amd (base=1)', 'unknown-op', 'load_scalar_arg_amd', /for AMD/],
  ];
  for (const [line, code, at, message] of cases) {
    it(`costs one diagnostic in ${JSON.stringify(line)}`, () => {
      const use = line.includes('%r') ? '32 %use = fadd %r, %r' : '32 %use = fadd %f, %f';
      const found = findings(`${values}${line}\n${use}\n`, 'nvidia');
      assert.deepEqual(
        found.map((each) => [each.code, each.at]),
        [[code, at]],
      );
      assert.match(found[0].message, message);
    });
  }

  it('leaves the other lines checked, and its own definition in place', () => {
    const text = dump.replace('%1.x, %1.y', '%1.x %1.y').replace('%3 (lod)', '%33 (lod)');
    assert.deepEqual(
      findings(text).map(({ code }) => code),
      ['syntax', 'undefined-value'],
    );
    const broken = parseDocument(text).shaders[0].statements.find(({ fault }) => fault);
    assert.deepEqual([broken.definition.text, broken.operands[0].text], ['%5', '%1']);
  });

  it('in a jump does not make the phis wrong too', () => {
    assert.deepEqual(
      findings(dump.replace('break', 'braek')).map(({ at }) => at),
      ['braek'],
    );
  });

  it("never drops what follows a '}' too many", () => {
    assert.match(
      findings(dump.replace('    block b5', '}\n$&'))[0].message,
      /outside any function/,
    );
  });
});

describe('details of the text', () => {
  it('takes the sizes that a workgroup leaves out as 1', () => {
    const { info } = shaderFrom(`shader: MESA_SHADER_COMPUTE\nworkgroup_size: 64\n${values}`);
    assert.deepEqual(info.workgroupSize, [64, 1, 1]);
  });

  it('reads the older names of indices', () => {
    assert.equal(last('@store_shared (%uvw, 0) (write_mask=5)').detail.wrmask, 5);
  });

  it('puts the second source of blending one slot further', () => {
    const slot = (flag) =>
      slotOf(
        last(`@store_output (%f, 0) (io location=FRAG_RESULT_DATA0 slots=1 ${flag})`),
        'fragment',
      );
    assert.equal(slot('dualsrc'), slot('') + 1);
  });

  it('gathers one of four components', () => {
    const gather = (component) =>
      last(`32x4 %r = tg4 %uv (coord), ${component} (gather_component), 0 (texture)`);
    assert.equal(gather(3).detail.gatherComponent, 3);
    assert.throws(() => gather(4), /gather_component is 0, 1, 2 or 3/);
  });
});

describe('the validator', () => {
  it('finds an instruction that a pass has made read itself', () => {
    const shader = shaderFrom(`${values}32 %r = fneg %f`);
    const negation = shader.entry.blocks[0].instructions.at(-1);
    negation.sources = [{ value: negation, swizzle: [0] }];
    assert.deepEqual(
      validateShader(shader).map(({ message }) => message),
      ['%r is used before its definition'],
    );
  });
});
