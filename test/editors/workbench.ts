// What a user does in VS Code, through Chromium.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { codeServer, onPath } from './code-server';

export async function openWorkbench(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-code-'));
  const work = join(folder, 'shaders');
  mkdirSync(work);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(work, name), text);
  const server = await codeServer(folder).start();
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
  async function command(title: string) {
    await page.keyboard.press('F1');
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
    status: (text: RegExp) => page.locator('.statusbar-item[id*="figures"]', { hasText: text }),
    webview: page.frameLocator('iframe.webview.ready').frameLocator('#active-frame'),
    async open(name: string) {
      await page.keyboard.press('F1');
      await pick(name);
      await editor(name).locator('.view-line').first().waitFor();
    },
    async goTo(line: number, column = 1) {
      await page.keyboard.press('F1');
      await answer(`:${line}:${column}`);
    },
    screenshot: (name: string) => page.screenshot({ path: join('screenshots', `${name}.png`) }),
    async close() {
      await browser.close();
      await server.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
