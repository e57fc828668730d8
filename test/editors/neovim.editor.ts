import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

describe('in Neovim', () => {
  let seen;
  before(() => {
    const script = [
      '-l',
      'test/editors/neovim.lua',
      'examples/spill.nir',
      process.execPath,
      'dist/nirls.js',
      '--stdio',
    ];
    seen = JSON.parse(
      execFileSync(process.env.NVIM_PROGRAM ?? 'nvim', ['--clean', '--headless', '-n', ...script], {
        encoding: 'utf8',
      }),
    );
  });

  it('shows inlays', () => assert.match(seen.inlays, /R\d+.*TEXS\.2D/));
  it('explains a spill in the hover', () => assert.match(seen.hover, /reload/i));
  it('goes to the first spill from the lens', () => assert.match(seen.spillLine, /%\w+ = /));
  it('applies a measured fix', () => assert.match(seen.fix, /Move %snow down.*\d+ -> \d+/));
  it('follows an edit of the target', () => assert.doesNotMatch(seen.inlaysAfterEdit, /TEXS/));
});
