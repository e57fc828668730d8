import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { blocksInManual, newHome } from './set-up';

describe('in Neovim', () => {
  const { home, env } = newHome();
  let seen;
  before(() => {
    const [init, shader] = [join(home, 'init.lua'), join(home, 'spill.nir')];
    writeFileSync(init, blocksInManual('lua')[0]);
    const args = ['--clean', '--headless', '-n', '-l', 'test/editors/neovim.lua', init, shader];
    seen = JSON.parse(
      execFileSync(process.env.NVIM_PROGRAM ?? 'nvim', args, { env, encoding: 'utf8' }),
    );
  });
  after(() => rmSync(home, { recursive: true }));

  it('shows inlays', () => assert.match(seen.inlays, /R\d+.*TEXS\.2D/));
  it('explains a spill in the hover', () => assert.match(seen.hover, /reload/i));
  it('goes to the first spill from the lens', () => assert.match(seen.spillLine, /%\w+ = /));
  it('applies a measured fix', () => assert.match(seen.fix, /Move %snow down.*\d+ -> \d+/));
  it('follows an edit of the target', () => assert.doesNotMatch(seen.inlaysAfterEdit, /TEXS/));
});
