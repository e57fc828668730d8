// One visit to VS Code, in order: each test leaves the example as it found it.
import assert from 'node:assert/strict';
import { example } from '../support/compile';
import { duringVisit, type Workbench } from './workbench';

const spill = example('spill');
const lineOf = (text: string) => spill.split('\n').findIndex((line) => line.includes(text)) + 1;
const hostile = `shader: MESA_SHADER_FRAGMENT\nname: <img src=x> {b|bold}\nimpl main {\n${spill.replace(/^\/\/.*\n/gm, '')}}\n`;

describe('in VS Code', () => {
  let code: Workbench;
  // The editor draws spaces as U+00A0, which \s matches.
  const inlay = (text: RegExp) =>
    code
      .editor('spill.nir')
      .locator('.view-line span[class*="dyn-rule-"]', { hasText: text })
      .first();
  const lens = (text: RegExp) => code.lens(text);
  const textIn = (name: string, text: RegExp) => code.line(name, text);
  const cursorAt = (line: number) => code.cursorAt(line);
  const backToExample = async () => {
    await code.command('View: Close All Editor Groups');
    await code.open('spill.nir');
    await lens(/Show\sspills/).waitFor();
  };
  const revert = async () => {
    await code.command('File: Revert File');
    await lens(/Show\sspills/).waitFor();
  };

  duringVisit(
    { 'spill.nir': spill, 'hostile.nir': hostile, 'driver.log': `starting\n${hostile}` },
    async (opened) => {
      code = opened;
      await lens(/Show\sspills/).waitFor();
      await code.command('View: Toggle Primary Side Bar Visibility');
    },
  );

  it('shows registers, spills and texture forms as inlays', async () => {
    for (const text of [/R\d+\.\.R\d+/, /spilled/, /TEXS\.2D/]) await inlay(text).waitFor();
    await code.status(/gm107 · 11 regs · 64 warps/).waitFor();
    await code.screenshot('inlays');
  });

  it("gives a lookup's operands and word in its hover", async () => {
    await code.goTo(lineOf('%ground ='), 26);
    await code.command('Show or Focus Hover');
    await code.page
      .locator('.monaco-hover:not(.hidden)', { hasText: /TEXS\.2D[^]*d8[0-9a-f]{14}/ })
      .waitFor();
    await code.screenshot('hover');
    await code.page.keyboard.press('Escape');
  });

  it('opens the spill sites in a peek view', async () => {
    await lens(/Show\sspills/).click();
    await code.page.locator('.peekview-widget .monaco-list-row').nth(1).waitFor();
    await code.page
      .locator('.peekview-widget .monaco-list-row .highlight', { hasText: '%snow' })
      .first()
      .waitFor();
    await code.page
      .locator('.peekview-widget .view-line', { hasText: /reloads\s%snow/ })
      .first()
      .waitFor();
    await code.screenshot('show-spills');
    await code.page.locator('.peekview-widget .codicon-close').click();
  });

  it('follows typing', async () => {
    await code.goTo(1, 21);
    await code.page.keyboard.type('0');
    await lens(/11\s(->|→)\s\d+\sregisters/).waitFor();
    await inlay(/spilled/).waitFor({ state: 'detached' });
    await revert();
  });

  it('offers a measured fix', async () => {
    await code.goTo(lineOf('%snow ='), 8);
    await code.command('Quick Fix...');
    await code.page
      .locator('.action-widget .monaco-list-row', { hasText: /Move %snow down.*\d+ -> \d+/ })
      .waitFor();
    await code.screenshot('quick-fix');
    await code.page.keyboard.press('Enter');
    await lens(/Show\sspills/).waitFor({ state: 'detached' });
    await revert();
  });

  it('goes to the peak and to the next spill', async () => {
    await code.goTo(1);
    await code.command('NIR: Go to Peak');
    await cursorAt(lineOf('%grass =')).waitFor();
    await code.goTo(1);
    await code.command('NIR: Go to Next Spill');
    await cursorAt(1).waitFor({ state: 'detached' });
  });

  it('charts the pressure, follows edits, and goes to a clicked line', async () => {
    await code.command('NIR: Show Pressure Chart');
    await code.webview.locator('#sweep:not([data-points="0"]) canvas').waitFor();
    await code.page.mouse.move(400, 600);
    await code.screenshot('chart');
    await code.goTo(1, 21);
    await code.page.keyboard.type('0');
    await code.webview.locator('#title', { hasNotText: /11 registers/ }).waitFor();
    await code.webview.locator('#pressure').hover();
    await code.page.mouse.down();
    const hasFocus = await code.webview.locator('body').evaluate('document.hasFocus()');
    await code.page.mouse.up();
    assert.equal(hasFocus, false);
    await code.cursorAt('(?:[2-9]|\\d\\d)').waitFor();
    await revert();
    await code.command('Preferences: Toggle between Light/Dark Themes');
    await code.webview.locator('body.vscode-light #sweep:not([data-points="0"]) canvas').waitFor();
    await code.screenshot('chart-light');
    await backToExample();
  });

  it('shows the machine code, with the selection linked both ways', async () => {
    await code.command('NIR: Show Machine Code');
    await textIn('.nirasm', /TEXS/).waitFor();
    const marked = (name: string) =>
      code.editor(name).locator('.view-overlays [class*="TextEditorDecorationType"]').first();
    await code.goTo(lineOf('%ground ='));
    const topOf = async (place) => (await place.boundingBox())?.y;
    const lookup = textIn('.nirasm', /TEXS.*0x9/);
    while ((await topOf(marked('.nirasm'))) !== (await topOf(lookup))) {
      await code.page.waitForTimeout(100);
    }
    await code.screenshot('machine-code');
    await textIn('.nirasm', /FMNMX/).click();
    await marked('spill.nir').waitFor({ state: 'attached' });
    await backToExample();
  });

  it('shows a pass as a diff', async () => {
    await code.command('NIR: Show Shader After a Pass');
    await code.quickInput.getByText('step 1', { exact: true }).waitFor();
    await code.pick('scalarize');
    await code.page
      .locator('.monaco-diff-editor .line-insert')
      .first()
      .waitFor({ state: 'attached' });
    await code.screenshot('pass');
    await backToExample();
  });

  it('compares two settings, and two dumps', async () => {
    await code.command('NIR: Compare with Other Settings');
    await code.quickInput.getByText('Compile with').waitFor();
    await code.pick('Budget');
    await code.quickInput.getByText('The most registers').waitFor();
    await code.answer('32');
    await code.webview
      .locator('tr', { hasText: /spills/i })
      .locator('.better')
      .first()
      .waitFor();
    await code.page
      .locator('.monaco-diff-editor .line-delete')
      .first()
      .waitFor({ state: 'attached' });
    await code.screenshot('compare');

    await backToExample();
    await code.command('View: Keep Editor');
    await code.open('hostile.nir');
    await lens(/registers/).waitFor();
    await code.command('NIR: Compare with Another Dump');
    await code.quickInput.getByText('A file…').waitFor();
    await code.pick('spill.nir');
    await code.webview.locator('th', { hasText: '<img src=x>' }).waitFor();
    assert.equal(await code.webview.locator('img').count(), 0);
    await code.command('View: Close All Editor Groups');
  });

  it('offers to treat a log as NIR, and remembers that', async () => {
    await code.open('driver.log');
    await code.page
      .locator('.notification-toast .monaco-button', { hasText: 'Treat as NIR' })
      .click();
    await lens(/registers/).waitFor();
    await code.command('View: Close All Editor Groups');
    await code.page.reload();
    await lens(/Show\sspills/).waitFor();
    await code.open('driver.log');
    await code
      .editor('driver.log')
      .locator('.codelens-decoration', { hasText: /registers/ })
      .waitFor();
  });
});
