// What a new user has: `nirls` on the path, an example, and the set-up that the manual shows.
import { copyFileSync, mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { builtCommand } from '../support/command';

export function blocksInManual(language: string) {
  const block = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm');
  return [...readFileSync('docs/editor.md', 'utf8').matchAll(block)].map(([, text]) => text);
}

export function newHome() {
  const home = mkdtempSync(join(tmpdir(), 'nirls-home-'));
  symlinkSync(builtCommand, join(home, 'nirls'));
  copyFileSync('examples/spill.nir', join(home, 'spill.nir'));
  const env = {
    ...process.env,
    PATH: home + delimiter + process.env.PATH,
    XDG_CONFIG_HOME: home,
    XDG_CACHE_HOME: home,
    XDG_STATE_HOME: home,
  };
  return { home, env };
}
