import assert from 'node:assert/strict';
import { limits } from '../../server/src/base/limits';
import { parseDocument } from '../../server/src/front/text/document';
import { codesOf, dump, printed } from './fixtures';

const nested = (depth) => `${'if true {\n'.repeat(depth)}@demote\n${'}\n'.repeat(depth)}`;

describe('limits', () => {
  it('allow nesting 1,000 deep and no more', () => {
    assert.match(printed(nested(1000)), /@demote/);
    assert.deepEqual(codesOf(nested(1001)), ['too-large']);
  });

  it('stop one shader at 250,000 instructions, and read the next', () => {
    const document = parseDocument(`${'@demote\n'.repeat(limits.instructions + 50)}${dump}`);
    const found = document.shaders.map(({ diagnostics }) =>
      diagnostics.map(({ code, span }) => [code, span.line]),
    );
    assert.deepEqual(found, [[['too-large', limits.instructions]], []]);
  });

  it('refuse a line over 1 MiB, inside a shader or outside', () => {
    const long = `// ${'x'.repeat(limits.lineLength)}\n`;
    assert.deepEqual(codesOf(dump.replace('    loop {', `${long}$&`)), ['too-large']);
    assert.deepEqual(
      parseDocument(`log\n${long}log\n${dump}`).diagnostics.map(({ code, span }) => [
        code,
        span.line,
      ]),
      [['too-large', 1]],
    );
  });

  it('refuse a file over 128 MiB, until it shrinks', () => {
    const document = parseDocument('x'.repeat(limits.fileBytes + 1));
    assert.deepEqual(
      [document.shaders, document.diagnostics.map(({ code }) => code)],
      [[], ['too-large']],
    );
    document.setText(dump);
    assert.deepEqual([document.shaders.length, document.diagnostics], [1, []]);
  });
});
