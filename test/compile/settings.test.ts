import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readSettingsComment, resolveSettings } from '../../server/src/compile/settings';
import { parseDocument } from '../../server/src/front/text/document';
import { targets } from '../../server/src/targets';

const syntaxOf = (text) => parseDocument(text).shaders[0];

describe('settings', () => {
  const syntax = syntaxOf(
    '// nirls: target=gk104 max-regs=32 disable=gcm,retry allocator=best colour=red constructor=x\n32 %a = fadd 1.0, 2.0',
  );

  it("let flags beat the comment, and the comment the editor's", () => {
    const { target, maxRegisters, enabled, allocator } = resolveSettings(syntax, {
      defaults: { target: 'hsw', allocator: 'ssa', enable: ['schedule'] },
      overrides: { maxRegisters: 16, enable: ['gcm'] },
    });
    assert.deepEqual([target.name, maxRegisters, allocator], ['gk104', 16, 'ssa']);
    assert.deepEqual(
      ['gcm', 'retry', 'schedule', 'wave32'].map((name) => enabled.has(name)),
      [true, false, true, false],
    );
  });

  it('report a bad entry on its own text', () => {
    const line = syntax.settings!.line;
    const spans = readSettingsComment(syntax).diagnostics.map(({ span }) => [
      span.line - line,
      span.start,
      span.end,
    ]);
    assert.deepEqual(spans, [
      [0, 63, 67],
      [0, 68, 74],
      [0, 79, 90],
    ]);
  });

  it("offer the editor exactly the compiler's targets", () => {
    const { contributes } = JSON.parse(readFileSync('package.json', 'utf8'));
    const setting = contributes.configuration.properties['nirls.target'];
    assert.deepEqual(
      setting.enum.map((name, at) => [name, setting.enumDescriptions[at]]).slice(1),
      targets.map(({ name, description }) => [name, description]),
    );
  });
});
