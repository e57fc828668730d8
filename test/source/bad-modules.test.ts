import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { stringAt } from '../../server/src/front/spirv/binary';
import { propertyRuns } from '../support/property-runs';
import { assembleKernel } from './assemble';
import { compileOk, compileSource, kernel, moduleOf, open, refusalOf } from './support';

const copy = '%result = CopyObject %uint %i';
const good = assembleKernel(copy);
const openModule = (bytes) => open(bytes, 'a.spv')[0];

function withWord(bytes: Uint8Array, at: number, word: number) {
  const changed = Buffer.from(bytes);
  changed.writeUInt32LE(word >>> 0, 4 * at);
  return changed;
}

/** Each function calls the next twice. */
function doublingCalls(depth: number) {
  const levels = Array.from({ length: depth }, (_, level) => {
    const calls =
      level + 1 < depth
        ? ['a', 'b'].map((name) => `%${name}${level} = FunctionCall %void %f${level + 1}`).join(';')
        : '';
    return `%f${level} = Function %void 0 %procedure; %l${level} = Label; ${calls}; Return; FunctionEnd`;
  });
  return assembleKernel(`%call = FunctionCall %void %f0; ${copy}`, {
    functions: levels.join('\n'),
  });
}

function callingKernel(inCallee: string, afterCall: string) {
  return assembleKernel(`%call = FunctionCall %void %f; ${afterCall}`, {
    functions: `%f = Function %void 0 %procedure; %l = Label; ${inCallee}; Return; FunctionEnd`,
  });
}

function nestedIfs(depth: number) {
  const levels = Array.from({ length: depth }, (_, level) => level);
  const opened = levels.map(
    (at) => `SelectionMerge %m${at} 0; BranchConditional %low %t${at} %m${at}; %t${at} = Label`,
  );
  const closed = levels.map((at) => `Branch %m${at}; %m${at} = Label`).reverse();
  return assembleKernel(['%low = ULessThan %bool %i %2', ...opened, ...closed, copy].join('\n'));
}

describe('a module', () => {
  const figuresOf = (bytes) => compileOk(openModule(bytes)).stats;

  it('reads the same with its bytes swapped', () => {
    assert.deepEqual(figuresOf(Buffer.from(good).swap32()), figuresOf(good));
  });

  it('reads the same with an id bound of billions', () => {
    assert.deepEqual(figuresOf(withWord(good, 3, 0xffffffff)), figuresOf(good));
  });

  it('reads the same with ids that lie far apart, up to the highest', () => {
    const spread = assembleKernel(copy, { nthId: (count) => 0xfffffffe - 1e8 * (count - 1) });
    assert.deepEqual(figuresOf(spread), figuresOf(good));
  });

  it("takes no variable for its workgroup's size", () => {
    const withVariable = assembleKernel(copy, {
      header: 'Decorate %size 11 25',
      globals: '%three = TypeVector %uint 3; %p = TypePointer 1 %three; %size = Variable %p 1',
    });
    assert.deepEqual(openModule(withVariable).info().workgroupSize, [4, 1, 1]);
  });

  it('ends a string with its instruction, if nothing else does', () => {
    const name = (operands) => stringAt({ operands }, 0);
    assert.equal(name(Array(0xfffe).fill(0x61616161)).length, 4 * 0xfffe);
    assert.equal(name([0x64636261]), 'abcd');
    assert.equal(name([0xa9c3a9c3, 0]), 'éé');
  });

  it('is refused wherever it is cut', () => {
    for (let length = 0; length < good.length; length += 2) {
      assert.equal(
        refusalOf(openModule(good.slice(0, length))).code,
        'invalid-ir',
        `${length} bytes`,
      );
    }
  });

  const refused = {
    text: [() => Buffer.from('; SPIR-V\n; Version: 1.0\n'), 'invalid-ir', /magic number/],
    'a version that is too new': [
      () => withWord(good, 1, 0x10700),
      'invalid-ir',
      /version is 1\.7/,
    ],
    'an instruction of no length': [() => withWord(good, 5, 0), 'invalid-ir', /too few operands/],
    'an id that nothing defines': [
      () => assembleKernel('%result = IAdd %uint %i %nothing'),
      'invalid-ir',
      /is not a value that is defined/,
    ],
    "a value of a function's caller": [
      () => callingKernel('%twice = IAdd %uint %i %i', copy),
      'invalid-ir',
      /in OpIAdd .* is not a value that is defined/,
    ],
    'a value of a call that has ended': [
      () => callingKernel('%twice = IAdd %uint %1 %1', '%result = CopyObject %uint %twice'),
      'invalid-ir',
      /in OpCopyObject .* is not a value that is defined/,
    ],
    'an id that is defined twice': [
      () => assembleKernel(`${copy}; ${copy}`),
      'invalid-ir',
      /defined again/,
    ],
    'operands of the wrong type': [
      () => assembleKernel('%b = IEqual %bool %i %i; %result = IAdd %uint %i %b'),
      'invalid-ir',
      /types/,
    ],
    recursion: [
      () => assembleKernel(`%call = FunctionCall %void %main; ${copy}`),
      'invalid-ir',
      /itself|recurs/,
    ],
    'a loop without a merge': [
      () => assembleKernel(`Branch %again; %again = Label; Branch %again; %end = Label; ${copy}`),
      'invalid-ir',
      /structured/,
    ],
    'calls that would explode': [() => doublingCalls(40), 'too-large', /inlined/],
    'ifs that nest 5,000 deep': [() => nestedIfs(5000), 'too-large', /nest/],
    'an array of four billion words': [
      () =>
        assembleKernel(`%v = Load %huge %array; ${copy}`, {
          globals:
            '%n = Constant %uint 4000000000; %huge = TypeArray %uint %n; %p = TypePointer 6 %huge; %array = Variable %p 6',
        }),
      'too-large',
      /./,
    ],
    'cooperative matrices': [
      () => assembleKernel(copy, { header: 'Capability 6022' }),
      'unsupported',
      /CooperativeMatrixKHR/,
    ],
  };
  for (const [what, [make, code, message]] of Object.entries(refused)) {
    it(`is refused for ${what}`, () => {
      const refusal = refusalOf(openModule(make()));
      assert.equal(refusal.code, code, refusal.message);
      assert.match(refusal.message, message);
    });
  }

  it('keeps the loops whose unrolling would explode', () => {
    const loops = ['a', 'b', 'c'].map(
      (name) => `[[unroll]] for (uint ${name} = 0; ${name} < 1000; ${name}++)`,
    );
    const { stats } = compileOk(
      open(kernel(`uint s = ins[i]; ${loops.join(' ')} s = s * s + 1; outs[i] = s;`))[0],
    );
    assert.ok(stats.inst > 1000 && stats.inst < 10_000, `${stats.inst} instructions`);
  });
});

