import assert from 'node:assert/strict';
import { compileText, example } from '../support/compile';
import { lines } from '../support/lines';
import { assertSameOutcome, lowered } from './support';

const lineOf = (text, part) => text.split('\n').findIndex((line) => line.includes(part));

/** What became of the line that holds `part`: its depths after the passes, and its decisions. */
function fateOf(text, part, options = {}) {
  const shader = lowered(text, options);
  const origin = lineOf(text, part);
  const { loopDepth, ifDepth } = shader.sourceValues.find((value) => value.origin === origin).block;
  const decisions = shader.decisions.filter((decision) => decision.origin === origin);
  return { loopDepth, ifDepth, why: decisions.map(({ kind, reason }) => reason ?? kind) };
}

const looping = (body, { before = '', end = '' } = {}) => `block b0:
  32x4 %in = @load_input (0) (base=0, component=0)
  ${before}
  loop {
    block b1:
    32 %i = phi b0: 0${end ? '' : ', b2: %next'}
    1 %done = uge %i, 3
    if %done {
      break
    }
    ${body.endsWith('}') ? `${body}\nblock b2:` : `block b2:\n${body}`}
    32 %next = iadd %i, 1
    ${end}
  }`;

const invariant = '32 %invariant = ixor %in.x, %in.y\n@store_ssbo (%invariant, 0, %i) (wrmask=x)';

describe('global code motion', () => {
  it('hoists an invariant and sinks a constant in the example, and names the loop and the if', () => {
    const text = example('code-motion');
    const line = (part) => lineOf(text, part) - lineOf(text, '%centre');
    const { decisions, sourceValues } = lowered(text);
    const start = sourceValues[0].origin;
    assert.deepEqual(decisions, [
      { kind: 'hoisted', origin: start + line('%scale ='), partner: start + line('loop {') },
      { kind: 'sunk-into-if', origin: start + line('%tint ='), partner: start + line('if %dark') },
    ]);
    assertSameOutcome(text);
    const registers = (disable) => compileText(text, { disable }).stats.gpr;
    assert.ok(registers([]) < registers(['gcm']));
  });

  it('hoists only when it may', () => {
    const text = looping(invariant);
    assert.deepEqual(fateOf(text, 'ixor'), { loopDepth: 0, ifDepth: 0, why: ['hoisted'] });
    assert.deepEqual(fateOf(text, 'ixor', { mayHoist: false }), {
      loopDepth: 1,
      ifDepth: 0,
      why: ['pressure'],
    });
    assert.deepEqual(fateOf(text, 'ixor', { disable: ['gcm'] }), {
      loopDepth: 1,
      ifDepth: 0,
      why: [],
    });
  });

  it('leaves a loop that runs once alone', () => {
    assert.deepEqual(fateOf(looping(invariant, { end: 'break' }), 'ixor'), {
      loopDepth: 1,
      ifDepth: 0,
      why: [],
    });
  });

  it('takes only constants and lookups from a long loop', () => {
    const text = looping(`${invariant}
      32 %constant = load_const (0x00001234)
      32x4 %texel = (float32)tex %in.xy (coord), 0 (texture), 0 (sampler), 2D
      @store_ssbo (%texel, 0, %constant) (wrmask=xyzw)
      ${lines(100, () => '@store_ssbo (%i, 0, %i) (wrmask=x)')}`);
    assert.deepEqual(fateOf(text, 'ixor').why, ['long-loop']);
    assert.deepEqual(fateOf(text, 'load_const').why, ['hoisted']);
    assert.deepEqual(fateOf(text, '%texel =').why, ['hoisted']);
  });

  it('stops hoisting where the loop would become the peak', () => {
    const text = looping(
      lines(28, (n) => `32 %v${n} = ixor %in.x, ${n + 5}\n@store_ssbo (%v${n}, 0, %i) (wrmask=x)`),
    );
    assert.deepEqual(fateOf(text, '%v0 =').why, ['hoisted']);
    assert.deepEqual(fateOf(text, '%v27 =').why, ['pressure']);
  });

  it('hoists as far as the next step of occupancy, and no further', () => {
    const held = lines(9, (n) => `32x4 %held${n} = @load_ssbo (1, ${16 * n})`);
    const body = lines(30, (n) => `32 %v${n} = ixor %in.x, ${n + 5}\n@store_shared (%v${n}, %i)`);
    const uses = lines(9, (n) => `@store_ssbo (%held${n}, 2, ${16 * n})`);
    const text = `${looping(body, { before: held })}\n${uses}\n@store_ssbo (%in, 3, 0)`;
    const { compilation, stats } = compileText(text);
    const kinds = new Set(compilation.shader.decisions.map(({ kind }) => kind));
    assert.deepEqual(kinds, new Set(['hoisted', 'hoist-refused']));
    assert.equal(stats.warps, compileText(text, { disable: ['gcm'] }).stats.warps);
  });

  it('takes its hoists back when allocation shows that they cost occupancy, and only then', () => {
    // The estimate does not see the registers that this lookup's constant operands need.
    const withInvariants = (count) =>
      looping(`32 %x = u2f32 %i
        32 %texel = txd %x.xxx (coord), 0.5 (ddx), 0.25 (ddy), 0 (texture) // nirls: dim=2D array
        @store_shared (%texel, %i)
        ${lines(count, (n) => `32 %v${n} = ixor %in.x, ${n + 5}\n@store_shared (%v${n}, %i)`)}`);
    const hoists = ({ details }) =>
      details.decisions.filter(({ kind }) => kind === 'hoisted').length;
    const [few, many] = [4, 28].map((count) =>
      compileText(withInvariants(count), { target: 'gv100' }),
    );
    assert.deepEqual([few.stats.warps, hoists(few.result)], [64, 4]);
    assert.deepEqual([many.stats.warps, hoists(many.result)], [64, 0]);
  });

  it('hoists several comparisons from a small loop, but no more than predicates can hold', () => {
    const test = (n) => `1 %c${n} = ult %in.x, ${n + 5}\n32 %s${n} = bcsel %c${n}, %i, 9
      @store_ssbo (%s${n}, 0, %i)`;
    const text = looping(lines(8, test));
    assert.deepEqual(fateOf(text, '%c2 =').why, ['hoisted']);
    assert.deepEqual(fateOf(text, '%c7 =').why, ['pressure']);
  });

  it('does not hoist a load that a store may change', () => {
    const text = looping(
      '32 %word = @load_ssbo (0, 0)\n32 %more = iadd %word, 1\n@store_ssbo (%more, 0, 0) (wrmask=x)',
    );
    assert.deepEqual(fateOf(text, 'load_ssbo'), { loopDepth: 1, ifDepth: 0, why: [] });
  });

  it('sinks no constant into a deeper loop, and nothing but constants', () => {
    const before = '32 %constant = load_const (0x00001234)';
    const use = '1 %odd = ieq %i, 1\nif %odd {\n@store_ssbo (%constant, 0, %i) (wrmask=x)\n}';
    assert.deepEqual(fateOf(looping(use, { before }), 'load_const'), {
      loopDepth: 0,
      ifDepth: 0,
      why: [],
    });
    const text = `32x2 %in = @load_input (0) (base=0, component=0)
      32 %mixed = ixor %in.x, %in.y
      1 %small = ult %in.x, %in.y
      if %small {
        @store_ssbo (%mixed, 0, 0) (wrmask=x)
      }`;
    assert.deepEqual(fateOf(text, 'ixor'), { loopDepth: 0, ifDepth: 0, why: [] });
  });
});
