import assert from 'node:assert/strict';
import fc from 'fast-check';
import { finish } from '../../server/src/base/steps';
import { buildShader } from '../../server/src/front/text/build/build-shader';
import { parseDocument } from '../../server/src/front/text/document';
import { formatText } from '../../server/src/front/text/format';
import { SharedText } from '../../server/src/host/shared-text';
import { printShader } from '../../server/src/nir/print';
import { propertyRuns } from '../support/property-runs';
import { damage, dump, oldDump, printed } from './fixtures';

const insertAt = (document, line, character, text) =>
  document.edit({ start: { line, character }, end: { line, character } }, text);

describe('editing', () => {
  it('parses only the touched line, and keeps the other shaders', () => {
    const document = parseDocument(dump.repeat(3));
    const before = [...document.shaders];
    insertAt(document, before[1].firstLine + 9, 0, '32 %new = undefined\n');
    assert.equal(document.parsedLineCount, 1);
    assert.deepEqual(
      document.shaders.map((shader, index) => shader === before[index]),
      [true, false, true],
    );
    assert.equal(document.shaders[2].firstLine, 2 * before[0].lineCount + 1);
  });

  it('keeps a shader while the text around it changes', () => {
    const document = parseDocument(`// nirls: max-regs=8\nlog\n${dump}more\n`);
    const [shader] = document.shaders;
    insertAt(document, 2, 0, 'nir_opt_dce\n');
    insertAt(document, document.lineCount - 1, 0, 'and more');
    assert.equal(document.shaders[0], shader);
    assert.deepEqual([shader.title, shader.settings.line], ['nir_opt_dce', -3]);
    insertAt(document, 0, 20, '0');
    assert.notEqual(document.shaders[0], shader);
  });

  it('makes one ending of a CR and an LF that an edit brings together', () => {
    const document = parseDocument('32 %a = undefined\r32 %b = undefined\r');
    insertAt(document, 1, 0, '\n');
    assert.deepEqual([document.lineCount, document.lineText(1)], [3, '32 %b = undefined']);
  });

  it('reads a shader again when the log prefix above it changes', () => {
    const second = '32 %a = undefined\nlog 32 %b = undefined\n32 %c = fadd %a, %b\n';
    const document = parseDocument(`${dump}text\n${second}`);
    const hasErrors = () => document.shaders[1].diagnostics.length > 0;
    assert.ok(hasErrors());
    insertAt(document, 0, 0, 'log ');
    assert.ok(!hasErrors());
  });

  it('takes a second function of the same name for a second shader', () => {
    const body = (name) => `impl ${name} {\n32 %a = undefined\n}\n`;
    const count = (text) => parseDocument(text).shaders.length;
    assert.deepEqual(
      [count(body('main') + body('main')), count(body('main') + body('other'))],
      [2, 1],
    );
  });

  it('brings a copy up to date however far it is behind', () => {
    const [start, edits] = ['32 %a = undefined\n', 300];
    const shared = new SharedText(start);
    const top = { line: 0, character: 0 };
    for (let edit = 0; edit < edits; edit++) {
      finish(shared.change({ range: { start: top, end: top }, text: '\n' }));
    }
    // The latest 256 changes are kept, so the revisions around 44 are on either side of that limit.
    for (const revision of [0, 1, 42, 43, 44, 45, 46, 150, edits - 1, edits]) {
      const copy = new SharedText('\n'.repeat(revision) + start);
      for (const change of shared.changesSince(revision)) finish(copy.change(change));
      assert.equal(copy.document.text(), shared.document.text(), `from revision ${revision}`);
    }
  });

  it('holds a settings comment until the next', () => {
    const text = `// nirls: target=gk104 disable=gcm, retry\n${dump}${dump}// nirls: max-regs = 8\n${dump}`;
    const settings = parseDocument(text).shaders.map((shader) =>
      shader.settings.entries.map(({ key, value }) => `${key.text}:${value.text}`),
    );
    const first = ['target:gk104', 'disable:gcm, retry'];
    assert.deepEqual(settings, [first, first, ['max-regs:8']]);
  });
});

