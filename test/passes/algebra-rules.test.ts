/** Every rule of algebra, on shaders that are made from its own pattern, against the interpreter. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { validateShader } from '../../server/src/nir/validate/validate';
import { bitsToFloat, floatToBits } from '../../server/src/ops/bits';
import { allRules } from '../../server/src/passes/optimize/algebra/algebra';
import { applyRules, ruleTable } from '../../server/src/passes/optimize/algebra/apply';
import { exact, inexact } from '../../server/src/passes/optimize/algebra/rule';
import { nirRunner } from '../../server/src/run/runners';
import { shaderFrom } from '../support/nir';
import { propertyRuns } from '../support/property-runs';

const { numRuns, seed } = propertyRuns(6);
const lanes = 32;
const mostAttempts = 400 * numRuns;

const widthsOf = { float: [32, 32, 16, 64], bool: [1], int: [32, 32, 32, 8, 16, 64] };
const takesBooleans = /^(iand|ior|ixor|inot|ieq|ine|bcsel)$/;
const masks = [1n, 7n, 0xffn, 0x7fffffffn];

const oddFloats = [0, -0, 1, -1, 0.1, -2.5, 1e-40, 6e-6, 3e38, 65504, Infinity, -Infinity, NaN];
/** A rule that is not exact need only hold where nothing overflows or is NaN, and only nearly. */
const tameFloats = [0.25, 0.5, 0.75, 1, 1.5, 2, 3, -0.25, -1, -1.5, -2];

class Mismatch extends Error {}

/** Writes a shader that stores what a pattern computes, with widths and constants chosen at random. */
class Instance {
  readonly lines = ['32 %lane = @load_local_invocation_index', '32 %at = ishl %lane, 3'];
  readonly ssbo = { 0: Array(2 * lanes).fill(0) };
  private readonly variables = new Map();

  constructor(
    private readonly pick,
    private readonly isExact,
  ) {}

  widthFor({ base, bitSize }, name) {
    if (bitSize) return bitSize;
    return this.pick([
      ...(widthsOf[base] ?? widthsOf.int),
      ...(takesBooleans.test(name) ? [1, 1] : []),
    ]);
  }

  private define(width, text) {
    this.lines.push(`${width} %v${this.lines.length} = ${text}`);
    return `%v${this.lines.length - 1}`;
  }

  private constant(width, bits) {
    return this.define(
      width,
      `load_const (${width === 1 ? Boolean(BigInt(bits) & 1n) : `0x${BigInt.asUintN(width, BigInt(bits)).toString(16)}`})`,
    );
  }

  private someBits(width, isFloat) {
    if (isFloat && width >= 16) {
      return BigInt(floatToBits(this.pick(this.isExact ? oddFloats : tameFloats), width));
    }
    const power = 1n << BigInt(this.pick([0, 1, 2, 3, 4, 5, 8, 16, 24, 31, width - 1, width]));
    return BigInt.asUintN(
      width,
      this.pick([
        power,
        power,
        power - 1n,
        power - 1n,
        power + 1n,
        -power,
        power * 0x9e3779b97f4a7c15n,
      ]),
    );
  }

  private loaded(width, isFloat) {
    if (width === 1) return this.define(1, `ilt ${this.loaded(32, false)}, 0x100`);
    const buffer = Object.keys(this.ssbo).length;
    const values = Array.from({ length: lanes }, () => this.someBits(width, isFloat));
    this.ssbo[buffer] = values.flatMap((bits) => [Number(bits & 0xffffffffn), Number(bits >> 32n)]);
    const value = this.define(width, `@load_ssbo (${buffer}, %at)`);
    // Some rules ask how large a value can be.
    return isFloat || this.pick([true, false])
      ? value
      : this.define(width, `iand ${value}, ${this.constant(width, this.pick(masks))}`);
  }

  private variable({ index, constant, bitSize }, width, isFloat) {
    const make = () =>
      constant ? this.constant(width, this.someBits(width, isFloat)) : this.loaded(width, isFloat);
    const known = this.variables.get(index) ?? { width, name: make() };
    if (known.width !== width || (bitSize ?? width) !== width) throw new Mismatch();
    this.variables.set(index, known);
    return known.name;
  }

  write(expression, width, isFloat) {
    if (expression.kind === 'variable') return this.variable(expression, width, isFloat);
    if (expression.kind === 'undefined') return this.define(width, 'undefined');
    if (expression.kind === 'literal') {
      return this.constant(
        width,
        expression.isFloat ? floatToBits(expression.value, width) : expression.value,
      );
    }
    const {
      operation: { name, inputs, output },
      operands,
    } = expression;
    const isTooNarrow =
      output.base === 'float' ? width < 16 : width === 1 && !takesBooleans.test(name);
    if (output.bitSize ? output.bitSize !== width : isTooNarrow) throw new Mismatch();
    const unsized = output.bitSize
      ? this.widthFor(inputs.find(({ bitSize }) => !bitSize) ?? output, name)
      : width;
    const sources = inputs.map(({ base, bitSize }, at) =>
      this.write(operands[at], bitSize || unsized, base === 'float'),
    );
    return this.define(width, `${name} ${sources.join(', ')}`);
  }
}

