import assert from 'node:assert/strict';
import fc from 'fast-check';
import { allocatorNames, standardPipeline, switchesOf } from '../../server/src/compile/catalogue';
import { parseDocument } from '../../server/src/front/text/document';
import { printShader } from '../../server/src/nir/print';
import { nirRunner } from '../../server/src/run/runners';
import { targets } from '../../server/src/targets';
import { compareInterpreters } from '../support/compare-interpreters';
import { tryCompile } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { firstDifference } from '../support/outcomes';
import { propertyRuns } from '../support/property-runs';
import { shaderTexts } from './shaders';

const { numRuns, seed } = propertyRuns(6);

const maxShrinkSteps = 400;

/** Shows the shrunk case as a file that `nirls` can open. */
function holds(arbitrary, property) {
  const { failed, counterexample, errorInstance } = fc.check(
    fc.property(fc.limitShrink(arbitrary, maxShrinkSteps), property),
    { numRuns, seed },
  );
  if (failed) assert.fail(`${errorInstance}\nwith seed ${seed}, on:\n${counterexample}`);
}

/** A shader under a comment with its settings. */
function configured(target, exact = false) {
  const switches = switchesOf(standardPipeline, target);
  const settings = fc.record({
    allocator: fc.constantFrom(...allocatorNames),
    budget: fc.constantFrom(null, 24, 16),
    flipped: fc.oneof(fc.constant([]), fc.subarray(switches)),
  });
  return fc
    .tuple(
      settings,
      shaderTexts({
        exact,
        basicLookups: target.name === 'gt200',
        amdIntrinsics: target.vendor === 'amd',
        subgroups: target.vendor !== 'intel' && target.name !== 'gt200',
      }),
    )
    .map(([{ allocator, budget, flipped }, text]) => {
      const names = (wasOn) =>
        flipped
          .filter(({ onByDefault }) => onByDefault === wasOn)
          .map(({ name }) => name)
          .join(',');
      const values = {
        target: target.name,
        allocator,
        'max-regs': budget,
        enable: names(false),
        disable: names(true),
      };
      const comment = Object.entries(values).flatMap(([key, value]) =>
        value ? `${key}=${value}` : [],
      );
      return `// nirls: ${comment.join(' ')}\n${text}`;
    });
}

/** Null when a handicapped allocator gives up. */
function compileVerified(text) {
  const { result, compilation } = tryCompile(text);
  if (result.failure && /disable=\S*(soft-spill|retry)/.test(text)) return null;
  assert.equal(result.status, 'ok', JSON.stringify(result.failure ?? result.diagnostics));
  const budget = /max-regs=(\d+)/.exec(text)?.[1];
  assert.ok(!budget || result.stats.gpr <= Number(budget), `${result.stats.gpr} registers`);
  return compilation;
}

describe('any generated shader', function () {
  this.timeout(0);

  for (const target of targets) {
    it(`passes every check on ${target.name}, and its machine code agrees with its NIR`, () => {
      let compared = 0;
      holds(configured(target), (text) => {
        const compilation = compileVerified(text);
        if (!compilation) return;
        const verdict = compareInterpreters(parseDocument(text).shaders[0], compilation, {}, 2);
        assert.equal(verdict.kind, 'same', verdict.difference);
        compared++;
      });
      assert.ok(compared > numRuns / 4, `only ${compared} of ${numRuns} shaders compiled`);
    });
  }

  it('computes the same after the passes, when none of them may change its rounding', () => {
    holds(fc.oneof(...targets.map((target) => configured(target, true))), (text) => {
      const compilation = compileVerified(text);
      if (!compilation) return;
      const written = shaderFrom(text);
      const [before, after] = [written, compilation.shader].map((shader) =>
        nirRunner(written, shader, compilation.code.waveSize)({}, 2),
      );
      assert.equal(firstDifference(before, after), null);
    });
  });

  it('is the same shader after printing and parsing', () => {
    holds(shaderTexts(), (text) => {
      const written = shaderFrom(text);
      const printed = printShader(written);
      const reread = shaderFrom(printed);
      assert.equal(printShader(reread), printed);
      assert.deepEqual(nirRunner(reread)({}, 2), nirRunner(written)({}, 2));
    });
  });
});
