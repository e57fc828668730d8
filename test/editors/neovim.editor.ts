import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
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

describe('GLSL in Neovim', () => {
  const { home, env } = newHome();
  let seen;
  before(() => {
    for (const name of ['blur.frag', 'colour.glsl', 'histogram.comp']) {
      copyFileSync(`examples/${name}`, join(home, name));
    }
    execFileSync('glslangValidator', ['-V', '-g', '-o', 'histogram.spv', 'histogram.comp'], {
      cwd: home,
    });
    writeFileSync(join(home, 'init.lua'), blocksInManual('lua')[0]);
    const args = [
      '--clean',
      '--headless',
      '-n',
      '-l',
      'test/editors/neovim-glsl.lua',
      join(home, 'init.lua'),
      home,
    ];
    seen = JSON.parse(
      execFileSync(process.env.NVIM_PROGRAM ?? 'nvim', args, { env, encoding: 'utf8' }),
    );
  });
  after(() => rmSync(home, { recursive: true }));

  it('shows inlays', () => assert.match(seen.inlays, /texels: 60 registers/));
  it('names the variables at the peak', () => assert.match(seen.hover, /Peak demand[^]*texels/));
  it('applies a measured fix', () => assert.match(seen.fix, /dont_unroll.*6 -> \d+ waves/));
  it('shows figures in an included file', () =>
    assert.match(seen.included, /figures of blur\.frag/));
  it('opens a module as read-only NIR', () =>
    assert.deepEqual(seen.module, { filetype: 'nir', modifiable: false }));
  it("leads to the module's source", () => assert.equal(seen.source, 'histogram.comp'));
});
