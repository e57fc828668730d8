// The steps of the two guides that take place in VS Code. The first also takes the README's picture of GLSL.
import { readFileSync } from 'node:fs';
import { duringVisit, type Workbench } from './workbench';

describe('the guides in VS Code', () => {
  let code: Workbench;
  const files = ['blur.frag', 'colour.glsl', 'terrain.log'].map((name) => [
    name,
    readFileSync(`examples/${name}`, 'utf8'),
  ]);
  duringVisit(
    {
      ...Object.fromEntries(files),
      '.vscode/settings.json':
        '{ "editor.hover.above": false, "editor.stickyScroll.enabled": false }',
    },
    async (opened) => void (code = opened),
  );

  it('for shader authors', async () => {
    await code.status(/6 waves/).waitFor();
    await code.command('View: Toggle Primary Side Bar Visibility');
    await code.goTo(20);
    await code.page.setViewportSize({ width: 1300, height: 640 });
    await code.line('blur.frag', /texels:\s60\sregisters/).waitFor();
    await code.goTo(37);
    await code.goTo(32, 26);
    await code.command('Show or Focus Hover');
    await code.page
      .locator('.monaco-hover', { hasText: /texels\s*60/ })
      .first()
      .waitFor();
    await code.screenshot('readme-glsl');
    await code.page.keyboard.press('Escape');
  });

  it('for compiler engineers', async () => {
    await code.open('terrain.log');
    await code.page
      .locator('.notification-toast .monaco-button', { hasText: 'Treat as NIR' })
      .click();
    await code.goTo(44);
    await code.status(/gm107 · 7\d regs/).click();
    await code.pick('Target');
    await code.pick('gk104');
    await code.status(/gk104 · 60 regs/).waitFor();
    await code.goTo(44);
    await code.line('terrain.log', /demand\s72\s>\s63\s\(peak\)/).waitFor();
    await code.screenshot('guide-log');
  });
});
