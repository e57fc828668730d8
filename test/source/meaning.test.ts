/** What GLSL and SPIR-V compute, against words that were worked out from their specifications. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { floatToWord } from '../../server/src/ops/bits';
import { printShader } from '../../server/src/nir/print';
import { nirRunner } from '../../server/src/run/runners';
import { compareInterpreters } from '../support/compare-interpreters';
import { compileText } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { assembleKernel } from './assemble';
import { compileOk, kernel, open, refusalOf, wordsWritten } from './support';

const counting = (length) => Array.from({ length }, (_, at) => at);
/** `ins` holds 0, 1, 2 and so on; binding 2 and the push constants hold the same as floats. */
const floats = counting(64).map(floatToWord);
const input = { ssbo: { 1: counting(16), 2: floats }, ubo: { 2: floats }, push: floats };
const block = (layout, members) => `layout(binding = 2, ${layout} Block { ${members} };`;

/** Each sets `r` from `x`, which is the invocation's index: 0 to 3. */
const cases = {
  'a switch that falls through': [
    'switch (x) { case 0: r += 1; case 1: r += 10; break; default: r += 100; case 3: r += 1000; }',
    [11, 10, 1100, 1000],
  ],
  'a continue inside a switch': [
    'for (uint k = 0; k < x; k++) { switch (k) { case 1: continue; default: break; } r += 1 << k; }',
    [0, 1, 1, 5],
  ],
  'a do loop': ['do r += 2; while (r < 3 * x);', [2, 4, 6, 10]],
  'a return from two loops': [
    'r = first(x);',
    [0, 11, 12, 13],
    'uint first(uint n) { for (uint a = 0; a < 9; a++) for (uint b = a; b < 9; b++) if (a * b == n) return 10 * a + b; return 99; }',
  ],
  'parameters that are written': [
    'uint y; split(x, y); r = 10 * x + y;',
    [0, 1, 10, 11],
    'void split(inout uint n, out uint low) { low = n & 1; n >>= 1; }',
  ],
  'a variable that one arm changes, and the other reads': [
    'uint y = 5; if (x > 1) y = 7; else r = y; r = 10 * r + y;',
    [55, 55, 7, 7],
  ],
  'a variable that a loop changes after reading it': [
    'uint y = 1; for (uint k = 0; k < x; k++) { r += y; y = 10; }',
    [0, 1, 11, 21],
  ],
  'a variable that a loop changes after its exit': [
    'uint y = 9; while (x-- > 0) y = x + 20; r = y;',
    [9, 20, 20, 20],
  ],
  'a variable that changes after an early return': [
    'uint y = 1; change(y, x); r = y;',
    [1, 1, 4, 4],
    'void change(inout uint y, uint x) { if (x < 2) return; y = 4; }',
  ],
  'a loop that runs on past the array which it indexes': [
    'uint a[2] = uint[](3, 4); for (uint k = 0; k < x + 1; k++) r = 10 * r + (k < 2 ? a[k] : k);',
    [3, 34, 342, 3423],
  ],
  'an unrolled loop whose exits leave different values': [
    'for (uint k = 0; k < 9; k++) { r += x; if (k == 2) break; r *= 2; }',
    [0, 7, 14, 21],
  ],
  'values that change places in each trip of an unrolled loop': [
    'uint a = x, b = 7; for (int k = 0; k < 3; k++) { uint t = a; a = b; b = t; } r = 10 * a + b;',
    [70, 71, 72, 73],
  ],
  'an unrolled loop around one that stays, and another after it': [
    `for (uint k = 1; k < 3; k++) { for (uint j = 0; j < x; j++) r += k; if (x > 1) r += ins[k]; }
     for (uint k = 0; k < 2; k++) r = 2 * r + k;`,
    [1, 13, 37, 49],
  ],
  'bit fields of a computed length': [
    'r = bitfieldExtract(0xabcdef12u, int(x & 1) * 4, x == 2 ? 32 : 4 * int(x));',
    [0, 1, 0xabcdef12, 0xef1],
  ],
  'signed bit fields of a computed length': [
    'r = uint(bitfieldExtract(0x7bcdef12, int(x & 1) * 4, x == 2 ? 32 : 4 * int(x)));',
    [0, 1, 0x7bcdef12, 0xfffffef1],
  ],
  'a side effect after &&': ['if (x > 1 && ++r > 0) r += 4;', [0, 0, 5, 5]],
  'a global variable': [
    'add(x); add(2); r = total;',
    [7, 8, 9, 10],
    'uint total = 5; void add(uint n) { total += n; }',
  ],
  'an array of structs, by value': [
    'Pair a[2] = Pair[](Pair(1, uvec2(2, 3)), Pair(4, uvec2(5, 6))); Pair b[2] = a; b[1].v[0] = 9; r = a[x >> 1].v[x & 1] * 10 + b[x >> 1].v[x & 1];',
    [22, 33, 59, 66],
    'struct Pair { uint n; uvec2 v; };',
  ],
  'a matrix by columns in std140': [
    'r = uint(m[x >> 1][x & 1]);',
    [4, 5, 8, 9],
    block('std140) uniform', 'float pad; mat2 m;'),
  ],
  'a matrix by rows in std430': [
    'r = uint(m[x >> 1][x & 1]);',
    [2, 4, 3, 5],
    block('std430, row_major) readonly buffer', 'float pad; mat2 m;'),
  ],
  'an array in std140': ['r = uint(a[x]);', [0, 4, 8, 12], block('std140) uniform', 'float a[4];')],
  'the length of a buffer': [
    'r = a.length();',
    [15, 15, 15, 15],
    block('std430) readonly buffer', 'float pad; vec3 a[];'),
  ],
  'push constants at an index': [
    'r = uint(a[x]);',
    [2, 3, 4, 5],
    'layout(push_constant) uniform Push { vec2 pad; float a[4]; };',
  ],
  'a product of matrices': [
    'r = uint((mat2(1, 2, 3, 4) * mat2(x, 1, 0, 2) * vec2(1, 10)).y);',
    [84, 86, 88, 90],
  ],
  'an inverse and a determinant': [
    'mat2 m = mat2(1, x, 0, 2); r = uint(round(10 * determinant(m) - 2 * inverse(m)[0][1]));',
    [20, 21, 22, 23],
  ],
  'signed division by a constant': ['r = uint(10 + (int(x) * 5 - 8) / 3);', [8, 9, 10, 12]],
  'bit fields': [
    'r = bitfieldInsert(0xf0u, bitfieldExtract(0x4321u, 4 * int(x), 4), 0, 4) + (findMSB(x) << 8 & 0xf00);',
    [0xff1, 0xf2, 0x1f3, 0x1f4],
  ],
  carries: [
    'uint high, low, carry; umulExtended(x, 0x80000000u, high, low); uaddCarry(low, low, carry); r = 10 * high + carry;',
    [0, 1, 10, 11],
  ],
  '8-bit and 16-bit integers': [
    'r = uint(uint8_t(x) * uint8_t(100)) + uint(int16_t(x << 14) >> 15 & 1000);',
    [0, 100, 1200, 1044],
  ],
  '64-bit integers': ['r = uint((uint64_t(x) * 0x180000000ul) >> 32);', [0, 1, 3, 4]],
  doubles: ['r = uint((double(x) + 1e12lf) - 1e12lf + 0.5lf);', [0, 1, 2, 3]],
  'packed halves': [
    'r = packHalf2x16(vec2(x, 1));',
    [0x3c000000, 0x3c003c00, 0x3c004000, 0x3c004200],
  ],
  'common functions': [
    'float f = float(x); r = uint(mix(10.0, 20.0, step(2.0, f)) + mod(f, 2.0) + 100.0 * smoothstep(0.0, 2.0, f));',
    [10, 61, 120, 121],
  ],
  'inverse trigonometry': ['r = uint(round(degrees(atan(float(x), 1.0))));', [0, 45, 63, 72]],
  'a median and a maximum of three': [
    'r = 10 * mid3(x, 1u, 2u) + max3(int(x) - 2, 0, -1);',
    [10, 10, 20, 21],
  ],
  'the votes and ballots of older extensions': [
    'r = uint(ballotARB(x > 1)) + 100 * readInvocationARB(x, 3) + uint(anyInvocationARB(x == 2));',
    [313, 313, 313, 313],
  ],
  'an exponent of 16 bits': ['int16_t e; frexp(float16_t(x + 1), e); r = e;', [1, 2, 2, 3]],
  'shared memory and atomics': [
    'if (x == 0) sum = 0; barrier(); atomicAdd(sum, x); barrier(); r = sum;',
    [6, 6, 6, 6],
    'shared uint sum;',
  ],
  'subgroup operations': [
    'r = 100 * subgroupInclusiveAdd(x) + 10 * subgroupShuffleXor(x, 1) + subgroupBallotBitCount(subgroupBallot(x > 0));',
    [13, 103, 333, 623],
  ],
};