function instanceOf({ pattern, isExact }, pick) {
  const instance = new Instance(pick, isExact);
  const { output, name } = pattern.operation;
  const width = instance.widthFor(output, name);
  try {
    const result = instance.write(pattern, width, false);
    const stored =
      width === 1
        ? [`32 %word = b2i32 ${result}`, '@store_ssbo (%word, 0, %at)']
        : [`@store_ssbo (${result}, 0, %at)`];
    const text = [
      'shader: MESA_SHADER_COMPUTE',
      `workgroup_size: ${lanes}, 1, 1`,
      ...instance.lines,
      ...stored,
    ].join('\n');
    const isFloat =
      output.base === 'float' ||
      (pattern.operands[0].operation?.inputs[0].base === 'float' && name === 'bcsel');
    return { text, width, isFloat, ssbo: instance.ssbo };
  } catch (error) {
    if (error instanceof Mismatch) return null;
    throw error;
  }
}

function resultsOf(shader, { ssbo }) {
  const words = nirRunner(shader)({ ssbo }, 1).ssbo[0];
  return Array.from(
    { length: lanes },
    (_, lane) => BigInt(words[2 * lane]) | (BigInt(words[2 * lane + 1]) << 32n),
  );
}

function agree(before, after, { isExact, text }, { width, isFloat }) {
  // The interpreter takes an undefined value to be zero, where a rule may take any.
  if (before === after || (text.includes('undefined') && before === 0n)) return true;
  if (!isFloat) return false;
  const [wanted, got] = [before, after].map((bits) =>
    bitsToFloat(width === 64 ? bits : Number(bits), width),
  );
  if (isExact) return Number.isNaN(wanted) && Number.isNaN(got);
  return (
    !Number.isFinite(wanted) ||
    Math.abs(got - wanted) <= (width === 16 ? 1e-2 : 1e-5) * Math.max(1, Math.abs(wanted))
  );
}

/** A description of the first shader on which a rule goes wrong, or null. */
function faultOf(rule) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 1 });
  let [state] = numbers;
  const pick = (choices) =>
    choices[((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % choices.length];
  const table = ruleTable([rule]);
  let fired = 0;
  for (let attempt = 0; attempt < mostAttempts && fired < 2 * numRuns; attempt++) {
    const instance = instanceOf(rule, pick);
    if (!instance) continue;
    const shader = shaderFrom(instance.text);
    if (!applyRules(shader, table)) continue;
    fired++;
    assert.deepEqual(validateShader(shader), [], instance.text);
    const [before, after] = [shaderFrom(instance.text), shader].map((each) =>
      resultsOf(each, instance),
    );
    const lane = before.findIndex((bits, at) => !agree(bits, after[at], rule, instance));
    if (lane >= 0) {
      return `0x${after[lane].toString(16)} for 0x${before[lane].toString(16)} in lane ${lane} of:\n${instance.text}`;
    }
  }
  return fired === 0 ? 'it never fires' : null;
}

describe('the rules of algebra', function () {
  this.timeout(0);

  it('all keep the value: exactly where they say so, and otherwise nearly', () => {
    const faults = allRules.map((rule) => [rule.text, faultOf(rule)]).filter(([, fault]) => fault);
    assert.deepEqual(faults, []);
  });

  const wrongRules = [
    exact('fadd(a, 0)', 'a'),
    exact('ishl(ishl(a, #b), #c)', 'ishl(a, iadd(b, c))'),
    exact('ishr(a, b)', 'ushr(a, b)'),
    inexact('fsub(a, fsub(a, b))', 'fneg(b)'),
  ];
  for (const rule of wrongRules) {
    it(`would not pass with ${rule.text}`, () => assert.match(faultOf(rule)!, /in lane/));
  }

  const fires = (rule, ...lines) =>
    applyRules(
      shaderFrom(['32 %a = @load_ubo (0, 0)', ...lines, '@store_ssbo (%out, 0, 0)'].join('\n')),
      ruleTable([rule]),
    );

  it('leave precise operations alone unless they are exact, also inside a pattern', () => {
    const rule = inexact('frcp(frcp(a))', 'a');
    assert.ok(fires(rule, '32 %b = frcp %a', '32 %out = frcp %b'));
    assert.ok(!fires(rule, '32 %b = frcp! %a', '32 %out = frcp %b'));
    assert.ok(!fires(rule, '32 %b = frcp %a', '32 %out = frcp! %b'));
  });

  it('take a vector of different constants for one that varies', () => {
    const rule = exact('isub(a, &b)', 'iadd(a, ineg(b))');
    const subtracting = (constants) =>
      fires(rule, `32x2 %b = load_const (${constants})`, '32x2 %out = isub %a.xx, %b');
    assert.deepEqual([subtracting('0x3, 0x4'), subtracting('0x3, 0x3')], [true, false]);
  });

  it('tell a negative zero from a positive one, at 16 bits too', () => {
    const adding = (bits) =>
      fires(
        exact('fadd(a, -0.0)', 'a'),
        '16 %half = f2f16 %a',
        `16 %zero = load_const (${bits})`,
        '16 %out = fadd %half, %zero',
      );
    assert.deepEqual([adding('0x8000'), adding('0x0000')], [true, false]);
  });

  it('leave an operation marked ^ that something else reads', () => {
    const rule = exact('ineg(^isub(a, b))', 'isub(b, a)');
    const lines = ['32 %b = isub %a, 3', '32 %out = ineg %b'];
    assert.ok(fires(rule, ...lines));
    assert.ok(!fires(rule, ...lines, '@store_ssbo (%b, 0, 4)'));
  });
});
