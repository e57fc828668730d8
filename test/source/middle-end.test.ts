/**
 * For each pass of the middle end, a shader that it changes and, for each of its guards, one that it
 * must leave alone. Every one must compute the same after each pass.
 */
import assert from 'node:assert/strict';
import { compareInterpreters } from '../support/compare-interpreters';
import { isIdle } from '../support/outcomes';
import { comparePassByPass } from '../support/pass-by-pass';
import { compileOk, kernel, open } from './support';

const fragment = (body) => `#version 450
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Out { uint outs[]; };
layout(binding = 2) uniform Constants { vec4 table[8]; };
void main() { ${body} }`;

const sum = (loop) => `uint s = ins[i]; ${loop} outs[i] = s;`;
/** Each step is two operations that no rule merges. */
const steps = (count) => 's = (s >> 3) ^ s; '.repeat(count);
const branch = (arm, hint = '') => `uint s = ins[i]; ${hint} if (s > 9u) { ${arm} } outs[i] = s;`;
const filled = (length) =>
  `uint a[${length}]; [[unroll]] for (int k = 0; k < ${length}; k++) a[k] = ins[k];`;
const tile = 'shared uint tile[1024];';
const fillTile = 'for (uint k = i; k < 1024u; k += 4u) tile[k] = k * k; barrier();';
const others = `layout(binding = 2) buffer Other { uint others[]; };
  layout(binding = 3) coherent buffer Watched { uint watched[]; };`;
const pointer = `layout(buffer_reference) buffer Words { uint words[]; };
  layout(push_constant) uniform Push { Words pointer; };`;

