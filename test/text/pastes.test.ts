import assert from 'node:assert/strict';
import { looksLikeNir, parseDocument } from '../../server/src/front/text/document';
import { usesOf } from '../../server/src/front/text/statement';
import { damage, dump, eachLine, findings, oldDump, printed } from './fixtures';

const summary = (text) => findings(text).map(({ code, at }) => [code, at]);

describe('a damaged dump', () => {
  for (const [kind, spoil] of Object.entries(damage)) {
    it(`is the same shader after ${kind}`, () => {
      for (const clean of [dump, oldDump]) {
        assert.equal(printed(spoil(clean)), printed(clean));
        assert.deepEqual(summary(spoil(clean)), []);
        const body = clean.slice(clean.indexOf('decl_'));
        assert.equal(printed(spoil(body)), printed(body));
      }
    });

    it(`has its uses in the pasted columns after ${kind}`, () => {
      const [syntax] = parseDocument(spoil(dump)).shaders;
      const uses = syntax.statements.flatMap((statement, line) =>
        usesOf(statement).map((use) => syntax.lineText(line + use.line).slice(use.start, use.end)),
      );
      assert.equal(uses.join(' '), '%0 %0 %6 %3 %2 %4 %1 %1 %5 %2 %3 %1 %3 %10 %0');
    });
  }

  it('learns any prefix from its first line', () => {
    const text = eachLine(dump, (line, index) => `worker ${index * 7} of 12 says => ${line}`);
    assert.equal(printed(text), printed(dump));
  });

  it('knows line numbers without a header', () => {
    const text = 'impl main {\nloop {\nbreak\n}\n}';
    assert.equal(printed(eachLine(text, (line, index) => `${index + 1} ${line}`)), printed(text));
  });

  it('joins an initializer whose last line is a number and a brace', () => {
    const text = 'decl_var uniform vec2 half (0, 0, 0) = { 0.500000,\n0.500000 }\n@demote';
    assert.equal(printed(text), printed(text.replace('\n', ' ')));
  });

  it('places an error on the later part of a wrapped line', () => {
    const [error] = findings('32 %a = load_const (1)\n32 %b = iadd %a,\n   %c\n');
    assert.deepEqual([error.line, error.at, error.code], [2, '%c', 'undefined-value']);
  });

  for (const line of [
    'audio: buffer ran dry',
    'Why is %5 needed here?',
    'if you look at it closely',
    'return of the same bug',
    '@maintainer please look',
    '(gdb) bt',
    'Note:',
    '50% done',
  ]) {
    it(`skips and reports "${line}"`, () => {
      const text = dump.replace('    block b5', `${line}\n$&`);
      assert.deepEqual(summary(text), [['skipped-line', line]]);
      assert.equal(printed(text), printed(dump));
    });
  }

  it('has one error wherever it is cut off', () => {
    for (let end = dump.indexOf('name:'); end < dump.lastIndexOf('}'); end += 7) {
      const errors = findings(dump.slice(0, end)).filter(({ severity }) => severity === 'error');
      assert.equal(errors.length, 1, dump.slice(end - 40, end));
    }
  });

  it("credits Mesa's messages, on their own line or inline, without a second error", () => {
    const message = 'error: bad size (../nir_validate.c:10)';
    for (const between of ['\n', ' ']) {
      const errors = findings(dump.replace('%1.x, %1.y // exact', `%1.x, %4${between}${message}`));
      assert.deepEqual(
        errors.map(({ credit, at }) => [credit, at]),
        [['Mesa', '32     %5 = fmul %1.x, %4']],
      );
    }
    assert.equal(findings(`${dump}1 additional errors:\n${message}\n`)[0].credit, 'Mesa');
  });
});

describe('a diff', () => {
  const marked = (mark) => eachLine(dump, (line) => (line.includes('break') ? mark : ' ') + line);

  it('has the lines that it adds', () => {
    assert.equal(printed(marked('+')), printed(dump));
  });

  it('names a line that it removes', () => {
    assert.deepEqual(summary(marked('-')), [['syntax', '-']]);
    assert.match(findings(marked('-'))[0].message, /a diff removes this line/);
  });

  it('is a fragment when it is only a hunk', () => {
    const [{ code }, ...rest] = findings('@@ -4,1 +4,2 @@\n 32 %1 = fneg %0\n+32 %2 = fabs %1');
    assert.deepEqual([code, rest], ['fragment', []]);
  });
});