describe('GLSL gives the right words for', () => {
  for (const [what, [body, words, declarations]] of Object.entries(cases)) {
    it(what, () => {
      const [shader] = open(kernel(`uint x = ins[i], r = 0; ${body} outs[i] = r;`, declarations));
      assert.deepEqual(wordsWritten(shader, 4, input), words);
    });
  }

  it('a boolean specialisation constant, which takes only a truth value', () => {
    const text = kernel(
      'outs[i] = isOn ? 7 : 3;',
      'layout(constant_id = 0) const bool isOn = false;',
    );
    const given = (value: string) => open(`// nirls: spec=0=${value}\n${text}`)[0];
    assert.deepEqual(
      ['true', '1', 'false', '0'].map((value) => wordsWritten(given(value), 4)[0]),
      [7, 7, 3, 3],
    );
    for (const value of ['2', 'constructor']) {
      assert.match(refusalOf(given(value)).message, /must be true or false/);
    }
  });

  it('specialisation constants, and what is computed from them', () => {
    const text = kernel(
      'outs[i] = twice + uint(scale);',
      'layout(constant_id = 3) const uint count = 5; const uint twice = 2 * count; layout(constant_id = 4) const float scale = 1.0;',
    );
    const wordWith = (source, specializations) =>
      wordsWritten(open(source, 'a.comp', { specializations })[0], 4)[0];
    assert.equal(wordWith(text), 11);
    assert.equal(wordWith(`// nirls: spec=3=7 spec=4=2.5\n${text}`), 16);
    assert.equal(wordWith(`// nirls: spec=3=7 spec=4=2.5\n${text}`, new Map([[3, '0x10']])), 34);
  });
});