/** A case is the body of `kernel`, or that with declarations, a whole fragment shader, or settings. */
const passes = {
  unroll: {
    changes: {
      'a short loop': sum('for (int k = 0; k < 4; k++) s = s * 3u + ins[k];'),
      'a plain loop of 128 trips': sum(`for (int k = 0; k < 128; k++) { ${steps(1)} }`),
      'a loop that counts down in floats': sum(
        `for (float k = 2.0; k > 0.0; k -= 0.5) { ${steps(1)} }`,
      ),
      'a loop with one further exit': sum(
        `for (int k = 0; k < 4; k++) { if (s < 5u) break; ${steps(1)} }`,
      ),
      'a loop with a continue': sum(
        `for (int k = 0; k < 4; k++) { if (s < 5u) continue; ${steps(1)} }`,
      ),
      'a loop up to a bounded value': sum(
        `for (uint k = 0; k < min(s, 3u); k++) outs[8 + 4 * i + k] = s;`,
      ),
      'a loop that can just reach a bounded value': sum(
        'for (uint k = 4; k < min(s, 68u); k += 2) outs[8 + 70 * i + k] = s;',
      ),
      'a loop whose signed bound ends it at once': sum(
        'for (int k = 0; k < min(int(s), -2); k++) outs[8 + k] = s;',
      ),
      'a loop around one that may never end': sum(
        'for (uint k = 0; k < 2; k++) { if (s == k + 77u && s == 5u) for (;;) outs[9]++; s += 3u; }',
      ),
      'a long loop with a hint': sum(`[[unroll]] for (int k = 0; k < 129; k++) { ${steps(1)} }`),
      'a costly loop that indexes an array': `uint a[32]; ${sum(`for (int k = 0; k < 32; k++) { if (s > 7u) outs[9] = 1; ${steps(14)} a[k] = s; } s = a[i];`)}`,
    },
    leaves: {
      'a plain loop of 129 trips': sum(`for (int k = 0; k < 129; k++) { ${steps(1)} }`),
      'a loop of 33 trips that branches': sum(
        'for (uint k = 0; k < 33; k++) { if (s > k) outs[8 + k] = 1; }',
      ),
      'a loop of 33 trips on gm107': {
        body: sum(`for (int k = 0; k < 33; k++) { ${steps(1)} }`),
        target: 'gm107',
      },
      'a costly loop': sum(`for (int k = 0; k < 128; k++) { ${steps(14)} }`),
      'a loop with a hint against it': sum(
        `[[dont_unroll]] for (int k = 0; k < 4; k++) { ${steps(1)} }`,
      ),
      'a loop with a hint and too many trips': sum(
        `[[unroll]] for (int k = 0; k < 4097; k++) s = s * s + 1u;`,
      ),
      'a loop of unknown length': sum(`for (uint k = s & 0xfffu; k > 9u; k >>= 1) { ${steps(1)} }`),
      'a loop with two further exits': sum(
        `for (int k = 0; k < 4; k++) { if (s < 5u) break; outs[8 + i] = s; ${steps(1)} if (s == 77u) break; }`,
      ),
      'a loop with a break inside two ifs': sum(
        `for (int k = 0; k < 4; k++) { if (s > 5u) { outs[8 + i] = s; if (s < 99u) break; } ${steps(1)} }`,
      ),
      'a loop of three trips around another': sum(
        `for (int k = 0; k < 3; k++) { [[dont_unroll]] for (int j = 0; j < 2; j++) { ${steps(1)} } }`,
      ),
    },
  },
  'dead-loops': {
    changes: {
      'a loop that nothing reads': `for (uint k = ins[i]; k > 9u; k >>= 1) {} outs[i] = 1;`,
    },
    leaves: {
      'a loop that stores': `for (uint k = ins[i] | 64u; k > 9u; k >>= 1) outs[i] = k;`,
      'a loop whose value is read after an if': `uint k = ins[i]; while (k > 9u) k >>= 1; if (i > 1u) outs[8 + i] = 1; outs[i] = k;`,
      'a loop whose value the next trip of an outer loop reads': `uint k = ins[i]; for (uint j = ins[i] & 3u; j < 5u; j++) { outs[j] = k; k = k * 77u + 200u; do k >>= 1; while (k > 9u); }`,
      'a loop whose value is read': `uint k = ins[i]; while (k > 9u) k >>= 1; outs[i] = k;`,
      'a loop whose choice of exit is read': `uint r; for (uint k = ins[i]; ; k >>= 1) { if (k == 6u) { r = 1; break; } if (k < 2u) { r = 2; break; } } outs[i] = r;`,
    },
  },
  flatten: {
    changes: {
      'eight operations': branch(steps(4)),
      'more with a hint': branch(steps(5), '[[flatten]]'),
      'a load at a constant offset': { fragment: 'color = v; if (v.x > 0.5) color += table[3].x;' },
      'a discard': { fragment: 'if (v.x > 9e9) discard; color = v;' },
    },
    leaves: {
      'nine operations': branch(`${steps(4)} s *= s;`),
      'one operation with a hint against it': branch('s *= s;', '[[dont_flatten]]'),
      'a store': branch('outs[8 + i] = s;'),
      'a load at a computed offset': branch('s = ins[s & 7u];'),
      'a lookup': { fragment: 'color = v; if (v.x > 0.5) color = textureLod(image, v.xy, 0.0);' },
      'an arm with a loop': branch('while (s > 9u) s >>= 1;'),
    },
  },
  conditions: {
    changes: {
      'a test of the same condition': `bool c = ins[i] > 9u; outs[i] = 0; if (c) outs[i] = c ? 1u : 2u;`,
      'a test in the else arm': `bool c = ins[i] > 9u; if (c) outs[i] = 3; else outs[i] = c ? 1u : 2u;`,
      'an if on the same condition': `bool c = i > 1u; outs[i] = 4; if (c) { outs[8 + i] = 3; if (c) outs[i] = 1; }`,
      'a flag that repeats the condition': `bool f = false; if (i > 1u) { outs[8 + i] = 3; f = true; } outs[i] = f ? 1u : 2u;`,
      'a flag that negates it': `bool f = true; if (i > 1u) { outs[8 + i] = 3; f = false; } outs[i] = f ? 1u : 2u;`,
    },
    leaves: {
      'a flag that an arm computes': `bool f = false; if (i > 1u) { outs[8 + i] = 3; f = i > 2u; } outs[i] = f ? 1u : 2u;`,
      'a test after the if': `bool c = ins[i] > 9u; if (c) outs[8 + i] = 1; outs[i] = c ? 1u : 2u;`,
    },
  },
  'split-arrays': {
    changes: {
      'an array that unrolling leaves constant indices': `${filled(100)} outs[i] = a[3] + a[99];`,
    },
    leaves: { 'an array that a value indexes': `${filled(100)} outs[i] = a[i];` },
  },
  'select-arrays': {
    changes: { '256 bytes': `${filled(64)} a[ins[i] % 64u] = 5; outs[i] = a[i * 9u];` },
    leaves: {
      '260 bytes': `${filled(65)} outs[i] = a[i];`,
      'any array on gm107': { body: `${filled(4)} outs[i] = a[i];`, target: 'gm107' },
    },
  },
  'constant-arrays': {
    changes: { 'five constants': 'const uint a[5] = uint[](3, 1, 4, 1, 5); outs[i] = a[i + 1];' },
    leaves: {
      'four constants': 'const uint a[4] = uint[](3, 1, 4, 1); outs[i] = a[i];',
      'an array with a computed element':
        'uint a[5] = uint[](3, 1, 4, 1, ins[0]); outs[i] = a[i + 1];',
      'an element that is given two constants':
        'uint a[5] = uint[](3, 1, 4, 1, 5); if (i == 1u) a[2] = 9; outs[i] = a[i + 1];',
      'a store at a computed index':
        'uint a[5] = uint[](3, 1, 4, 1, 5); a[i] = 9; outs[i] = a[ins[i] % 5u];',
    },
  },
  'pack-arrays': {
    changes: { 'shared memory that nothing reads': ['tile[i] = 1; outs[i] = 2;', tile] },
    leaves: { 'shared memory that is read': [`${fillTile} outs[i] = tile[3 - i];`, tile] },
  },
  'forward-stores': {
    changes: {
      'a load after a store': 'outs[i] = ins[i]; outs[8 + i] = outs[i] + 1u;',
      'a store that is overwritten': 'outs[i] = 1; outs[i] = 2;',
      'a load past a store to another binding': [
        'outs[i] = 1; others[i] = 2; outs[8 + i] = outs[i];',
        others,
      ],
      'a load in a loop that stores elsewhere':
        'outs[i] = ins[i] | 64u; for (uint k = ins[i] | 64u; k > 9u; k >>= 1) outs[i + 8] = k + outs[i];',
    },
    leaves: {
      'a load that only the other arm has made':
        'outs[i] = 5; barrier(); if (i > 1u) outs[8 + i] = outs[i]; else outs[12 + i] = outs[i] + 1u;',
      'a load at another multiple of the index': 'outs[2 * i] = 1; outs[16 + i] = outs[3 * i];',
      'a load past a store that may be to the same place':
        'outs[i] = 1; outs[ins[i] & 3u] = 2; outs[8 + i] = outs[i];',
      'a load past a store to an address': [
        'outs[i] = 1; pointer.words[i] = 2; outs[8 + i] = outs[i];',
        pointer,
      ],
      'a load past a barrier': ['tile[i] = 1; barrier(); outs[i] = tile[i];', tile],
      'a load past an atomic': 'outs[i] = 1; atomicAdd(outs[0], 2u); outs[8 + i] = outs[i];',
      'a coherent load': ['watched[i] = 1; outs[i] = watched[i];', others],
      'a store in one arm': 'outs[i] = 1; if (i > 1u) outs[i] = 2; outs[8 + i] = outs[i];',
      'a load in a loop that stores there':
        'outs[i] = 900; for (uint k = ins[i] | 64u; k > 9u; k >>= 1) outs[i] += k;',
      'a store that may have been read': 'outs[i] = 1; outs[i] = outs[ins[i] & 3u] + 2u;',
      'a store before a discard': {
        fragment: 'outs[0] = 1; if (v.x > 9e9) discard; outs[0] = 2; color = v;',
      },
    },
  },
  'merge-accesses': {
    changes: {
      'adjacent loads': 'outs[i] = ins[2 * i] * ins[2 * i + 1];',
      'adjacent stores': 'outs[2 * i + 1] = i; outs[2 * i] = 7;',
      'aligned shared loads': [`${fillTile} outs[i] = tile[2 * i] * tile[2 * i + 1];`, tile],
    },
    leaves: {
      'loads with a hole': 'outs[i] = ins[4 * i] * ins[4 * i + 2];',
      'stores with a hole': 'outs[4 * i] = i; outs[4 * i + 2] = 7;',
      'loads around a store that may alias':
        'uint s = outs[8]; outs[ins[i] & 15u] = 3; outs[16 + i] = s * outs[9];',
      'stores around a load that may alias':
        'outs[2 * i] = 3; outs[2 * i + 1] = outs[ins[i] & 7u];',
      'loads around a barrier': [
        `${fillTile} uint s = tile[2 * i]; barrier(); outs[i] = s * tile[2 * i + 1];`,
        tile,
      ],
      'loads around an atomic at an address': [
        'uint s = outs[8]; atomicAdd(pointer.words[i], 1u); outs[i] = s * outs[9];',
        pointer,
      ],
      'shared loads that may be unaligned': [`${fillTile} outs[i] = tile[i] * tile[i + 1];`, tile],
      'coherent loads': ['outs[i] = watched[2 * i] * watched[2 * i + 1];', others],
      'anything on gm107': { body: 'outs[i] = ins[2 * i] * ins[2 * i + 1];', target: 'gm107' },
    },
  },
  'pair-shared': {
    changes: {
      'two words 255 apart': [`${fillTile} outs[i] = tile[i] * tile[i + 255];`, tile],
      'two words around an atomic on a buffer': [
        `${fillTile} atomicAdd(outs[8], tile[i]); outs[i] = tile[i + 7];`,
        tile,
      ],
    },
    leaves: {
      'two words around an atomic on shared memory': [
        `${fillTile} atomicAdd(tile[i * i + 7], tile[i]); outs[i] = tile[i + 7];`,
        tile,
      ],
      'two words 257 apart': [`${fillTile} outs[i] = tile[i] * tile[i + 257];`, tile],
      'two words at no constant distance': [`${fillTile} outs[i] = tile[i] * tile[i * i];`, tile],
    },
  },
  'narrow-lookups': {
    changes: {
      'a lookup that is only read as halves': {
        fragment: 'f16vec4 h = f16vec4(texture(image, v.xy)); color = vec4(h * h);',
      },
    },
    leaves: {
      'a lookup that is read whole too': {
        fragment: 'vec4 t = texture(image, v.xy); f16vec4 h = f16vec4(t); color = vec4(h * h) + t;',
      },
    },
  },
  'split-addresses': {
    changes: { 'a buffer reference': ['outs[i] = pointer.words[i + 3];', pointer] },
    leaves: { 'a bound buffer': 'outs[i] = ins[i + 3];' },
  },
  'subgroup-size': {
    changes: { 'the size': 'outs[i] = gl_SubgroupSize;' },
    leaves: {
      'the number of a subgroup, where there are several': ['outs[i] = gl_SubgroupID;', '', 128],
    },
  },
};

