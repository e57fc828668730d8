// On generated shaders, tune keeps what a shader computes and reduce keeps its condition.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { Arranger } from '../../server/src/ide/tune/arrange';
import { rewrite } from '../../server/src/ide/tune/rewrite';
import { findSteps } from '../../server/src/ide/tune/steps';
import { tune } from '../../server/src/ide/tune/tune';
import { nirRunner } from '../../server/src/run/runners';
import { shaderTexts } from '../property/shaders';
import { nirls } from '../support/command';
import { shaderFrom } from '../support/nir';
import { propertyRuns } from '../support/property-runs';

function assertSameWords(text: string, lines: readonly string[]) {
  const written = shaderFrom(text);
  for (const seed of [1, 2]) {
    assert.deepEqual(
      nirRunner(written, shaderFrom(lines.join('\n')))({}, seed),
      nirRunner(written)({}, seed),
    );
  }
}

describe('on any generated shader', function () {
  this.timeout(0);
  const texts = shaderTexts({ subgroups: true });

  it('an order that tune may choose, however wild, computes the same words', () => {
    let moved = 0;
    const wishes = fc.infiniteStream(
      fc.noShrink(fc.tuple(fc.boolean(), fc.boolean(), fc.nat(1000))),
    );
    const property = fc.property(texts, wishes, (text, stream) => {
      const [syntax] = parseDocument(text).shaders;
      const steps = findSteps(syntax, shaderFrom(text));
      const chosen = steps.map(() => stream.next().value);
      const arranger = new Arranger(steps, ({ index }) => chosen[index][0]);
      const blocks = arranger.chooseBlocks(({ index }) => chosen[index][1]);
      const plan = new Map(
        steps.map((step) => [
          step,
          { sinks: chosen[step.index][1], block: blocks[step.index], order: chosen[step.index][2] },
        ]),
      );
      const { lines, movedSteps } = rewrite(syntax, steps, arranger.arrange(plan));
      moved += movedSteps;
      assertSameWords(text, lines);
    });
    fc.assert(property, { ...propertyRuns(40), endOnFailure: true });
    assert.ok(moved > 100);
  });

  it('tune computes the same words, and gets the figures that it states', () => {
    let tuned = 0;
    const property = fc.property(texts, fc.constantFrom('gm107', 'navi21'), (text, target) => {
      const request = { overrides: { target, maxRegisters: 12 } };
      const { lines, before, after } = tune(parseDocument(text).shaders[0], request);
      if (!lines) return;
      tuned++;
      assertSameWords(text, lines);
      assert.deepEqual(
        compileShader(parseDocument(lines.join('\n')).shaders[0], request).stats,
        after.stats,
      );
      assert.ok(
        !before.stats ||
          after.stats!.spills + after.stats!.fills <= before.stats.spills + before.stats.fills,
      );
    });
    fc.assert(property, { ...propertyRuns(4), endOnFailure: true });
    assert.ok(tuned > 0);
  });

  it('reduce gives a smaller valid shader that still spills', () => {
    const spills = (text: string, overrides = {}) =>
      compileShader(parseDocument(text).shaders[0], { overrides, verify: true }).spills.length > 0;
    const property = fc.property(
      texts.filter((text) => spills(text, { maxRegisters: 8 })),
      (text) => {
        const { stdout, status, stderr } = nirls(
          ['reduce', '-', '--while', 'spill', '--max-regs', '8'],
          { input: text },
        );
        assert.equal(status, 0, stderr);
        assert.ok(spills(stdout) && stdout.split('\n').length < text.split('\n').length, stdout);
      },
    );
    fc.assert(property, { ...propertyRuns(2), endOnFailure: true });
  });
});