describe('a mutated module', function () {
  this.timeout(0);
  const example = (name) => readFileSync(`examples/${name}`, 'utf8');
  const modules = () => [
    moduleOf(
      example('blur.frag')
        .replace('#include "colour.glsl"', example('colour.glsl').replace('#pragma once', ''))
        .replace('RADIUS 7', 'RADIUS 1'),
      'fragment',
    ),
    moduleOf(example('histogram.comp')),
    moduleOf(example('skinning.vert'), 'vertex'),
    moduleOf(
      kernel(
        'uint r = pick(i); switch (r) { case 1: r = subgroupAdd(r); case 2: break; default: return; } outs[i] = r;',
        'uint pick(uint n) { while (n < 9) { if (ins[n] > 4) return n; n++; } return uint(int64_t(n) >> 1); }',
      ),
    ),
  ];
  /** Small numbers are ids, opcodes and enumerants, so they get furthest. */
  const change = fc.tuple(
    fc.nat(),
    fc.constantFrom('word', 'word', 'opcode', 'step'),
    fc.oneof({ weight: 9, arbitrary: fc.nat(260) }, fc.integer()),
  );

  function mutated(bytes, changes) {
    return changes.reduce((module, [position, kind, number]) => {
      const at = 5 + (position % (module.length / 4 - 5));
      const word = module.readUInt32LE(4 * at);
      return withWord(
        module,
        at,
        {
          word: number,
          opcode: (word & 0xffff0000) | (number & 0xffff),
          step: word + (number % 5) - 2,
        }[kind],
      );
    }, Buffer.from(bytes));
  }

  it('gets figures or a refusal, and never shows a fault of ours', () => {
    const statuses = new Set();
    const [originals, targets] = [modules(), fc.constantFrom('navi21', 'gm107')];
    const property = fc.property(
      fc.nat(originals.length - 1),
      fc.array(change, { minLength: 1, maxLength: 2 }),
      targets,
      (which, changes, target) => {
        for (const shader of open(mutated(originals[which], changes), 'a.spv')) {
          const { status, diagnostics } = compileSource(shader, { target }).result;
          assert.deepEqual(
            diagnostics.filter(({ code }) => code === 'internal-error'),
            [],
          );
          statuses.add(status);
        }
      },
    );
    fc.assert(property, { ...propertyRuns(400), unbiased: true, endOnFailure: true });
    assert.ok(statuses.has('ok') && statuses.has('invalid'));
  });
});