const lines = [
  ...['...', '```', 'break', 'loop {', 'if %4 {', '} else {', '} continue {'],
  ...['impl main {', 'call main', 'block b1:', 'nir_pass'],
];
const pieces = [
  ...['', '\n', '\r', '\r\n', ' ', '> ', '\x1b[0m'],
  ...'} { ( ) , . % %3 r0 /* */ // - + = 0.5 x @ ['.split(' '),
  ...lines.map((line) => `\n${line}\n`),
  'shader: MESA_SHADER_COMPUTE\n',
  '[1] shader: MESA_SHADER_VERTEX\n',
  '// nirls: stage=vertex\n',
  '# nirls: target=gk104\n',
  'error: no (a.c:1)\n',
];
const edits = fc.array(
  fc.record({
    place: fc.noBias(fc.nat(100_000)),
    length: fc.constantFrom(0, 0, 1, 1, 2, 5, 30, 900),
    text: fc.constantFrom(...pieces),
    atLineStart: fc.boolean(),
  }),
  { minLength: 1, maxLength: 6 },
);

function positionOf(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}

/** Applies the edits to the text, and to the document if there is one. */
function apply(text, changes, document = null) {
  const outsideEnding = (offset) =>
    text[offset - 1] === '\r' && text[offset] === '\n' ? offset - 1 : offset;
  for (const change of changes) {
    const place = change.place % (text.length + 1);
    const start = outsideEnding(change.atLineStart ? text.lastIndexOf('\n', place) + 1 : place);
    const end = outsideEnding(Math.min(text.length, start + change.length));
    document?.edit({ start: positionOf(text, start), end: positionOf(text, end) }, change.text);
    text = text.slice(0, start) + change.text + text.slice(end);
  }
  return text;
}

const shaderFields = [
  ...'index firstLine lineCount name stage title fragment settings'.split(' '),
  ...'statements constructs diagnostics'.split(' '),
];

const stateOf = (document) => [
  document.text(),
  document.lineCount,
  document.diagnostics,
  document.shaders.map((shader) => JSON.stringify(shaderFields.map((field) => shader[field]))),
];

function checkAnswers(text) {
  for (const syntax of parseDocument(text).shaders) {
    const { shader, diagnostics } = buildShader(syntax, null);
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    assert.equal(shader === null, syntax.fragment || errors.length > 0);
    for (const { span } of diagnostics) {
      assert.ok(
        span.line >= 0 && span.line < syntax.lineCount && span.start >= 0 && span.start <= span.end,
      );
      assert.ok(span.end <= syntax.lineText(span.line).length);
    }
    if (shader) assert.equal(printed(printShader(shader)), printShader(shader));
  }
}

describe('for any text', () => {
  const starts = fc.constantFrom(
    dump,
    oldDump,
    dump.slice(dump.indexOf('decl_')),
    damage['mail wrapping'](dump),
  );

  it('edits leave the state that opening the final text gives', () => {
    const logs = fc.constantFrom(
      '',
      `${oldDump}pass_two\n${oldDump}${oldDump}`,
      `log\r\n${damage.crlf(damage.dmesg(oldDump))}\n${oldDump}`,
    );
    fc.assert(
      fc.property(logs, edits, fc.constantFrom(0, Infinity), (text, changes, linesKeptParsed) => {
        const document = parseDocument(text, linesKeptParsed);
        const final = apply(text, changes, document);
        assert.deepEqual(stateOf(document), stateOf(parseDocument(final)));
      }),
      propertyRuns(150),
    );
  });

  it('a mutated dump gives diagnostics in its text, or a shader that prints and reads back', () => {
    fc.assert(
      fc.property(starts, edits, (text, changes) => checkAnswers(apply(text, changes))),
      propertyRuns(300),
    );
  });

  it('so does a jumble of tokens', () => {
    const words = `${dump} ${oldDump}`.split(/(?<=[ (,.])/);
    const token = fc.oneof(
      fc.constantFrom(...words),
      fc.constantFrom(...pieces),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    fc.assert(
      fc.property(fc.array(token, { maxLength: 40, size: 'max' }), (tokens) =>
        checkAnswers(tokens.join('')),
      ),
      propertyRuns(200),
    );
  });

  it('formatting is idempotent and keeps the meaning', () => {
    const meaning = (text) =>
      parseDocument(text).shaders.map((syntax) => {
        const { shader, diagnostics } = buildShader(syntax, null);
        return [
          shader && printShader(shader),
          diagnostics.map(({ code, span }) => [code, span.line]),
        ];
      });
    fc.assert(
      fc.property(starts, edits, fc.boolean(), (start, changes, flat) => {
        const text = apply(flat ? damage['lost indentation'](start) : start, changes);
        const formatted = formatText(text);
        assert.equal(formatText(formatted), formatted);
        assert.deepEqual(meaning(formatted), meaning(text));
      }),
      propertyRuns(80),
    );
  });
});
