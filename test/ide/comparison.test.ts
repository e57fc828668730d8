import assert from 'node:assert/strict';
import { compareFigures } from '../../server/src/ide/views/figure-table';
import { changedLines, renumbered } from '../support/changed-lines';
import { lines } from '../support/lines';
import { cutAtColumn, dump } from '../text/fixtures';
import { compiled } from './fixture';
import { branching, lookup, unstatedLookup } from './shaders';

/** Every line of it looks like the others, once the names are taken out. */
const chain = (count, operation = (_index) => 'fmul') =>
  `32 %0 = undefined\n${lines(count, (index) => `32 %${index + 1} = ${operation(index)} %${index}, %0`)}`;

describe('comparing sources', () => {
  it('ignores how values and blocks are numbered, and how lines are wrapped', () => {
    assert.notEqual(renumbered(dump), dump);
    assert.deepEqual(changedLines(dump, renumbered(dump)), []);
    assert.deepEqual(changedLines(dump, cutAtColumn(dump, 70)), []);
  });

  it('shows one changed operation as two lines, wherever it stands among its like', () => {
    for (let changed = 0; changed < 6; changed++) {
      const before = chain(8, (index) => (index < 6 ? 'fmul' : 'fadd'));
      const after = chain(8, (index) => (index < 6 && index !== changed ? 'fmul' : 'fadd'));
      const operands = `%${changed}, %0`;
      assert.deepEqual(changedLines(before, renumbered(after)), [
        `-32 %${changed + 1} = fmul ${operands}`,
        `+32 %${changed + 1} = fadd ${operands}`,
      ]);
    }
  });

  it('does so too where the changed line comes to compute what another did', () => {
    const text = (operation) =>
      `32 %0 = undefined\n32 %1 = ${operation} %0\n32 %2 = fneg %1\n32 %3 = fsin %0\n32 %4 = fneg %3\n32 %5 = fadd %2, %4`;
    for (const [before, after] of [
      ['fcos', 'fsin'],
      ['fsin', 'fcos'],
    ]) {
      assert.equal(changedLines(text(before), text(after)).length, 2);
    }
  });

  it('shows an added instruction as one line, under a name of its own', () => {
    const longer = chain(8).replace('32 %4 =', '32 %99 = fmul %1, %1\n$&');
    assert.deepEqual(changedLines(chain(8), longer), ['+32 %99 = fmul %1, %1']);
    const reusingName = longer.replaceAll('%8', '%50').replace('%99', '%8');
    assert.deepEqual(changedLines(chain(8), reusingName), ['+32 %8_new = fmul %1, %1']);
  });

  const differences = {
    'a workgroup size': [
      'shader: MESA_SHADER_COMPUTE\nworkgroup_size: 8, 8, 1\n@barrier',
      '8, 8',
      '16, 8',
    ],
    'phi sources that changed blocks': [branching, 'b1: %low, b2: %high', 'b2: %low, b1: %high'],
    'another operand': [branching, 'fcos %gain', 'fcos %unused'],
    'an exact mark': [branching, 'fcos %gain', 'fcos %gain // exact'],
    "a texture's shape": [lookup(`${unstatedLookup} // nirls: dim=3D`), '=3D', '=Cube'],
    'the end of a wrapped line': [cutAtColumn(branching, 64), 'DATA0', 'DATA1'],
  };
  for (const [name, [text, written, changed]] of Object.entries(differences)) {
    it(`does not hide ${name}`, () => {
      assert.equal(changedLines(text, text.replace(written, changed)).length, 2);
    });
  }

  it('keeps the names of two functions apart', () => {
    const functions = (first, second) =>
      `impl one {\n32 ${first} = undefined\n}\nimpl two {\n32 ${second} = undefined\n32 %9 = fneg ${second}\n}`;
    assert.deepEqual(changedLines(functions('%1', '%2'), functions('%5', '%5')), []);
  });
});

describe('comparing figures', () => {
  it('does not rate warps against waves', () => {
    const [nvidia, amd] = ['gm107', 'navi21'].map(
      (target) => compiled(branching, { target }).result,
    );
    assert.deepEqual(
      compareFigures(nvidia, amd).filter(({ figure }) => /^wa/.test(figure)),
      [
        { figure: 'warps', left: nvidia.stats.warps, right: null, verdict: 'same' },
        { figure: 'waves', left: null, right: amd.stats.warps, verdict: 'same' },
      ],
    );
  });
});
