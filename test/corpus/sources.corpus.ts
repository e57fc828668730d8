/** Real GLSL and SPIR-V, through the middle end and the back ends. */
import assert from 'node:assert/strict';
import { compileKeepingState, compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { explainShader } from '../../server/src/ide/explain/shader';
import { liveRecords } from '../../server/src/ide/records';
import { asNir } from '../../server/src/ide/source/as-nir';
import { RunError } from '../../server/src/nir/environment';
import { comparePassByPass } from '../support/pass-by-pass';
import { sourcesIn } from './sources';
import { compareOnSomeSeed } from './verify';

const realShaders = () => ['vulkan', 'vulkan-spv'].flatMap(sourcesIn);

/** Low enough for CI. With 200,000 nearly every shader runs, in five times as long. */
const maxSteps = Number(process.env.NIRLS_MAX_STEPS ?? 10_000);

/** A seeded loop bound can be huge, and so can a workgroup's work. */
const mostUntested = 0.25;

function assertMostTested(untested: number, count: number) {
  console.log(`      ${untested} of ${count} hit the step limit, or did something undefined`);
  assert.ok(untested <= mostUntested * count);
}

/** A shader that was written for waves of 64 reads lanes that a warp lacks, and its NIR stops there. */
function compareIfDefined(syntax, compilation) {
  try {
    return compareOnSomeSeed(syntax, compilation, maxSteps);
  } catch (error) {
    if (error instanceof RunError && /which is not active/.test(error.message)) {
      return { kind: 'untested' };
    }
    throw error;
  }
}

describe('real source shaders', () => {
  it('compute the same before and after each pass of the middle end', () => {
    const shaders = realShaders();
    const results = shaders.flatMap(({ file, syntax }) => {
      const result = comparePassByPass(syntax, {}, { maxSteps });
      return result ? { file, ...result } : [];
    });
    assert.deepEqual(
      results.flatMap(({ file, problems }) => problems.map((problem) => `${file} ${problem}`)),
      [],
    );
    assertMostTested(shaders.length - results.length, shaders.length);
    const compared = new Set(results.flatMap(({ compared }) => compared));
    assert.deepEqual(
      results[0].watched.filter((name) => !compared.has(name)),
      [],
    );
  });

  it('have the same figures as the NIR that a module opens as', () => {
    for (const { file, syntax } of sourcesIn('vulkan-spv')) {
      const [text] = parseDocument(asNir(syntax, '', {})).shaders;
      const [own, reread] = [syntax, text].map(
        (input) => compileShader(input, { depth: 'figures' }).stats,
      );
      assert.deepEqual(reread, own, file);
    }
  });

  it('name the variables behind most of what is live at their peaks', () => {
    const live = sourcesIn('vulkan').flatMap(({ file, syntax }) => {
      const result = compileShader(syntax);
      assert.doesNotMatch(explainShader(syntax, result), /%\d|undefined|NaN/, file);
      return liveRecords({ syntax, result });
    });
    const registersIn = (values: typeof live) =>
      values.reduce((sum, { registers }) => sum + registers, 0);
    const share = registersIn(live.filter(({ name }) => name)) / registersIn(live);
    assert.ok(share > 0.75, `${share}`);
  });

  for (const target of ['navi21', 'gm107']) {
    it(`compute as machine code for ${target} what their optimised NIR does`, () => {
      const shaders = realShaders();
      const problems: string[] = [];
      let untested = 0;
      for (const { file, syntax } of shaders) {
        // The table of agreement verifies them on navi21.
        const request = {
          overrides: { target },
          verify: target === 'gm107',
          depth: 'figures',
        } as const;
        const { result, compilation } = compileKeepingState(syntax, request);
        const message = result.failure?.cause ?? result.diagnostics.at(-1)?.message;
        if (result.status !== 'ok') {
          problems.push(`${file}: ${result.status} ${message}`);
          continue;
        }
        const verdict = compareIfDefined(syntax, compilation);
        if (verdict.kind === 'untested') untested++;
        if (verdict.kind === 'different') problems.push(`${file}: ${verdict.difference}`);
      }
      assert.deepEqual(problems, []);
      assertMostTested(untested, shaders.length);
    });
  }
});