it('a variable that holds a constant chooses the arm that is read', () => {
  const text = kernel('uint mode = 3; if (mode > 2) outs[i] = 1; else outs[i] = ins[i];');
  assert.equal(open(text)[0].build(null).shader.entry.blocks.length, 1);
});

it('an array can be as long as a workgroup whose size is specialised', () => {
  const text = kernel(
    'row[i] = i; barrier(); outs[i] = row[row.length() - 1 - i];',
    'layout(local_size_x_id = 0) in; shared uint row[gl_WorkGroupSize.x];',
  );
  assert.deepEqual(wordsWritten(open(`// nirls: spec=0=3\n${text}`)[0], 3), [2, 1, 0]);
});

describe('SPIR-V as other compilers write it', () => {
  const wordsOf = (...parts) => wordsWritten(open(assembleKernel(...parts), 'a.spv')[0], 4);

  it('has a global variable with an initialiser, which a loop is the first to use', () => {
    const globals = '%privatePointer = TypePointer 6 %uint; %total = Variable %privatePointer 6 %1';
    const body = `Branch %loop; %loop = Label
      %result = Load %uint %total; %twice = IMul %uint %result %2; Store %total %twice
      %done = UGreaterThan %bool %twice %i; LoopMerge %end %loop 0; BranchConditional %done %end %loop
      %end = Label`;
    assert.deepEqual(wordsOf(body, { globals }), [1, 1, 2, 2]);
  });

  it('computes a result on the way out of a loop that is unrolled', () => {
    const body = `Branch %loop; %loop = Label
      %k = Phi %uint %0 %start %next %again; %sum = Phi %uint %i %start %more %again
      %done = IEqual %bool %k %2; LoopMerge %end %again 0; BranchConditional %done %leave %again
      %leave = Label; %last = IMul %uint %sum %2; Branch %end
      %again = Label; %more = IAdd %uint %sum %10; %next = IAdd %uint %k %1; Branch %loop
      %end = Label; %result = Phi %uint %last %leave`;
    assert.deepEqual(wordsOf(body), [40, 42, 44, 46]);
  });

  it('has phis that exchange their values in a loop of one block', () => {
    const body = `Branch %loop; %loop = Label
      %a = Phi %uint %1 %start %b %loop; %b = Phi %uint %10 %start %a %loop; %k = Phi %uint %0 %start %next %loop
      %next = IAdd %uint %k %1; %again = ULessThan %bool %k %i
      LoopMerge %end %loop 0; BranchConditional %again %loop %end
      %end = Label; %result = CopyObject %uint %a`;
    assert.deepEqual(wordsOf(body), [1, 10, 1, 10]);
  });

  it('leaves a switch early from inside an if, with its blocks out of order', () => {
    const body = `SelectionMerge %end 0; Switch %0 %only
      %only = Label; %low = ULessThan %bool %i %2; SelectionMerge %join 0; BranchConditional %low %leave %join
      %join = Label; %sum = IAdd %uint %i %10; Branch %end
      %leave = Label; Branch %end
      %end = Label; %result = Phi %uint %1 %leave %sum %join`;
    assert.deepEqual(wordsOf(body), [1, 1, 12, 13]);
  });

  it('has a result for each entry point, and names the stage that is not modelled', () => {
    const header = 'EntryPoint 4 %other "shade"; EntryPoint 5365 %other "grow"';
    const functions = '%other = Function %void 0 %procedure; %empty = Label; Return; FunctionEnd';
    const shaders = open(
      assembleKernel('%result = CopyObject %uint %i', { header, functions }),
      'a.spv',
    );
    assert.deepEqual(
      shaders.map(({ name }) => name),
      ['main', 'shade', 'grow'],
    );
    assert.deepEqual(
      shaders.slice(0, 2).map((shader) => compileOk(shader).result.stage),
      ['compute', 'fragment'],
    );
    assert.match(shaders[2].build(null).diagnostics[0].message, /Not supported: MeshEXT shaders/);
  });

  it('takes lines from OpLine', () => {
    const body =
      'Line %file 7 0; %square = IMul %uint %i %i; Line %file 9 0; %result = BitReverse %uint %square';
    const { result } = compileOk(
      open(assembleKernel(body, { header: '%file = String "a.hlsl"' }), 'a.spv')[0],
    );
    const lineOf = (pattern) => result.listing!.find(({ text }) => pattern.test(text))!.line;
    // The module itself is line 0, and the file that it names comes after it.
    assert.deepEqual([lineOf(/v_mul/), lineOf(/v_bfrev/)], [7, 9]);
  });
});

