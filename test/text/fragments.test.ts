import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { parseDocument } from '../../server/src/front/text/document';
import { branching } from '../ide/shaders';
import { example, tryCompile } from '../support/compile';
import { codesOf, dump, findings } from './fixtures';

const isFragment = (text) => parseDocument(text).shaders[0].fragment;

describe('a fragment', () => {
  const cases = {
    'an elision below': '32 %1 = fneg %0\n...',
    'an elision above typed lines': '[...]\n32 %b = fneg %a',
    'an elision after operands': '32x2 %0 = @load_frag_coord_xy ...',
    'an elision for a value': 'vec1 32 ssa_0 = ...\nvec1 32 ssa_1 = fneg ssa_0',
    'an elision for a condition': '32 %a = undefined\nif … {\n@demote\n}',
    'an open brace': 'if %0 {\n32 %1 = fneg %0',
    'a brace that closes nothing': '32 %0 = undefined\n} else {\n32 %1 = fneg %0\n}',
    'a value from before its first line': '32 %41 = fneg %7',
    'nothing but uses': '@store_shared (%8, %3) (base=0)',
    'a register that it does not declare': 'vec1 32 ssa_0 = fneg r4',
    'a function with lines left out': 'impl main {\n32 %41 = fadd %7, %8\n}',
    'a phi of blocks that are not shown': 'block b7:\n32 %30 = phi b6: %2, b9: %55\nbreak',
    'the same code before and after': '32 %0 = undefined\n\nThis turns into\n\n32 %0 = undefined',
    'a goto': '32 %5 = fneg %2\ngoto b3',
  };
  for (const [name, text] of Object.entries(cases)) {
    it(`comes of ${name}`, () => {
      const loud = findings(text).filter(({ severity }) => severity !== 'hint');
      assert.deepEqual(
        [tryCompile(text).result.status, loud.map(({ code }) => code)],
        ['fragment', ['fragment']],
      );
    });
  }

  it('passes over prose, and says why it skips a line that its writer shortened', () => {
    const text = `vec1 32 ssa_9 = fabs ssa_4
ssa_9 = ssa_4 * 2 would have done as well here
ssa_10 = fneg ssa_9
vec1 32 ssa_11 = fneg ssa_10`;
    assert.deepEqual(
      findings(text).map(({ line, severity, message }) => [line, severity, message.slice(0, 38)]),
      [
        [0, 'information', 'this is part of a shader: it has no he'],
        [1, 'hint', 'this line is not NIR, and is skipped'],
        [2, 'hint', 'this line is skipped: expected a width'],
      ],
    );
  });

  it('keeps the error of a typed line', () => {
    assert.equal(tryCompile('32 %b = fadd %a %a\n...').result.status, 'invalid');
  });
});

describe('a typo', () => {
  const cases = {
    'a misspelt name': ['32 %a = undefined\n32 %b = fneg %c', 1],
    'a number that comes later': ['32 %0 = undefined\n32 %1 = fneg %7', 1],
    'a number among names': ['32 %5 = undefined\n32 %b = fneg %3', 1],
    'one value missing from a function': ['impl main {\n32 %1 = fneg %0\n}', 1],
    'a value defined twice': ['32 %0 = undefined\n32 %0 = undefined', 1],
    'a misspelt if': ['iff true {\n@demote\n}', 0],
    'an if without its opening brace': ['if true\n@demote\n}', 0],
    'an if that is being typed': ['@demote\nif true\n@demote', 1],
    'a loop that is being typed': ['@demote\nloop', 1],
    'a misspelt else': ['if true {\n@demote\n} els {\n}', 2],
    'an if without its closing brace': ['1 %c = undefined\nif %c {\n  @demote\n@demote', 1],
    'the same among numbers and literals': ['1 %0 = inot true\nif %0 {\n@demote', 1],
    'an inner if without its closing brace': [
      '1 %c = undefined\nloop {\n  if %c {\n    break\n  @demote\n}\n@demote',
      2,
    ],
    'an inner if that takes the else of the outer': [
      '1 %c = undefined\nif %c {\n  if %c {\n    @demote\n} else {\n  @demote\n  }',
      2,
    ],
    'a closing brace too many': ['1 %c = undefined\nif %c {\n}\n}', 3],
    'an if without a condition under a header': [
      'shader: MESA_SHADER_FRAGMENT\nimpl main {\nif\n@demote\n}',
      2,
    ],
  };
  for (const [name, [text, line]] of Object.entries(cases)) {
    it(`is one error at its place, for ${name}`, () => {
      assert.ok(!isFragment(text));
      assert.deepEqual(
        findings(text).map((finding) => [finding.severity, finding.line]),
        [['error', line]],
      );
    });
  }

  it('that loses a brace leaves the messages about other lines, and adds none that follow from it', () => {
    const text = branching.replace('fsin', 'fsinn').replace('%in.y', '%inn.y');
    assert.deepEqual(codesOf(text), ['undefined-value', 'unknown-op']);
    assert.deepEqual(codesOf(text.replace('    }\n', '')), [
      'undefined-value',
      'syntax',
      'unknown-op',
    ]);
  });

  it('that loses any closing brace of the examples is one error', () => {
    const texts = [
      branching,
      ...readdirSync('examples')
        .filter((file) => file.endsWith('.nir'))
        .map((file) => example(file.replace('.nir', ''))),
    ];
    for (const lines of texts.map((text) => text.split('\n'))) {
      for (const line of lines.keys()) {
        if (lines[line].trim() !== '}') continue;
        const text = lines.toSpliced(line, 1).join('\n');
        assert.equal(findings(text).filter(({ severity }) => severity === 'error').length, 1, text);
      }
    }
  });

  it('in the first of numbered lines does not make the rest an excerpt', () => {
    assert.ok(!isFragment('32 $0 = undefined\n32 %1 = fneg %0'));
  });
});

describe('a shader with a header', () => {
  it('is invalid where lines or parts of one are left out', () => {
    for (const elision of ['...', '32 %99 = ...']) {
      const text = dump.replace('break', elision);
      assert.ok(!isFragment(text));
      assert.deepEqual(
        findings(text).map(({ severity, at }) => [severity, at.endsWith('...')]),
        [['error', true]],
      );
    }
  });
});
