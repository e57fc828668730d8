import assert from 'node:assert/strict';
import { formatText } from '../../server/src/syntax/format';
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

  it('leaves a line with a mistake alone', () => {
    assert.equal(
      formatText('loop {\n32 %a=fneg  ,\nbreak\n}'),
      'loop {\n32 %a=fneg  ,\n    break\n}',
    );
  });
});
