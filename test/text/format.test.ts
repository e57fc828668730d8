import assert from 'node:assert/strict';
import { parseDocument } from '../../server/src/front/text/document';
import { checkSameMeaning, formatText } from '../../server/src/front/text/format';
import { damage, dump, oldDump } from './fixtures';

describe('the formatter', () => {
  it('leaves dumps and logs as they are', () => {
    for (const text of [
      dump,
      oldDump,
      damage.crlf(dump),
      damage.logcat(dump),
      damage['mail wrapping'](dump),
    ]) {
      assert.equal(formatText(text), text);
    }
  });

  it('indents and spaces typed code, and keeps its comments', () => {
    const typed =
      '  32 %a=@load_input( 0 )(base=1)\nif   true{\n// why ,so\n32 %b  =fmul   %a ,0.5 // half ,too\n    }else{\n@demote\n }\n';
    const tidy =
      '32 %a = @load_input (0) (base=1)\nif true {\n    // why ,so\n    32 %b = fmul %a, 0.5 // half ,too\n} else {\n    @demote\n}\n';
    assert.equal(formatText(typed), tidy);
  });

  it('keeps a byte order mark, line endings and a missing last one', () => {
    assert.equal(formatText('\ufeff loop{\r\nbreak\n}'), '\ufeffloop {\r\n    break\n}');
  });

  it('refuses a result that reads differently', () => {
    const text = '32 %a = load_const (1)\n32 %b = iadd %a, 2\n';
    const check = (formatted) => () => checkSameMeaning(parseDocument(text), formatted);
    assert.doesNotThrow(check(text.replace('32 %b', '  32  %b')));
    assert.throws(check(text.replace(', 2', ', 3')), /would change how line 2 is read/);
    assert.throws(check(`${text}@demote\n`), /would change how line 1 is read/);
  });

  it('does not make a line so long that it takes in the next', () => {
    const line = `32 %a = iadd %${'v'.repeat(36)}, %other`;
    assert.equal(formatText(`loop {\n${line}\ndone\n}`), `loop {\n${line}\ndone\n}`);
  });

  it('leaves a line with a mistake alone', () => {
    assert.equal(
      formatText('loop {\n32 %a=fneg  ,\nbreak\n}'),
      'loop {\n32 %a=fneg  ,\n    break\n}',
    );
  });
});
