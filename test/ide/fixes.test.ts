import assert from 'node:assert/strict';
import { buildShader } from '../../server/src/front/text/build/build-shader';
import { compareCosts } from '../../server/src/base/costs';
import { costsOf } from '../../server/src/ide/fixes/fix';
import { proposeMove, proposeRemake } from '../../server/src/ide/fixes/motion';
import { nirRunner } from '../../server/src/run/runners';
import { example } from '../support/compile';
import { applyEdits, at, fixture } from './fixture';
import { input, output, withHeader } from './shaders';

/** Each value here tempts a move past something that would change it. */
const hazards = withHeader(
  'hazards',
  `block b0:
${input}
32 %cell = @decl_reg () (num_components=1, num_array_elems=0, bit_size=32, divergent=1)
@store_reg (%in.x, %cell) (base=0, wrmask=x)
32 %old = @load_reg (%cell) (base=0)
32 %word = @load_ssbo (0, 0)
32 %slope = @ddx (%in.y)
32x2 %uv = vec2 %in.x, %in.y
32x4 %texel = (float32)tex %uv (coord), 0 (texture), 0 (sampler), 2D
32 %pure = fsin %in.z
32 %looped = fcos %in.z
32 %twice = @load_ubo (0, 4)
32 %early = fmul %twice, %in.w
@store_reg (%early, %cell) (base=0, wrmask=x)
@store_ssbo (7, 0, 0) (wrmask=x)
32 %both = fadd %old, %word
1 %some = flt %in.x, %in.y
if %some {
    block b1:
    32 %a = ffma %slope, %texel.x, %pure
} else {
    block b2:
}
block b3:
32 %joined = phi b1: %a, b2: %both
loop {
    block b4:
    32 %i = phi b3: 0, b5: %next
    32 %sum = phi b3: %joined, b5: %more
    32 %next = iadd %i, 1
    32 %more = fadd %sum, %looped
    1 %done = ige %i, 3
    if %done {
        break
    }
    block b5:
}
32 %last = ffma %more, %twice, %both
${output('%last')}`,
);

const oldRegisters = `impl main {
decl_reg vec1 32 r0
block block_0:
r0 = mov 1.0
vec1 32 ssa_1 = fneg r0
r0 = mov 2.0
vec1 32 ssa_2 = fadd ssa_1, r0
}`;

function proposed(propose: typeof proposeMove, marked: string) {
  const { syntax, line, text } = fixture(marked);
  const proposal = propose(syntax, line);
  return proposal && applyEdits(text, proposal.edits);
}

function outcomes(text: string) {
  const { shader } = buildShader(fixture(text).syntax, null);
  return shader && [1, 2, 3].map((seed) => nirRunner(shader)({}, seed));
}

describe('fixes that shorten a live range', () => {
  it('move a value into the arm that uses it, indented to match', () => {
    assert.match(
      proposed(proposeMove, at(hazards, '%pure ='))!,
      /b1:\n {8}32 %pure = fsin %in.z\n {8}32 %a =/,
    );
  });

  it('stop short of a loop', () => {
    assert.match(
      proposed(proposeMove, at(hazards, '%looped ='))!,
      /32 %looped = fcos %in.z\n {4}loop \{/,
    );
  });

  it('keep reads before writes, and derivatives and lookups in their block', () => {
    for (const name of ['%old', '%word', '%slope', '%texel']) {
      assert.equal(proposed(proposeMove, at(hazards, `${name} =`)), null, name);
    }
    assert.equal(proposed(proposeMove, at(oldRegisters, 'ssa_1 =')), null);
  });

  it('remake a value under a new name at its distant use', () => {
    const text = proposed(proposeRemake, at(hazards, '%twice ='))!;
    assert.match(
      text,
      /32 %twice_2 = @load_ubo \(0, 4\)\n {4}32 %last = ffma %more, %twice_2, %both/,
    );
    assert.match(text, /%early = fmul %twice, /);
  });

  it("keep a log's prefix on the moved line", () => {
    const prefixed = (text: string) => text.replace(/^(?=.)/gm, 'MESA: info: ');
    assert.equal(
      proposed(proposeMove, at(prefixed(hazards), '%pure =')),
      prefixed(proposed(proposeMove, at(hazards, '%pure ='))!),
    );
  });

  it("keep a file's tabs and line endings", () => {
    const windows = (text: string) => text.replaceAll('    ', '\t').replaceAll('\n', '\r\n');
    assert.equal(
      proposed(proposeMove, at(windows(hazards), '%pure =')),
      windows(proposed(proposeMove, at(hazards, '%pure ='))!),
    );
  });

  it('never change what a shader computes', () => {
    let tried = 0;
    for (const text of [
      hazards,
      ...['spill', 'code-motion', 'texture-forms', 'last-resort'].map(example),
    ]) {
      const { syntax } = fixture(text);
      const expected = outcomes(text);
      assert.ok(expected);
      for (let line = 0; line < syntax.lineCount; line++) {
        for (const proposal of [proposeMove(syntax, line), proposeRemake(syntax, line)]) {
          // One that breaks dominance does not compile, and so is never offered.
          const actual = proposal && outcomes(applyEdits(text, proposal.edits));
          if (!actual) continue;
          assert.deepEqual(actual, expected, proposal.action);
          tried++;
        }
      }
    }
    assert.ok(tried >= 25, `only ${tried} fixes were tried`);
  });
});

describe('the ranking of fixes', () => {
  it('puts occupancy before spills, spills before registers, and registers before demand', () => {
    const base = { warps: 32, spills: 2, fills: 2, gpr: 40, demand: 50 };
    const bestFirst = [
      { warps: 40, spills: 9 },
      { fills: 1, gpr: 48 },
      { gpr: 39, demand: 60 },
      { demand: 49 },
      {},
    ].map((change) => costsOf({ ...base, ...change }));
    assert.deepEqual(bestFirst.toReversed().sort(compareCosts), bestFirst);
  });
});
