import assert from 'node:assert/strict';
import type { ShowMessageParams } from 'vscode-languageserver';
import { crowded, withHeader } from '../ide/shaders';
import { Client, sharedClient } from './client';

describe('settings', () => {
  const server = sharedClient({
    initializationOptions: { target: 'gk104', inlays: { demand: false } },
    capabilities: { workspace: { inlayHint: { refreshSupport: true } } },
  });
  afterEach(() => server.client.configure({}));

  it('come from the initialization options, and a comment beats them', async () => {
    const editor = server.client.open(crowded(4));
    assert.match((await editor.lensTitles())[0], /^gk104 /);
    assert.ok((await editor.inlays()).every(({ label }) => !String(label).startsWith('demand')));
    editor.replace('32x2 %w', '// nirls: target=gv100\n32x2 %w');
    assert.match((await editor.lensTitles())[0], /^gv100 /);
  });

  it('take effect on open files when they change', async () => {
    const editor = server.client.open(crowded(24));
    assert.deepEqual(await editor.diagnostics(), []);
    await server.client.configure({ maxRegs: 16 });
    assert.match((await editor.lensTitles())[1], /Show spills/);
    assert.equal((await editor.diagnostics())[0].code, 'spill');
    await server.client.awaited('workspace/inlayHint/refresh');
  });

  it('are reported once when bad, and the default is used', async () => {
    const bad = { target: 'gm170', maxRegs: -3, disable: ['gcm', 7], inlays: { fates: 'no' } };
    await server.client.configure(bad);
    await server.client.configure(bad);
    assert.match((await server.client.open(crowded(4)).lensTitles())[0], /^gm107 /);
    const messages = server.client
      .all<ShowMessageParams>('window/showMessage')
      .map(({ message }) => message);
    assert.deepEqual(
      messages.map((message) => /nirls\.([\w.]+)/.exec(message)![1]),
      ['target', 'maxRegs', 'disable', 'inlays.fates'],
    );
  });

  it('are reported once for a comment that several shaders share', async () => {
    const shader = withHeader('a', crowded(2));
    const editor = server.client.open(`// nirls: target=gk14\n${shader}${shader}`);
    assert.deepEqual(
      (await editor.diagnostics()).map(({ code, range }) => [code, range.start]),
      [['setting', editor.at('gk14')]],
    );
  });

  it('are asked for before the first compile, and again when they change', async () => {
    const client = new Client({ capabilities: { workspace: { configuration: true } } });
    client.configuration = { maxRegs: 16 };
    try {
      const editor = (await client.start()).open(crowded(24));
      await editor.diagnostics();
      assert.equal(editor.published()[0].diagnostics[0].code, 'spill');
      client.configuration = null;
      await client.notify('workspace/didChangeConfiguration', { settings: null });
      assert.equal(
        (await editor.lensTitles()).some((title) => title.includes('Show spills')),
        false,
      );
    } finally {
      await client.stop();
    }
  });
});
