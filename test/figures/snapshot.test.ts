/**
 * Holds the figures of our own shaders, so that no change moves one unnoticed. After a change that
 * is meant to, run with NIRLS_UPDATE_FIGURES=1 and read the difference in `expected.tsv`.
 */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { targets } from '../../server/src/targets';
import { shaders } from './shaders';

const path = 'test/figures/expected.tsv';
const columns = ['gpr', 'demand', 'warps', 'inst', 'bytes', 'local', 'spills', 'fills', 'sgpr'];

const settings = {
  ...Object.fromEntries(targets.map(({ name }) => [name, { target: name }])),
  'gk104 at 24': { target: 'gk104', maxRegisters: 24 },
  'navi21 at 16': { target: 'navi21', maxRegisters: 16 },
  'gm107 scheduled': { target: 'gm107', allocator: 'ssa', enable: ['schedule'] },
};

function rowsOf(name: string) {
  const [syntax] = parseDocument(shaders.get(name)).shaders;
  return Object.entries(settings).map(([label, overrides]) => {
    const { status, stats } = compileShader(syntax, { overrides, depth: 'figures' });
    return [name, label, status, ...columns.map((column) => stats?.[column] ?? '-')].join('\t');
  });
}

describe('the figures of our own shaders', () => {
  let expected: string[];
  before(() => {
    if (process.env.NIRLS_UPDATE_FIGURES) {
      const header = ['shader', 'settings', 'status', ...columns].join('\t');
      writeFileSync(path, `${[header, ...[...shaders.keys()].flatMap(rowsOf)].join('\n')}\n`);
    }
    expected = readFileSync(path, 'utf8').split(/\r?\n/);
  });

  for (const name of shaders.keys()) {
    it(name, () => {
      assert.deepEqual(
        rowsOf(name),
        expected.filter((row) => row.startsWith(`${name}\t`)),
      );
    });
  }
});
