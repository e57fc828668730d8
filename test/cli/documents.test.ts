// The commands and shaders that the manual shows must work as shown.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { diagnosticCodes } from '../../server/src/base/diagnostic';
import { targets } from '../../server/src/targets';
import { switches } from '../passes/support';
import { builtCommand, nirls } from '../support/command';
import { compileText, example, tryCompile } from '../support/compile';

const paths = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join('docs', file)),
];
const pages = paths.map((path) => ({ path, text: readFileSync(path, 'utf8') }));
const blocksOf = (language) =>
  pages.flatMap(({ text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(
      ([, block]) => block,
    ),
  );

describe('the manual', () => {
  it('shows commands that run, as does --help', () => {
    const helps = [
      [],
      ...['compile', 'stats', 'report', 'run', 'tune', 'reduce', 'fmt', 'to-nir'].map((command) => [
        command,
      ]),
    ].map((command) => nirls([...command, '--help']).stdout.split(/^Examples?:$/m)[1]);
    assert.ok(helps.every((examples) => examples.includes('nirls ')));
    const commands = new Set(
      [...blocksOf('sh'), ...helps].flatMap((block) => block.match(/(?<=^ *)nirls .*/gm) ?? []),
    );
    const cwd = mkdtempSync(join(tmpdir(), 'nirls-docs-'));
    try {
      cpSync('examples', join(cwd, 'examples'), { recursive: true });
      const script = [
        'set -ex',
        `nirls() { "${process.execPath}" "${builtCommand}" "$@"; }`,
        ...commands,
      ].join('\n');
      const { status, stderr } = spawnSync('sh', ['-c', script], {
        cwd,
        encoding: 'utf8',
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      assert.equal(status, 0, stderr.slice(-1000));
    } finally {
      rmSync(cwd, { recursive: true });
    }
  });

  it('shows shaders that compile', () => {
    assert.ok(blocksOf('nir').length > 0);
    for (const text of blocksOf('nir')) compileText(text);
  });

  it('links only to files that exist', () => {
    const links = pages.flatMap(({ path, text }) =>
      [...text.matchAll(/\]\(([\w./-]+)[#)]/g)].map(([, link]) => join(dirname(path), link)),
    );
    assert.deepEqual(
      links.filter((link) => !existsSync(link)),
      [],
    );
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
