import assert from 'node:assert/strict';
import { packOffset } from '../../server/src/nir/sample-offsets';
import { floatToWord } from '../../server/src/ops/bits';
import { nirRunner } from '../../server/src/run/runners';
import { compileAndCompare, tryCompile } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { compileAndRun, outcomesOf, scalar } from './support';

const inFourLanes = (body) => `// nirls: stage=compute
  32 %lane = @load_subgroup_invocation
  32 %at = ishl %lane, 2
  1 %low = ult %lane, 2
  ${body}`;

const stored = (line) => `${line}\n@store_ssbo (%x, 0, %at)`;
const input = { ssbo: { 0: [9, 9, 9, 9] } };
const yes = 0xffffffff;

describe('subgroup operations on NVIDIA', () => {
  const cases = {
    [stored('32 %x = @ballot (%low)')]: [3, 3, 3, 3],
    [stored('32 %x = @vote_any (%low)')]: [yes, yes, yes, yes],
    [stored('32 %x = @vote_all (%low)')]: [0, 0, 0, 0],
    [stored('32 %x = @vote_ieq (%lane)')]: [0, 0, 0, 0],
    [stored('32 %x = @read_invocation (%at, 3)')]: [12, 12, 12, 12],
    [stored('32 %x = @load_subgroup_le_mask')]: [1, 3, 7, 15],
    [stored('32 %x = @load_subgroup_gt_mask')]: [yes - 1, yes - 3, yes - 7, yes - 15],
    [`if %low {\n${stored('32 %x = @vote_ieq (%low)')}\n}`]: [yes, yes, 9, 9],
    [`if %low {\n} else {\n${stored('32 %x = @read_first_invocation (%at)')}\n}`]: [9, 9, 8, 8],
  };
  for (const [body, expected] of Object.entries(cases)) {
    it(body.replaceAll('\n', ' '), () => {
      const text = inFourLanes(body);
      const written = shaderFrom(text);
      assert.deepEqual(nirRunner(written)(input, 1).ssbo[0], expected);
      for (const target of ['gm107', 'gk104']) {
        const { compilation } = compileAndCompare(text, { target });
        assert.deepEqual(nirRunner(written, compilation.shader)(input, 1).ssbo[0], expected);
      }
    });
  }

  it('are unsupported on Tesla, and approximate where nirls has no code for them', () => {
    const text = inFourLanes(stored('32 %x = @ballot (%low)'));
    assert.equal(tryCompile(text, { target: 'gt200' }).result.status, 'unsupported');
    const { status, diagnostics } = tryCompile(text, { target: 'hsw' }).result;
    assert.equal(status, 'approximate');
    assert.match(diagnostics[1].message, /no code for 'ballot' on this target[^;]*$/);
  });

  it('reads the clock each time that it is asked', () => {
    const { listing } = compileAndRun(
      scalar('32x2 %a = @shader_clock\n32x2 %b = @shader_clock\n32 %x = isub %b.y, %a.y'),
    );
    assert.equal(listing.match(/SR_CLOCKLO/g).length, 2);
  });
});

describe('interpolation at a chosen place', () => {
  const at = (weights) =>
    scalar(`32x2 %w = ${weights}\n32 %x = @load_interpolated_input (%w, 0) (base=3)`);

  it('clamps an offset, and packs it in 4096ths', () => {
    assert.equal(packOffset(floatToWord(0.25), floatToWord(-3)), 0xf8000400);
    assert.equal(packOffset(floatToWord(1), floatToWord(NaN)), 0x07000700);
  });

  it('uses IPA.OFFSET, and gives each place its own value', () => {
    const places = ['offset (%in.xy)', 'offset (0.25)', 'sample (%count.x)', 'sample (2)'];
    const outcomes = places.map((place) => {
      const { listing, compilation } = compileAndRun(at(`@load_barycentric_at_${place}`));
      assert.match(listing, /IPA\.OFFSET/);
      return JSON.stringify(outcomesOf(compilation)[0]);
    });
    assert.equal(new Set(outcomes).size, places.length);
  });
});
