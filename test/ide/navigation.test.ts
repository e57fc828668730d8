import assert from 'node:assert/strict';
import { foldsOf } from '../../server/src/ide/folding';
import { definitionOf, nameAt, occurrencesOf } from '../../server/src/ide/names';
import { rename } from '../../server/src/ide/rename';
import { selectionsAt } from '../../server/src/ide/selection';
import { rangeOf } from '../../server/src/ide/text';
import { applyEdits, at, fixture, positionOf, textIn } from './fixture';
import { branching } from './shaders';

function named(marked: string) {
  const { syntax, line, character, text } = fixture(marked);
  return { syntax, text, name: nameAt(syntax, line, character)! };
}

function definedAt(marked: string) {
  const { syntax, name } = named(marked);
  const definition = definitionOf(syntax, name);
  return definition && rangeOf(syntax, definition.span).start;
}

function renamed(marked: string, newName: string) {
  const { syntax, name, text } = named(marked);
  const renaming = rename(syntax, name, newName);
  return 'refusal' in renaming ? renaming.refusal : applyEdits(text, renaming.edits);
}

const damaged = {
  clean: branching,
  'with a syntax error': branching.replace('fadd %in.y, 1.0', 'fadd %in.y, , ('),
  'cut off': branching.slice(0, branching.indexOf('@store_output')),
  'in a prefixed log': branching.replace(/^(?=.)/gm, 'MESA: info: '),
  'as a fragment': `...\n${branching.slice(branching.indexOf('    32 %gain'))}`,
};

describe('navigation', () => {
  for (const [state, text] of Object.entries(damaged)) {
    it(`finds definitions and references, and renames, ${state}`, () => {
      const marked = text.replace('fcos %gain', 'fcos %ga‸in');
      assert.deepEqual(definedAt(marked), positionOf(text, '%gain ='));
      const { syntax, name } = named(marked);
      assert.deepEqual(
        occurrencesOf(syntax, name).map(({ role }) => role),
        ['definition', 'use', 'use', 'use'],
      );
      assert.equal(renamed(marked, 'level'), text.replaceAll('%gain', '%level'));
    });
  }

  it("follows a phi's label to its block", () => {
    assert.deepEqual(definedAt(at(branching, 'b2: %high')), positionOf(branching, 'b2:'));
  });

  it('finds a definition below its use', () => {
    const text =
      'block b0:\nloop {\nblock b1:\n32 %i = phi b0: 0, b1: ‸%next\n32 %next = iadd %i, 1\n}';
    assert.deepEqual(definedAt(text), { line: 4, character: 3 });
  });

  it("keeps each function's values apart", () => {
    const body = (name: string) => `impl ${name} {\n32 %1 = load_const (0x0)\n32 %2 = fneg %1\n}\n`;
    const text = `shader: MESA_SHADER_FRAGMENT\n${body('helper')}${body('main').replace('fneg ', 'fneg ‸')}`;
    assert.equal(definedAt(text)?.line, 6);
    assert.equal(renamed(text, '%one').match(/%one/g)?.length, 2);
  });

  it('follows old-style registers and variables to their declarations', () => {
    const text = `decl_var uniform INTERP_MODE_NONE vec4 tint (0, 0, 0)
impl main {
decl_reg vec2 32 r0
block block_0:
vec1 32 ssa_0 = deref_var &tint (uniform vec4)
r0.x = mov ssa_0
vec1 32 ssa_1 = fneg r0.x
}`;
    assert.deepEqual(definedAt(text.replace('fneg r0', 'fneg ‸r0')), positionOf(text, 'r0\n'));
    assert.deepEqual(definedAt(text.replace('&tint', '&t‸int')), positionOf(text, 'tint'));
  });

  it('refuses a name that is taken or cannot be parsed', () => {
    assert.match(renamed(at(branching, '%low'), '%high'), /already used, at line 17/);
    assert.match(renamed(at(branching, '%low'), 'a b'), /cannot name/);
  });

  it('renames to any name that the parser reads', () => {
    assert.equal(renamed(at(branching, '%low'), 'höhe'), branching.replaceAll('%low', '%höhe'));
    assert.equal(renamed(at(branching, 'b1:'), 'dark'), branching.replaceAll('b1:', 'dark:'));
  });

  it('folds each arm of an if and leaves the braces', () => {
    const lines = branching.split('\n');
    const folds = foldsOf(fixture(branching).syntax).map(({ first, last }) => [
      lines[first].trim(),
      lines[last].trim(),
    ]);
    assert.deepEqual(folds.slice(-2), [
      ['if %dark {', '32 %low = fsin %gain'],
      ['} else {', '32 %high = fcos %gain'],
    ]);
  });

  it('widens a selection from the word to the shader', () => {
    const { syntax, line, character } = fixture(at(branching, '%low'));
    const selected = selectionsAt(syntax, line, character).map((range) => textIn(branching, range));
    assert.deepEqual(selected.slice(0, 2), ['%low', '32 %low = fsin %gain']);
    assert.ok(selected.some((text) => /^\s*if %dark \{[^]*\}$/.test(text)));
    selected.slice(1).forEach((wider, index) => assert.ok(wider.includes(selected[index])));
    assert.equal(selected.at(-1)?.trim(), branching.trim());
  });
});
