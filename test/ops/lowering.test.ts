import assert from 'node:assert/strict';
import { Unsupported } from '../../server/src/base/errors';
import { linkBlocks } from '../../server/src/nir/control-flow';
import { append, createBlock, createShader } from '../../server/src/nir/create';
import { Builder } from '../../server/src/nir/edit/builder';
import { currentSource } from '../../server/src/nir/edit/rewrite';
import {
  aluOperation,
  aluOperations,
  derivativeIntrinsics,
  operandWidth,
} from '../../server/src/ops/alu';
import { bitsToFloat, floatToBits, integerToBits } from '../../server/src/ops/bits';
import { lowerAlu } from '../../server/src/passes/lower/alu/lower-alu';
import { isSelectable } from '../../server/src/passes/lower/alu/selectable';
import { widthsOf } from '../support/one-operation';
import { propertyRuns } from '../support/property-runs';

const rounds = propertyRuns(40).numRuns;
const bareTarget = { vectors: false, doubles: true, selects: () => false };

/** Their lowering rounds differently. Every other one must give the very same bits. */
const inexact = /^(fdiv|frcp|frsq|fsqrt|fpow|ffma|f(sin|cos)_|fmod|frem|unpack_[su]norm)/;
const notForDoubles = /^(fexp2|flog2|fpow|fsin|fcos)/;

let state = 1;
const below = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
const randomLong = () => [0, 1, 2, 3].reduce((bits) => (bits << 16n) | BigInt(below(0x10000)), 0n);
const specialFloats = [
  0,
  -0,
  1,
  -1,
  0.5,
  2.5,
  -1.5,
  Infinity,
  -Infinity,
  NaN,
  65520,
  1e-40,
  5e-324,
  2 ** 31,
  2 ** 32,
  2 ** 63,
  -(2 ** 63),
  2 ** 64,
];

function sample({ base }, width, tame) {
  if (base === 'bool') return integerToBits(-below(2), width);
  if (base === 'float' && tame) return floatToBits(0.25 + below(4000) / 1000, width);
  if (base === 'float' && below(3) === 0) {
    return floatToBits(specialFloats[below(specialFloats.length)], width);
  }
  if (base === 'float' && below(2) === 0) {
    return floatToBits((Number(randomLong()) - 2 ** 63) * 2 ** (below(90) - 85), width);
  }
  const edge = (1n << BigInt(below(width + 1))) - BigInt(below(3));
  const choices = [
    randomLong(),
    randomLong() >> BigInt(below(64)),
    edge,
    -edge,
    BigInt(below(70) - 4),
  ];
  return integerToBits(choices[base === 'float' ? 0 : below(choices.length)], width);
}

/** Lowers one instruction. `constants` fixes some of its sources, by position. */
function lower(
  operation,
  width,
  { constants = [], capabilities = {}, components = 1, exact = true } = {},
) {
  const block = createBlock(0);
  const entry = { body: [block], blocks: [] };
  const builder = new Builder(createShader({ entry, functions: [entry] } as never));
  builder.exact = exact;
  const sources = operation.inputs.map((input, position) =>
    constants[position] === undefined
      ? builder.undefined(input.components || components, input.bitSize || width)
      : builder.constant([constants[position]], input.bitSize || width),
  );
  const original = builder.alu(operation, ...sources);
  for (const instruction of builder.take()) append(block, instruction);
  linkBlocks(entry as never);
  const target = { ...bareTarget, ...capabilities };
  lowerAlu.run(builder.shader, { capabilities: target } as never);
  for (const alu of block.instructions.filter(({ kind }) => kind === 'alu')) {
    assert.ok(
      isSelectable(alu, target),
      `${operation.name} at ${width} bits leaves ${alu.operation.name}`,
    );
    assert.ok(
      target.vectors || alu.components === 1 || /^(vec|mov)/.test(alu.operation.name),
      `${operation.name} leaves a vector`,
    );
  }
  return {
    sources,
    original: original.value,
    result: currentSource(original),
    code: block.instructions,
  };
}

function compute({ operation, sources, components }, values) {
  return Array.from({ length: components }, (_, component) => {
    const inputs = [];
    sources.forEach(({ value, swizzle }, position) => {
      for (const each of operation.inputs[position].components ? swizzle : [swizzle[component]]) {
        inputs.push(values[value.id][each]);
      }
    });
    return operation.evaluate(inputs, operandWidth(operation, sources), component);
  });
}

function run({ sources, original, result, code }, operands) {
  const values = [];
  sources.forEach(({ value }, position) => (values[value.id] = operands[position]));
  for (const instruction of code) {
    if (instruction.kind === 'constant') values[instruction.id] = instruction.detail;
    if (instruction.kind === 'alu') values[instruction.id] = compute(instruction, values);
  }
  assert.equal(result.value.bitSize, original.bitSize, original.operation.name);
  return {
    wanted: compute(original, values),
    got: result.swizzle.map((component) => values[result.value.id][component]),
  };
}

