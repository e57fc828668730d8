// Each way to install, tried outside the checkout: compile an example and start the server.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { codeServer } from '../editors/code-server';

import { blocksIn } from '../manual/pages';

const run = (command: string, args: string[], cwd = '.') =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

async function checkInstalled([command, ...args]: string[], root: string) {
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' });
  for (const wanted of ['syntaxes/nir.tmLanguage.json', 'dist/THIRD-PARTY-NOTICES.txt']) {
    assert.ok(files.includes(wanted), wanted);
  }
  assert.ok(files.some((file) => file.startsWith('LICENSE')));
  assert.deepEqual(
    files.filter((file) => /^(node_modules|server|test|\.tools)\b/.test(file)),
    [],
  );

  const chart = join(root, 'chart.svg');
  const { stats } = JSON.parse(
    run(command, [...args, 'compile', '--json', '--chart', chart, 'examples/spill.nir'], root),
  );
  assert.ok(stats.spills > 0 && existsSync(chart));

  // With no other program on the PATH, only the built-in compiler can have read it.
  const glsl = execFileSync(
    process.execPath,
    [join(root, 'dist/nirls.js'), 'compile', '--json', 'examples/blur.frag'],
    { cwd: root, env: { PATH: '' }, encoding: 'utf8' },
  );
  assert.equal(JSON.parse(glsl).status, 'ok');
  assert.match(readFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8'), /glslang/);

  const server = spawn(command, [...args, '--stdio'], { cwd: tmpdir() });
  const connection = createMessageConnection(server.stdout, server.stdin);
  try {
    connection.listen();
    await connection.sendRequest('initialize', {
      processId: null,
      rootUri: null,
      capabilities: {},
    });
    await connection.sendNotification('initialized', {});
    const textDocument = {
      uri: 'file:///a.nir',
      languageId: 'nir',
      version: 1,
      text: readFileSync(join(root, 'examples/spill.nir'), 'utf8'),
    };
    await connection.sendNotification('textDocument/didOpen', { textDocument });
    assert.match(
      JSON.stringify(await connection.sendRequest('textDocument/codeLens', { textDocument })),
      /Show spills/,
    );
  } finally {
    connection.dispose();
    server.kill();
  }
}

describe('installing', () => {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-install-'));
  after(() => rmSync(folder, { recursive: true }));

  const installGlobally = (name: string, ...args: string[]) => {
    const prefix = join(folder, name);
    run('npm', ['install', '--global', '--prefix', prefix, ...args], folder);
    return checkInstalled([join(prefix, 'bin/nirls')], join(prefix, 'lib/node_modules/nirls'));
  };

  it("in a fresh clone, by the README's first command", () => {
    const clone = join(folder, 'clone');
    run('git', ['clone', '--quiet', '.', clone]);
    const [command] = blocksIn(readFileSync(join(clone, 'README.md'), 'utf8'))[0].text.split('\n');
    assert.match(run('sh', ['-c', command], clone), /Peak demand: \d+[^]*Peak demand: \d+/);
  });

  it('from the tarball', () => {
    run('npm', ['pack', '--pack-destination', folder]);
    const [tarball] = /nirls-[\d.]+\.tgz/.exec(readFileSync('README.md', 'utf8'))!;
    return installGlobally('tarball', join(folder, tarball));
  });

  it('as a library, which a TypeScript program type-checks against and runs', () => {
    const project = join(folder, 'project');
    mkdirSync(project);
    run('npm', ['pack', '--pack-destination', project]);
    run('npm', ['init', '--yes'], project);
    run(
      'npm',
      ['install', `./${readdirSync(project).find((file) => file.endsWith('.tgz'))}`],
      project,
    );
    const program = `import { compile, type Result } from 'nirls';
      declare const console: { log(text: unknown): void };
      // @ts-expect-error A target is a name.
      export const wrong = () => compile('', { target: 7 });
      compile('#version 450\\nvoid main() {}', { file: 'a.comp' }).then(([result]: Result[]) => console.log(result.stats?.warps));`;
    for (const name of ['imports.mts', 'requires.cts']) writeFileSync(join(project, name), program);
    const [plugin, examples] = [join(project, 'powers.mjs'), 'node_modules/nirls/examples'];
    copyFileSync(join(project, examples, 'small-powers.mjs'), plugin);
    const compiler = [
      resolve('node_modules/typescript/bin/tsc'),
      '--module',
      'nodenext',
      '--lib',
      'es2022',
    ];
    run(process.execPath, [...compiler, '--strict', 'imports.mts', 'requires.cts'], project);
    run(
      process.execPath,
      [
        ...compiler,
        '--checkJs',
        '--noImplicitAny',
        'false',
        '--strictNullChecks',
        'false',
        '--noEmit',
        plugin,
      ],
      project,
    );
    for (const name of ['imports.mjs', 'requires.cjs']) {
      assert.equal(run(process.execPath, [name], project), '16\n');
    }

    const nirls = (...words: string[]) =>
      run(join(project, 'node_modules/.bin/nirls'), words, project);
    writeFileSync(join(project, 'before'), nirls('stats', examples, '--quiet'));
    writeFileSync(join(project, 'after'), nirls('stats', examples, '--quiet', '--plugin', plugin));
    assert.match(
      nirls('report', 'before', 'after', '--markdown'),
      /\*\*Helped\*\*[^]*fresnel\.nir \(fragment\)` \| instructions/,
    );
  });

  it('from a git URL', () =>
    installGlobally('git', '--install-links', `git+file://${process.cwd()}`));

  it('from the VSIX', () => {
    run('npm', ['run', 'package']);
    const { extensions } = codeServer(join(folder, 'code'));
    const root = join(
      extensions,
      readdirSync(extensions).find((entry) => entry.startsWith('nirls.'))!,
    );
    return checkInstalled([process.execPath, join(root, 'dist/nirls.js')], root);
  });
});