function openCase(given) {
  if (given.fragment) return open(fragment(given.fragment), 'test.frag')[0];
  return open(kernel(...[given.body ?? given].flat()))[0];
}

function passesThatChange(given) {
  const [shader, overrides] = [openCase(given), { target: given.target ?? 'navi21' }];
  const { compared, problems } = comparePassByPass(shader, overrides)!;
  assert.deepEqual(problems, []);
  const verdict = compareInterpreters(shader, compileOk(shader, overrides).compilation);
  assert.equal(verdict.kind, 'same', verdict.difference);
  assert.ok(!isIdle(verdict.outcome), 'the shader puts out nothing');
  return compared;
}

for (const [name, { changes, leaves }] of Object.entries(passes)) {
  describe(`the pass ${name}`, () => {
    for (const [what, given] of Object.entries(changes)) {
      it(`changes ${what}`, () => assert.ok(passesThatChange(given).includes(name)));
    }
    for (const [what, given] of Object.entries(leaves)) {
      it(`leaves ${what}`, () => assert.ok(!passesThatChange(given).includes(name)));
    }
  });
}

describe('sinking and moving', () => {
  /** The first instruction of that operation, after all passes. */
  function placeOf(name, given, overrides = {}) {
    const { shader } = compileOk(openCase(given), { disable: ['gcm'], ...overrides }).compilation;
    const found = shader.entry.blocks
      .flatMap((block) => block.instructions)
      .find((each) => each.operation?.name === name)!;
    const { ifDepth, loopDepth, instructions } = found.block!;
    const later = instructions.slice(instructions.indexOf(found));
    return {
      ifDepth,
      loopDepth,
      isBefore: (other) => later.some((each) => each.operation?.name === other),
    };
  }
  const readInArm = (value) => `uint s = ins[i]; uint t = ${value}; if (s > 9u) outs[i] = t;`;

  it('sinks an operation with one computed operand into the arm that reads it', () => {
    assert.equal(placeOf('ixor', readInArm('s ^ 77u')).ifDepth, 1);
  });

  it('leaves that on a target whose driver does', () => {
    assert.equal(placeOf('ixor', readInArm('s ^ 77u'), { target: 'gm107' }).ifDepth, 0);
  });

  it('leaves an operation with two computed operands', () => {
    assert.equal(placeOf('ixor', readInArm('s ^ i')).ifDepth, 0);
  });

  it('sinks a load of a read-only buffer, and no other', () => {
    assert.equal(placeOf('load_ssbo', 'uint t = ins[i]; if (i > 1u) outs[i] = t;').ifDepth, 1);
    assert.equal(
      placeOf('load_ssbo', 'uint t = outs[i]; outs[3] = 1; if (i > 1u) outs[i] = t;').ifDepth,
      0,
    );
  });

  it('sinks nothing into a loop', () => {
    const body = 'uint s = ins[i]; uint t = s ^ 77u; for (; s > 9u; s >>= 1) outs[s & 7u] = t;';
    assert.equal(placeOf('ixor', body).loopDepth, 0);
  });

  it('moves such an operation down to its reader, and no other', () => {
    const readLate = (value) =>
      `uint s = ins[i]; uint t = ${value}; outs[i] = bitCount(s); outs[2 * i + 8] = t;`;
    assert.ok(!placeOf('ixor', readLate('s ^ 77u')).isBefore('bit_count'));
    assert.ok(placeOf('ixor', readLate('s ^ i')).isBefore('bit_count'));
  });
});

