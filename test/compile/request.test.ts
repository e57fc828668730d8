import assert from 'node:assert/strict';
import { createPipeline, standardPipeline } from '../../server/src/compile/catalogue';
import { compileKeepingState, compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { example } from '../support/compile';

const [syntax] = parseDocument(example('spill')).shaders;

describe("a caller's own pipeline", () => {
  let runs;
  const pass = {
    name: 'count',
    switch: { name: 'counting', help: '', onByDefault: true },
    run: () => (runs++, false),
  };
  const pipeline = createPipeline({
    ...standardPipeline,
    nirPasses: [pass, ...standardPipeline.nirPasses],
  });

  function runsFor(request) {
    runs = 0;
    assert.equal(compileShader(syntax, request).status, 'ok');
    return runs;
  }

  it('runs its pass, and leaves the standard pipeline as it was', () => {
    assert.deepEqual([{ pipeline }, {}].map(runsFor), [1, 0]);
  });

  it("obeys that pass's switch", () => {
    assert.equal(runsFor({ pipeline, overrides: { disable: ['counting'] } }), 0);
  });

  it('can print the shader after that pass', () => {
    const { dumps } = compileShader(syntax, { pipeline, printAfter: 'count' });
    assert.deepEqual(
      dumps.map(({ pass }) => pass),
      ['count'],
    );
  });
});

describe('the depth of a report', () => {
  const whole = () => compileShader(syntax, {});

  it('leaves the figures as they are', () => {
    for (const depth of ['figures', 'screen']) {
      assert.deepEqual(compileShader(syntax, { depth }).stats, whole().stats);
    }
  });

  it('leaves the details out for the screen, and gives the same ones when asked', () => {
    const { result, details } = compileKeepingState(syntax, { depth: 'screen' });
    assert.deepEqual(result, { ...whole(), details: null });
    assert.ok(whole().details.peakValues.length > 0);
    assert.deepEqual(details(), whole().details);
  });
});
