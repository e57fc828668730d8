// What the manual shows and names must exist. Its commands are run by `npm run test:manual`.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { diagnosticCodes } from '../../server/src/base/diagnostic';
import { targets } from '../../server/src/targets';
import { switches } from '../passes/support';
import { blocksIn, pages } from '../manual/pages';
import { compileText, example, tryCompile } from '../support/compile';

const blocksOf = (language: string) =>
  pages
    .flatMap(({ text }) => blocksIn(text))
    .filter(({ kind }) => kind === language)
    .map(({ text }) => text);

const anchorsIn = (text: string) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('the manual', () => {
  it('has its commands in blocks that are run, apart from the synopsis', () => {
    const indented = pages.flatMap(
      ({ text }) => text.match(/^ {4}nirls (?!--stdio|\S+ [A-Z]).*/gm) ?? [],
    );
    assert.deepEqual(indented, []);
  });

  it('shows shaders that compile', () => {
    assert.ok(blocksOf('nir').length > 0);
    for (const text of blocksOf('nir')) compileText(text);
  });

  it('links only to files and headings that exist', () => {
    const isBroken = (file: string, anchor?: string) =>
      !existsSync(file) ||
      (anchor !== undefined && !anchorsIn(readFileSync(file, 'utf8')).includes(anchor));
    const broken = pages.flatMap(({ path, text }) =>
      [...text.matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)]
        .filter(([, link, anchor]) => isBroken(link ? join(dirname(path), link) : path, anchor))
        .map(([link]) => `${path}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });

  it('lists every target in the README and with the flags', () => {
    for (const path of ['README.md', 'docs/command-line.md']) {
      const text = readFileSync(path, 'utf8');
      for (const { name } of targets) {
        assert.ok(text.includes(`\`${name}\``), `${path} lacks ${name}`);
      }
    }
  });

  it('names every switch and every diagnostic code', () => {
    const names = [...switches.map(({ name }) => name), ...diagnosticCodes];
    assert.deepEqual(
      names.filter((name) => !pages.some(({ text }) => text.includes(`\`${name}\``))),
      [],
      'no page of docs/ names these',
    );
  });
});

describe('the examples', () => {
  const switchOf = {
    'last-resort': 'soft-spill',
    'code-motion': 'gcm',
    'constant-sinking': 'gcm-sink',
    'half-file': 'value-limits',
    'texture-forms': 'scalar-tex',
    'vec-coalescing': 'vec-coalesce-regs',
    'tied-operand': 'tied-demand',
  };
  for (const [name, feature] of Object.entries(switchOf)) {
    it(`${name} has other figures without ${feature}`, () => {
      assert.notDeepEqual(
        tryCompile(example(name), { disable: [feature] }).result.stats,
        compileText(example(name)).stats,
      );
    });
  }
});
