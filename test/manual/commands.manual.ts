// Follows each page of the manual from top to bottom, in a folder of its own that holds the examples.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { folders } from '../lsp/glsl-project';
import { builtCommand, nirls } from '../support/command';
import { example } from '../support/compile';
import { blocksIn, pages } from './pages';

function shell(script: string, cwd: string, env = {}) {
  const preamble = `exec 2>&1; set -e\nnirls() { "${process.execPath}" "${builtCommand}" "$@"; }\n`;
  return spawnSync('sh', ['-c', preamble + script], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
}

function run(script: string, cwd: string) {
  const { status, stdout } = shell(script, cwd);
  assert.equal(status, 0, `${script}\n${stdout.slice(-1000)}`);
  return stdout;
}

/** A block of `diff FILE` has the lines of one stretch of the file. */
function edit(file: string, diff: string) {
  const without = (mark: string) =>
    diff
      .split('\n')
      .filter((line) => !line.startsWith(mark))
      .map((line) => line.slice(1))
      .join('\n');
  const text = readFileSync(file, 'utf8');
  assert.ok(text.includes(without('+')), diff);
  writeFileSync(
    file,
    text.replace(without('+'), () => without('-')),
  );
}

/** A block of `text` quotes what the commands before it printed, with `...` for what it leaves out. */
function follow(page: string, cwd: string) {
  let printed = '';
  for (const { kind, text } of blocksIn(page)) {
    if (kind === 'sh') printed = run(text, cwd);
    if (kind.startsWith('diff ')) edit(join(cwd, kind.slice('diff '.length)), text);
    if (kind === 'js') {
      writeFileSync(join(cwd, 'program.mjs'), text);
      printed = run(`"${process.execPath}" program.mjs`, cwd);
    }
    if (kind !== 'text') continue;
    for (const piece of text.split(/\n|\.\.\./)) {
      assert.ok(printed.includes(piece.trim()), `${piece}\nis not in\n${printed}`);
    }
  }
}

describe('following the manual', () => {
  const write = folders();

  function newFolder() {
    const cwd = write({}).path('');
    cpSync('examples', join(cwd, 'examples'), { recursive: true });
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(resolve('.'), join(cwd, 'node_modules/nirls'));
    return cwd;
  }

  // The README's commands install the product, so the tests of the packages run them.
  for (const { path, text } of pages.filter(
    ({ path, text }) => path !== 'README.md' && /^```(sh|js)$/m.test(text),
  )) {
    it(path, () => follow(text, newFolder()));
  }

  it('the examples of --help', () => {
    const cwd = newFolder();
    const commands = nirls(['--help'])
      .stdout.split('Commands:')[1]
      .match(/(?<=^ {2})[a-z-]+(?= \[options)/gm)!;
    for (const command of [[], ...commands.map((name) => [name])]) {
      const [, examples] = nirls([...command, '--help']).stdout.split(/^Examples?:$/m);
      run(examples.match(/^ *nirls .*/gm)!.join('\n'), cwd);
    }
  });

  it('the job for CI passes a harmless change, and fails one that costs registers', () => {
    const job = pages
      .flatMap(({ text }) => blocksIn(text))
      .find(({ kind }) => kind === 'sh ci')!.text;
    const blur = (radius: number) =>
      readFileSync('examples/blur.frag', 'utf8').replace('RADIUS 7', `RADIUS ${radius}`);
    const outcomes = [2, 3].map((radius) => {
      const { path } = write({
        'work/shaders/blur.frag': blur(2),
        'work/shaders/colour.glsl': readFileSync('examples/colour.glsl', 'utf8'),
      });
      run(
        'git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm a && git update-ref refs/remotes/origin/main HEAD',
        path('work'),
      );
      writeFileSync(path('work/shaders/blur.frag'), `// Changed.\n${blur(radius)}`);
      const { status } = shell(job, path('work'), { GITHUB_STEP_SUMMARY: path('summary') });
      return [status, /\*\*HURT\*\*/.test(readFileSync(path('summary'), 'utf8'))];
    });
    assert.deepEqual(outcomes, [
      [0, false],
      [1, true],
    ]);
  });

  // The examples stand in for the corpus. No time is judged here.
  it('the benchmarks print their tables', () => {
    const files = ['nouveau', 'hsw', 'navi21'].map((folder) => [
      `${folder}/a.nir`,
      example('fresnel'),
    ]);
    const corpus = write(Object.fromEntries(files)).path('');
    assert.match(
      run(`npm run bench:switches -- "${corpus}"`, '.'),
      /\| `tied-demand` \| `navi21` \| demand \| \d+/,
    );
    assert.match(
      shell('npm run bench -- --only log', '.').stdout,
      /\| Edit one of 500 shaders.* ms \|/,
    );
  });
});
