// Each way to install, tried outside the checkout: compile an example and start the server.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { codeServer } from '../editors/code-server';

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

  it('from the tarball', () => {
    run('npm', ['pack', '--pack-destination', folder]);
    return installGlobally(
      'tarball',
      join(
        folder,
        readdirSync(folder).find((file) => file.endsWith('.tgz'))!,
      ),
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
