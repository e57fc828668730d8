import assert from 'node:assert/strict';
import { settingKeys } from '../../server/src/compile/settings';
import { complete } from '../../server/src/ide/completion';
import { operationHelps } from '../../server/src/ide/operations';
import { editSettings, type SettingsChange } from '../../server/src/ide/settings-comment';
import { signatureAt } from '../../server/src/ide/signature-help';
import { applyEdits, fixture } from './fixture';
import { branching } from './shaders';

function offered(marked: string) {
  const { document, position } = fixture(marked);
  return complete(document, position).items.map(({ label }) => label);
}

describe('completion', () => {
  it('offers operations with a result after the equals sign, and others at the start', () => {
    const afterEquals = offered(branching.replace('fcos %gain', 'fc‸'));
    assert.ok(
      ['fcos', 'tex', 'load_const', '@load_ubo'].every((name) => afterEquals.includes(name)),
    );
    assert.ok(!afterEquals.includes('@store_output'));
    const atStart = offered(branching.replace('32 %high = fcos %gain', '‸'));
    assert.ok(['if', 'break', '@store_output'].every((name) => atStart.includes(name)));
  });

  it('offers the values in scope, nearest first', () => {
    const inElse = branching.replace('fcos %gain', 'fcos %‸');
    const expected = ['%dark', '%unused', '%gain', '%in', '%w'];
    assert.deepEqual(offered(inElse), expected);
    assert.deepEqual(offered(inElse.replace(/^(?=.)/gm, 'MESA: info: ')), expected);
    assert.deepEqual(offered(branching.replace('(%mixed', '(%‸')), ['%mixed', ...expected]);
  });

  it('offers a phi the values of both arms', () => {
    const values = offered(branching.replace('b2: %high', 'b2: %‸'));
    assert.ok(values.includes('%low') && values.includes('%high'));
  });

  it('offers the keys and values of a settings comment', () => {
    assert.deepEqual(
      offered('// NIRLS: ‸').sort(),
      [...settingKeys, 'dim'].map((key) => `${key}=`).sort(),
    );
    assert.ok(offered('// nirls: max-regs=8 target=g‸').includes('gk104'));
    assert.ok(offered('// nirls: disable=gcm,‸').includes('soft-spill'));
    assert.deepEqual(offered('32 %a = fadd 1.0, 2.0 // a note ‸'), []);
  });

  it('has a line of help for every operation', () => {
    assert.deepEqual(
      operationHelps.filter(({ help }) => help.length === 0),
      [],
    );
  });
});

describe('signature help', () => {
  const active = (code: string) => {
    const { syntax, line, character } = fixture(branching.replace('fcos %gain', code));
    const found = signatureAt(syntax, line, character);
    return found && found.operation.parameters[found.activeParameter];
  };

  it('marks the source that is being typed', () => {
    assert.equal(active('ffma %gain, ‸'), 'b: float');
    assert.equal(active('bcsel ‸'), 'a: bool1');
    assert.equal(active('@load_ubo (%w (0x1, 0x2), ‸'), 'offset');
  });

  it('ends with the sources', () => {
    assert.equal(active('@load_ubo (0, 0) (align_mul=4, ‸'), null);
  });
});

describe('editing a settings comment', () => {
  const code = '32 %a = fadd 1.0, 2.0\n';
  const changed = (comment: string, change: SettingsChange) => {
    const { document, syntax, text } = fixture(comment + code);
    return applyEdits(text, editSettings(document, syntax, change)).slice(0, -code.length);
  };

  it('adds a comment where there is none', () => {
    assert.equal(
      changed('', { target: 'gk104', enable: ['schedule'] }),
      '// nirls: target=gk104 enable=schedule\n',
    );
  });

  it('changes, adds and removes keys, and keeps the rest', () => {
    const comment = '// nirls: stage=vertex max-regs=8 target=gk104\n';
    assert.equal(
      changed(comment, { target: 'gm107', maxRegisters: null, allocator: 'ssa' }),
      '// nirls: stage=vertex target=gm107 allocator=ssa\n',
    );
  });

  it('keeps what it adds inside a comment that has no entries', () => {
    assert.equal(changed('/* nirls: */\n', { target: 'gk104' }), '/* nirls: target=gk104 */\n');
  });

  it('moves a switch from one list to the other', () => {
    assert.equal(
      changed('// nirls: disable=gcm,retry\n', { enable: ['gcm'] }),
      '// nirls: disable=retry enable=gcm\n',
    );
  });
});