function check(operation, width, options = {}, count = rounds) {
  const lowered = lower(operation, width, options);
  const { bitSize } = lowered.original;
  const isDoubleDivision = width === 64 && /^(fdiv|frcp|frsq|fsqrt)$/.test(operation.name);
  const approximate = inexact.test(operation.name) || options.exact === false;
  for (let round = 0; round < count; round++) {
    const operands = lowered.sources.map(({ value }, position) =>
      Array.from({ length: value.components }, () =>
        sample(operation.inputs[position], value.bitSize, approximate && !isDoubleDivision),
      ),
    );
    const { wanted, got } = run(lowered, operands);
    wanted.forEach((bits, component) => {
      if (bits === got[component]) return;
      const message = `${operation.name} at ${width} bits of ${operands.join('; ')} (${options.constants}): ${got} for ${wanted}`;
      assert.equal(operation.output.base, 'float', message);
      const [a, b] = [bits, got[component]].map((each) => bitsToFloat(each, bitSize));
      if (Number.isNaN(a) && Number.isNaN(b)) return;
      const tolerance = isDoubleDivision
        ? Math.max(2 ** -51 * Math.abs(a), 5e-324)
        : { 16: 2e-2, 32: 4e-6, 64: 1e-14 }[bitSize] * Math.max(1, Math.abs(a));
      // A quotient that rounds across a whole number moves a remainder by the divisor.
      const slips = /^f(mod|rem)/.test(operation.name)
        ? [0, bitsToFloat(operands[1][component], bitSize)]
        : [0];
      assert.ok(
        approximate && slips.some((slip) => Math.abs(Math.abs(a - b) - slip) <= tolerance),
        message,
      );
    });
  }
}

describe('ALU lowering', function () {
  this.timeout(0);
  const rows = [...aluOperations.values()].filter(
    (operation) => !derivativeIntrinsics.has(operation),
  );
  const casesOf = (operation) =>
    widthsOf(operation).filter((width) => !(width === 64 && notForDoubles.test(operation.name)));
  const isLongDivision = ({ name }, width) => width === 64 && /^[iu](div|mod|rem)$/.test(name);

  it('reduces every operation, at every width, to the common set with the same result', () => {
    for (const operation of rows) {
      const isWide = operation.inputs[0].components > 4;
      for (const width of casesOf(operation)) {
        check(
          operation,
          width,
          {},
          isWide || isLongDivision(operation, width) ? rounds / 8 : rounds,
        );
      }
    }
  });

  it('does the same on vectors', () => {
    for (const operation of rows.filter(({ inputs }) => inputs[0].components === 0)) {
      for (const width of casesOf(operation)) {
        if (!isLongDivision(operation, width)) {
          check(operation, width, { components: 3, capabilities: { vectors: true } }, rounds / 20);
        }
      }
    }
  });

  it('takes short cuts for constant divisors, counts and exponents', () => {
    const names =
      'udiv idiv umod irem imod ishl ishr ushr ubfe ibfe ubitfield_extract ibitfield_extract bitfield_insert extract_i8 insert_u16 ldexp fdiv';
    for (const operation of names.split(' ').map(aluOperation)) {
      for (const width of widthsOf(operation).filter((each) => each >= 32)) {
        for (let round = 0; round < rounds; round++) {
          const constants = operation.inputs.map((input, position) =>
            position === 0 ? undefined : sample(input, input.bitSize || width, width === 32),
          );
          check(operation, width, { constants }, 8);
        }
      }
    }
  });

  it('divides by a constant with one multiplication', () => {
    const { code } = lower(aluOperation('udiv'), 32, { constants: [undefined, 10] });
    assert.deepEqual(
      code.filter(({ kind }) => kind === 'alu').map(({ operation }) => operation.name),
      ['umul_high', 'ushr'],
    );
  });

  it('keeps the square roots of zero and infinity', () => {
    const lowered = lower(aluOperation('fsqrt'), 32);
    for (const word of [0, 0x80000000, 0x7f800000]) {
      assert.deepEqual(run(lowered, [[word]]).got, [word]);
    }
  });

  it('interpolates more cheaply unless the instruction is exact', () => {
    check(aluOperation('flrp'), 32, { exact: false });
    const { code } = lower(aluOperation('flrp'), 32);
    assert.ok(code.every(({ kind, exact }) => kind !== 'alu' || exact));
  });

  it('leaves alone what the target selects', () => {
    const { original, result } = lower(aluOperation('fdiv'), 32, {
      capabilities: { selects: (name) => name === 'fdiv' },
    });
    assert.equal(result.value, original);
  });

  it('refuses doubles where the target has none, but not 64-bit integers', () => {
    const capabilities = { doubles: false };
    assert.throws(() => lower(aluOperation('fadd'), 64, { capabilities }), Unsupported);
    assert.throws(() => lower(aluOperation('i2f64'), 32, { capabilities }), Unsupported);
    for (const [name, width] of [
      ['i2f32', 64],
      ['f2i64', 32],
      ['imul', 64],
    ]) {
      check(aluOperation(name), width, { capabilities });
    }
  });
});
