import assert from 'node:assert/strict';
import fc from 'fast-check';
import { resolveSettings, settingKeys } from '../../server/src/compile/settings';
import { complete } from '../../server/src/ide/completion';
import { operationHelps } from '../../server/src/ide/operations';
import { describeSettings, type SettingsChange } from '../../server/src/ide/settings-comment';
import { editSettings } from '../../server/src/ide/settings-edit';
import { signatureAt } from '../../server/src/ide/signature-help';
import { propertyRuns } from '../support/property-runs';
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

  it('puts a word that is whole first, so that accepting changes nothing', () => {
    const text = '32 %a = undefined\n32 %ab = undefined\n32 %c = fadd %ab, %a‸';
    assert.deepEqual(offered(text), ['%a', '%ab']);
    assert.equal(offered(branching.replace('32 %high = fcos %gain', 'break‸'))[0], 'break');
  });

  it('offers the indices of an intrinsic, and the values that each takes', () => {
    const inList = (typed) => offered(branching.replace('fcos %gain', `@load_input ${typed}‸`));
    assert.deepEqual(inList('(0) ('), ['base=', 'component=', 'location=', 'slots=', 'dest_type=']);
    assert.deepEqual(inList('(%w (0x1)) (base=1, co').slice(0, 1), ['component=']);
    assert.deepEqual(inList('(0) (base='), []);
    assert.ok(inList('(0) (io location=VAR').includes('VARYING_SLOT_VAR0'));
    for (const operands of ['(', '(%w (0x1), ']) assert.ok(inList(operands).includes('%gain'));
    assert.deepEqual(offered('32x2 %w = @load_barycentric_pixel (‸'), ['interp_mode=']);
  });

  it('offers else after a closing brace, and labels where a phi takes one', () => {
    assert.deepEqual(offered(branching.replace('} else {', '} e‸')), ['else', 'continue']);
    assert.deepEqual(offered(branching.replace('b2: %high', '‸')), ['b0', 'b1', 'b2', 'b3']);
  });

  it('offers no value where none can stand', () => {
    for (const line of [
      '32 %g‸',
      '32 %high = fcos %in.x‸',
      '32 %high = fadd %gain, in‸',
      '32 %high = load_const (‸',
      'block ‸',
    ]) {
      assert.deepEqual(offered(branching.replace('32 %high = fcos %gain', line)), [], line);
    }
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

  it('removes a comment that has nothing left to say', () => {
    assert.equal(changed('// nirls: max-regs=8\n', { maxRegisters: null }), '');
  });

  it('keeps it where an earlier one would take its place', () => {
    const idle = '// nirls: target=gk104\n';
    assert.equal(
      changed(`${idle}// nirls: max-regs=8\n`, { maxRegisters: null }),
      `${idle}// nirls:\n`,
    );
  });

  it('moves a switch from one list to the other', () => {
    assert.equal(
      changed('// nirls: disable=gcm,retry\n', { enable: ['gcm'] }),
      '// nirls: disable=retry enable=gcm\n',
    );
  });
});

describe('editing the settings of one dump in a log', () => {
  const comments = [
    '',
    '// nirls: max-regs=20\n',
    '// nirls: target=gk104 disable=gcm disable=cse\n',
    '// nirls:\n',
  ];
  const logOf = (chosen) =>
    chosen.map((comment, index) => `${comment}nir_pass_${index}\n${branching}log\n`).join('');
  const edited = (text, index, change) => {
    const { document } = fixture(text);
    return applyEdits(text, editSettings(document, document.shaders[index], change));
  };
  const dumpsOf = (text, overrides = []) =>
    fixture(text).document.shaders.map((syntax, index) => [
      syntax.title,
      describeSettings(resolveSettings(syntax, { overrides: overrides[index] })),
    ]);

  it('changes that dump and no other, whatever comments there are', () => {
    const changes = [{ target: 'gv100' }, { maxRegisters: null }, { enable: ['gcm'] }];
    const three = fc.array(fc.constantFrom(...comments), { minLength: 3, maxLength: 3 });
    fc.assert(
      fc.property(three, fc.nat(2), fc.constantFrom(...changes), (chosen, index, change) => {
        const override = change.maxRegisters === null ? { maxRegisters: Infinity } : change;
        const overrides = [0, 1, 2].map((each) => (each === index ? override : undefined));
        const text = logOf(chosen);
        assert.deepEqual(dumpsOf(edited(text, index, change)), dumpsOf(text, overrides));
      }),
      propertyRuns(300),
    );
  });

  it('leaves no trace when the change is taken back', () => {
    const text = logOf(['', '', '']);
    assert.equal(edited(edited(text, 1, { maxRegisters: 9 }), 1, { maxRegisters: null }), text);
  });
});
