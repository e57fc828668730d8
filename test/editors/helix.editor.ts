// One visit to Helix, in a terminal that tmux provides and reads.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { blocksInManual, newHome } from './set-up';

describe('in Helix', () => {
  const { home, env } = newHome();
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(home, 'tmux'), ...args], {
      env,
      encoding: 'utf8',
    });
  const type = (...keys: string[]) => tmux('send-keys', ...keys);

  /** Presses the keys again at each look, if there are any. */
  async function shows(text: RegExp, ...keys: string[]) {
    const deadline = Date.now() + 60_000;
    while (!text.test(tmux('capture-pane', '-p')) && Date.now() < deadline) {
      if (keys.length > 0) type(...keys);
      await pause(400);
    }
    assert.match(tmux('capture-pane', '-p'), text);
  }
  // Helix asks for inlays only in the pause after a key.
  const showsInlay = (text: RegExp) => shows(text, 'g', 'h');

  before(async () => {
    const [languages, config] = blocksInManual('toml');
    mkdirSync(join(home, 'helix'));
    // With another target than the default, to see that the setting arrives.
    writeFileSync(
      join(home, 'helix/languages.toml'),
      languages.replace('nirls = { ', 'nirls = { target = "gk104", '),
    );
    for (const name of ['blur.frag', 'colour.glsl']) {
      copyFileSync(`examples/${name}`, join(home, name));
    }
    writeFileSync(join(home, 'helix/config.toml'), config);
    const helix = [process.env.HELIX_PROGRAM ?? 'hx', 'spill.nir'];
    tmux('new-session', '-d', '-x', '160', '-y', '60', '-c', home, ...helix);
    await shows(/%snow/);
  });
  after(() => {
    tmux('kill-server');
    rmSync(home, { recursive: true, maxRetries: 5 });
  });

  it('shows inlays for the target in its settings', () => showsInlay(/spilled.* TEX\.2D /));

  it('applies a measured fix', async () => {
    type('/%snow =', 'Enter', 'Space', 'a');
    await shows(/Move %snow down.*\d+ -> \d+/);
    type('Enter');
    await showsInlay(/%snow R\d+\.\.R\d+ = .*\n.*%colour/);
  });

  it("lines up the table in the peak's hover", async () => {
    type('u', '9G', '24l', 'Space', 'k');
    await shows(/\| %snow {3}\| 4 {6}\| line 7 /);
  });

  it('shows inlays in GLSL', async () => {
    type('Escape');
    // A terminal reads Escape and a key that follows at once as Alt with that key.
    await pause(500);
    type(':open blur.frag', 'Enter');
    await showsInlay(/texels: \d+ registers/);
  });
});
