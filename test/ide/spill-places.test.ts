import assert from 'node:assert/strict';
import { inlaysOf } from '../../server/src/ide/inlays';
import { lensesOf } from '../../server/src/ide/lenses';
import { spillSites } from '../../server/src/ide/marks';
import { compiled } from './fixture';
import { crowded } from './shaders';

describe('the places of spill code', () => {
  const subject = compiled(crowded(24), { maxRegisters: 16 });
  const { syntax, result } = subject;
  const nameOn = (line) => /%\w+/.exec(syntax.lineText(line))[0];
  const spilled = result.spills.filter(({ line }) => /^%v/.test(nameOn(line)));

  it('lie on the name of the value that is stored or reloaded', () => {
    const sites = spillSites(subject);
    assert.ok(spilled.length > 0);
    for (const { line, stores, reloads } of spilled) {
      for (const site of [...stores, ...reloads]) {
        const { start, end } = sites.find((span) => span.line === site.line);
        assert.equal(syntax.lineText(site.line).slice(start, end), nameOn(line));
      }
    }
  });

  it('have an inlay that names what is reloaded', () => {
    for (const { line, reloads } of spilled) {
      const at = { first: reloads[0].line, last: reloads[0].line };
      const labels = (registers) => inlaysOf(subject, at, { registers }).map(({ label }) => label);
      assert.ok(labels(true).includes(`reloads ${nameOn(line)}`), String(labels(true)));
      assert.deepEqual(labels(false), []);
    }
  });

  it('are counted in the lens, beside the values', () => {
    assert.equal(
      lensesOf(result, undefined, { listsSpills: true })[1].title,
      `Show spills (${result.spills.length}) on ${spillSites(subject).length} lines`,
    );
  });
});