describe('ifs that each decide the next', () => {
  const blocksOf = (start) => {
    const body = `uint n = ${start}; [[unroll]] for (int k = 0; k < 100; k++) { if (n > 4u) { outs[k] = i; n -= 5u; } n += 3u; }`;
    passesThatChange(body);
    return compileOk(openCase(body)).compilation.shader.entry.blocks.length;
  };

  it('all go, however many there are', () => assert.equal(blocksOf('0'), 1));
  it('all stay when the first is not known', () => assert.equal(blocksOf('ins[i]'), 301));
});

describe('the counter of a loop with a further exit', () => {
  it('is a constant in every trip, so that the array which it indexes is split', () => {
    const loop =
      '[[unroll]] for (int k = 0; k < 24; k++) { if (s < 5u) break; outs[8 + i] = s = (s >> 1) ^ a[k]; }';
    const { result } = compileOk(openCase(`${filled(70)} ${sum(loop)}`));
    assert.equal(result.arrayBytes, 0);
  });
});

describe('precise', () => {
  const operationsIn = (qualifier) => {
    const body = `float x = uintBitsToFloat(ins[i]); ${qualifier} float y = (x + 3.0) + 5.0; outs[i] = floatBitsToUint(y);`;
    const { shader } = compileOk(openCase(body)).compilation;
    return shader.entry.blocks[0].instructions.filter((each) => each.operation?.name === 'fadd');
  };

  it('keeps the additions that would otherwise be merged', () => {
    assert.equal(operationsIn('').length, 1);
    assert.equal(operationsIn('precise').length, 2);
  });
});
