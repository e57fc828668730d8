// What a user does in VS Code, through Chromium.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { codeServer, onPath } from './code-server';

export type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

type Files = Record<string, string | Uint8Array>;

/** One visit for all the tests of a suite. A test that fails leaves a screenshot. */
export function duringVisit(
  files: Files,
  begin: (code: Workbench) => Promise<void>,
  asksForTrust = false,
) {
  let code: Workbench | undefined;
  before(async () => begin((code = await openWorkbench(files, asksForTrust))));
  afterEach(async function () {
    if (this.currentTest?.state === 'failed') {
      await code?.screenshot(`failed-${this.currentTest.title.replace(/\W+/g, '-')}`);
    }
  });
  after(() => code?.close());
}

export async function openWorkbench(files: Files, asksForTrust = false) {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-code-'));
  const work = join(folder, 'shaders');
  mkdirSync(join(work, '.vscode'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(work, name), text);
  const { start, userSettings } = codeServer(folder, asksForTrust);
  const server = await start();
  const browser = await chromium.launch({
    executablePath: onPath('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  const page = await browser.newPage({ viewport: { width: 1500, height: 760 } });
  page.setDefaultTimeout(Number(process.env.STEP_TIMEOUT_MS ?? 90000));
  const payload = JSON.stringify([
    [
      'openFile',
      `vscode-remote://${new URL(server.address).host}${join(work, Object.keys(files)[0])}`,
    ],
  ]);
  await page.goto(`${server.address}/?${new URLSearchParams({ folder: work, payload })}`);

  const quickInput = page.locator('.quick-input-widget');
  const editor = (name: string) =>
    page.locator(`.editor-instance .monaco-editor[data-uri$="${name}"]`).first();
  async function pick(text: string, typed = text) {
    await quickInput.locator('input[type=text]').fill(typed);
    await quickInput.locator('.monaco-list-row', { hasText: text }).first().click();
  }
  /** An editor that takes the focus a moment late closes the palette again. */
  async function openPalette() {
    for (let attempt = 0; attempt < 10; attempt++) {
      await page.keyboard.press('F1');
      await page.waitForTimeout(250);
      if (await quickInput.isVisible()) return;
    }
  }
  async function command(title: string) {
    await openPalette();
    await pick(title, `>${title}`);
  }
  async function answer(text: string) {
    await quickInput.locator('input[type=text]').fill(text);
    await page.keyboard.press('Enter');
  }
  return {
    page,
    editor,
    pick,
    command,
    answer,
    quickInput,
    userSettings,
    work,
    lens: (text: RegExp) => page.locator('.codelens-decoration a', { hasText: text }).first(),
    // The editor draws spaces as U+00A0, which \s matches.
    line: (name: string, text: RegExp) =>
      editor(name).locator('.view-line', { hasText: text }).first(),
    tab: (text: string | RegExp) => page.locator('.tabs-container .tab', { hasText: text }),
    toast: (text: string) => page.locator('.notification-toast', { hasText: text }).first(),
    cursorAt: (line: number | string) =>
      page.locator('#status\\.editor\\.selection', { hasText: new RegExp(`Ln ${line},`) }),
    /** Saves the file in front, which must have changed, and reads it. */
    async saved(name: string) {
      const dirty = page.locator('.tabs-container .tab.dirty', { hasText: name });
      await dirty.waitFor();
      await command('File: Save without Formatting');
      await dirty.waitFor({ state: 'detached' });
      return readFileSync(join(work, name), 'utf8');
    },
    status: (text: RegExp) => page.locator('.statusbar-item[id*="figures"]', { hasText: text }),
    webview: page.frameLocator('iframe.webview.ready').frameLocator('#active-frame'),
    async open(name: string) {
      await openPalette();
      await pick(name);
      await editor(name).locator('.view-line').first().waitFor();
    },
    async goTo(line: number, column = 1) {
      await openPalette();
      await answer(`:${line}:${column}`);
      await quickInput.waitFor({ state: 'hidden' });
    },
    screenshot: (name: string) => page.screenshot({ path: join('screenshots', `${name}.png`) }),
    async close() {
      await browser.close();
      await server.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