describe('the NIR that is read from an example', () => {
  for (const name of ['blur.frag', 'histogram.comp', 'skinning.vert']) {
    it(`prints as text that computes the same and gives the same figures: ${name}`, () => {
      const [source] = open(readFileSync(`examples/${name}`), `examples/${name}`);
      const read = source.build(null).shader!;
      const text = printShader(read);
      assert.deepEqual(nirRunner(shaderFrom(text))({}, 1), nirRunner(read)({}, 1));
      const reread = compileText(text, {
        target: 'navi21',
        enable: ['optimize'],
        disable: ['gcm'],
      });
      assert.deepEqual(reread.stats, compileOk(source).stats);
    });
  }
});

describe('a fragment shader', () => {
  const cases = {
    'interpolates at an offset and at a sample':
      'color = interpolateAtOffset(v, v.zw / 8.0) + interpolateAtSample(v, 1) + interpolateAtCentroid(v);',
    'indexes textures that lie past a thousand others':
      'int at = int(v.x); color = texture(first[at], v.xy) + texture(second[at], v.xy) + texture(third[at], v.xy);',
  };
  for (const [what, body] of Object.entries(cases)) {
    it(what, () => {
      const [shader] = open(
        `#version 450
        layout(location = 0) in vec4 v;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform sampler2D first[1024];
        layout(binding = 1) uniform sampler2D second[9000];
        layout(binding = 2) uniform sampler2D third[4];
        void main() { ${body} }`,
        'a.frag',
      );
      for (const target of ['navi21', 'gm107']) {
        const verdict = compareInterpreters(shader, compileOk(shader, { target }).compilation);
        assert.equal(verdict.kind, 'same', verdict.difference);
      }
    });
  }
});
