import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

describe('the TextMate grammar', () => {
  it('gives the scopes that the marked sample asks for', () => {
    const command = [
      'node_modules/vscode-tmgrammar-test/dist/unit.js',
      '-g',
      'syntaxes/nir.tmLanguage.json',
      'test/syntax/grammar.sample',
    ];
    const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8' });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /run successfuly|run successfully/);
  });
});