describe('a slip in typing', () => {
  for (const key of ['shadr: ', 'Shader: ', 'shader ']) {
    it(`does not lose the stage to "${key}"`, () => {
      assert.deepEqual(summary(oldDump.replace('shader: ', key)), [['syntax', key]]);
    });
  }

  it('costs a mistyped label one error', () => {
    for (const [label] of dump.matchAll(/block b\d+:/g)) {
      const text = dump.replace(label, label.replace('block', 'blok'));
      assert.deepEqual(summary(text), [['syntax', 'blok']]);
    }
  });

  it('is blamed on the construct that lacks its brace', () => {
    const text = dump.replace('    block b5', '    if true {\n$&');
    assert.deepEqual(summary(text), [['syntax', 'if true {']]);
  });

  it('does not cost a settings comment its effect', () => {
    for (const comment of [
      'nirls target=gk104 stage=vertex',
      'nirls: target=gk104, stage=vertex;',
      'NIRLS: target=gk104 stage=vertex',
      'Nirls  : target=gk104 stage=vertex',
      'nirls target = gk104 stage = vertex',
    ]) {
      const [{ settings }] = parseDocument(`// ${comment}\n@demote`).shaders;
      assert.deepEqual(
        settings.entries.map(({ value }) => value.text),
        ['gk104', 'vertex'],
      );
    }
  });

  const aboutSettings = (line) =>
    parseDocument(`${line}\n@demote`).diagnostics.map(({ code, message }) => `${code}: ${message}`);

  it('is reported when settings stand in no settings comment', () => {
    for (const line of [
      '# nirls: target=gk104',
      'nirls: target=gk104',
      '// nirsl: target=gk104',
      '// nirls - max-regs=9',
      '// nirls --target gk104',
      '// slow here, nirls: disable=gcm',
      '// target=gk104 max-regs=9',
      '/*\n * nirls: target=gk104\n */',
      '/* nirls:\n   target=gk104\n */',
      '32x4 %a = tex %b (coord), 0 (texture) // dim=1D array',
    ]) {
      assert.match(aboutSettings(line).join(), /^setting: .*write them as '\/\/ nirls: /, line);
    }
  });

  it('is not seen in prose about settings', () => {
    for (const line of [
      '// disable=gcm makes this spill',
      '// nirls compile --target gk104 a.nir',
      'NIR stage=vertex',
      '/* image_dim=2D */',
    ]) {
      assert.deepEqual(aboutSettings(line), [], line);
    }
  });

  it('is reported when a settings comment holds for no shader', () => {
    const text = `// nirls: target=gk104\n// nirls: max-regs=9\n@demote\n// nirls: disable=gcm`;
    assert.deepEqual(
      parseDocument(text).diagnostics.map(({ code, span }) => [code, span.line]),
      [
        ['setting', 0],
        ['setting', 3],
      ],
    );
  });
});

describe('a log', () => {
  it('gives each shader, titled by its pass', () => {
    const text = `start\nnir_opt_cse\nnir_opt_dce\n${dump}\n  0: mov u32 %r1 %r2\nv1: %3 = v_add_f32 %1, %2\nNIR (final form):\n${oldDump}done\n`;
    const { shaders } = parseDocument(text);
    assert.deepEqual(
      shaders.map(({ title, stage }) => [title, stage]),
      [
        ['nir_opt_dce', 'fragment'],
        ['NIR (final form)', 'vertex'],
      ],
    );
    assert.deepEqual(findings(text), []);
  });

  it('gives a snippet after a shader a scope of its own', () => {
    const { shaders } = parseDocument(`${dump}\nThe part that matters:\n\n32 %6 = fneg %5\n...\n`);
    assert.deepEqual(
      shaders.map(({ fragment }) => fragment),
      [false, true],
    );
  });

  it('is not made of messages that quote an instruction', () => {
    const text =
      'building\nUnknown intrinsic: 32 %1 = @a (%0)\nUnknown intrinsic: 32 %1 = @b (%0)\n';
    assert.deepEqual(parseDocument(text).shaders, []);
    assert.ok(!looksLikeNir(text));
    assert.ok(looksLikeNir(dump.slice(dump.indexOf('impl'))));
  });
});
