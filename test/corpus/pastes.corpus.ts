import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { compileShader } from '../../server/src/compile/compile';
import { buildShader } from '../../server/src/front/text/build/build-shader';
import { parseDocument } from '../../server/src/front/text/document';
import { formatText } from '../../server/src/front/text/format';
import { diagnosticsOf } from '../../server/src/ide/diagnostics';
import { printShader } from '../../server/src/nir/print';
import { damage, findings, printed } from '../text/fixtures';
import { corpusPath } from './corpus';

const read = (...parts) => readFileSync(corpusPath(...parts), 'utf8');
const paste = (number) =>
  read(
    'pastes',
    readdirSync(corpusPath('pastes')).find((file) => file.startsWith(number)),
  );
const codes = (number) => findings(paste(number)).map(({ code }) => code);

function compiled(number, overrides = {}) {
  const [syntax] = parseDocument(paste(number)).shaders;
  return { syntax, ...compileShader(syntax, { overrides, verify: true, listing: true }) };
}

describe('the pastes', () => {
  it('00 has no spills, and a scalar lookup', () => {
    const { status, stats, textures } = compiled('00');
    assert.deepEqual(
      [status, stats.spills, textures.map(({ form }) => form), codes('00')],
      ['ok', 0, ['TEXS.2D'], []],
    );
  });

  for (const [number, skipped] of [
    ['01', 0],
    ['02', 1],
    ['03', 2],
    ['04', 0],
    ['05', 0],
    ['10', 0],
  ] as const) {
    it(`${number} is the same as 00`, () => {
      const outcome = ({ stats, listing, textures }) => [
        stats,
        listing.map(({ text }) => text),
        textures.map(({ form }) => form),
      ];
      assert.deepEqual(outcome(compiled(number)), outcome(compiled('00')));
      assert.deepEqual(codes(number), Array(skipped).fill('skipped-line'));
    });
  }

  it('06 and 16 compile from their registers', () => {
    for (const number of ['06', '16']) {
      assert.deepEqual([compiled(number).status, codes(number)], ['ok', []]);
    }
  });

  it('07 is a fragment, and 08 is cut off', () => {
    assert.deepEqual(
      [compiled('07').status, compiled('07').stats, codes('07')],
      ['fragment', null, ['fragment']],
    );
    assert.equal(compiled('08').status, 'invalid');
    assert.deepEqual(
      findings(paste('08')).map(({ line }) => line),
      [paste('08').split('\n').length - 1],
    );
  });

  it("09 and 11 carry Mesa's message on the multiply, once", () => {
    for (const number of ['09', '11']) {
      assert.equal(compiled(number).status, 'invalid');
      assert.deepEqual(
        findings(paste(number)).map(({ credit, at }) => [credit, at.includes('fmul')]),
        [['Mesa', true]],
      );
    }
  });

  it('12 is approximate, within the budget of its workgroup', () => {
    const { status, pressure, diagnostics } = compiled('12');
    assert.deepEqual([status, pressure.budget], ['approximate', 64]);
    assert.deepEqual(
      diagnostics.map(({ code }) => code),
      Array(4).fill('unknown-op'),
    );
  });

  it('13 has no shader, and 14 has two', () => {
    assert.deepEqual(parseDocument(paste('13')).shaders, []);
    assert.deepEqual(
      parseDocument(paste('14')).shaders.map(({ title }) => title),
      ['nir_copy_prop', 'nir_opt_dce'],
    );
    assert.deepEqual(codes('14'), []);
  });

  it('15 counts columns in UTF-16', () => {
    assert.deepEqual(
      findings(paste('15')).map(({ code, span }) => [code, span]),
      [['undefined-value', { line: 16, start: 40, end: 43 }]],
    );
  });

  it('17 asks about the one lookup whose form is open', () => {
    const result = compiled('17');
    assert.deepEqual(
      result.textures.map(({ scalar }) => scalar),
      [false, false, true],
    );
    const asked = diagnosticsOf(result.syntax, result).filter(
      ({ code }) => code === 'ambiguous-texture',
    );
    assert.deepEqual(
      asked.map(({ span }) => span.line),
      [11],
    );
  });
});

describe('real dumps', () => {
  const filesIn = (folder) =>
    readdirSync(corpusPath(folder), { recursive: true, encoding: 'utf8' }).filter((file) =>
      /\.(nir|log)$/.test(file),
    );

  for (const folder of ['logs', 'nouveau', 'forms', 'exec', 'navi21', 'hsw', 'hsw-final']) {
    it(`in ${folder} all build, read back and are left alone by the formatter`, () => {
      assert.ok(filesIn(folder).length > 0);
      for (const file of filesIn(folder)) {
        const text = read(folder, file);
        const { shaders } = parseDocument(text);
        assert.equal(shaders.length, text.match(/^shader: /gm).length, file);
        for (const syntax of shaders) {
          const { shader, diagnostics } = buildShader(syntax, null);
          assert.deepEqual(diagnostics, [], file);
          const once = printShader(shader);
          assert.ok(printed(once) === once, `${file} does not read back`);
        }
        assert.ok(formatText(text) === text, `${file} is reformatted`);
      }
    });
  }

  for (const [kind, spoil] of Object.entries(damage)) {
    it(`are the same after ${kind}`, () => {
      const body = (text) =>
        printed(text)
          .replace(/^[^]*?^(?=decl_)/m, '')
          .replace(/[\u00a0 ]+/g, ' ');
      for (const file of filesIn('forms').filter((_, index) => index % 4 === 0)) {
        const text = read('forms', file);
        if (text.length < 40_000) assert.equal(body(spoil(text)), body(text), file);
      }
    });
  }
});
