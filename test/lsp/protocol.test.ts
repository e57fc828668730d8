import assert from 'node:assert/strict';
import { branching } from '../ide/shaders';
import { Client, sharedClient } from './client';

describe('a client that announces nothing about documents', () => {
  const server = sharedClient({
    capabilities: { textDocument: {}, workspace: { applyEdit: true } },
  });

  it('is offered no options that it did not ask for', () => {
    const { renameProvider, codeActionProvider } = server.client.serverCapabilities;
    assert.deepEqual([renameProvider, codeActionProvider], [true, true]);
  });

  it('gets flat symbols', async () => {
    const editor = server.client.open(branching);
    const [shader, main, branch] = await editor.ask('documentSymbol');
    assert.match(shader.name, /^branching \(fragment\): \d+ registers/);
    assert.deepEqual([main.containerName, branch.containerName], [shader.name, main.name]);
    assert.deepEqual([branch.location.uri, shader.children], [editor.uri, undefined]);
  });

  it("gets a signature's parameters as text", async () => {
    const editor = server.client.open(branching);
    const { signatures } = await editor.ask('signatureHelp', {
      position: editor.at('0) (base=0, wr'),
    });
    assert.deepEqual(signatures[0].parameters, [{ label: 'value' }, { label: 'offset' }]);
  });

  it('gets a fix as a command, which edits the text that it was made for', async () => {
    const editor = server.client.open(branching.replace('fcos', 'fcoss'));
    const [fix] = await editor.fixes(editor.at('fcoss'));
    assert.deepEqual([fix.command, fix.edit], ['nirls.applyFix', undefined]);
    await server.client.request('workspace/executeCommand', fix);
    editor.apply((await server.client.awaited('workspace/applyEdit')).edit.changes[editor.uri]);
    assert.equal(editor.text, branching);
    await assert.rejects(
      server.client.request('workspace/executeCommand', fix),
      /not for the current text/,
    );
  });
});

describe('the server', () => {
  it('answers only between initialize and shutdown', async () => {
    const client = new Client();
    const refuses = async (code) => {
      const editor = client.open(branching);
      for (const request of [
        editor.ask('foldingRange'),
        editor.view('catalogue'),
        editor.view('none'),
      ]) {
        await assert.rejects(request, { code });
      }
    };
    try {
      await refuses(-32002);
      await client.start();
      await assert.rejects(client.start(), { code: -32600 });
      await assert.rejects(client.request('nirls/none', {}), { code: -32601 });
    } finally {
      await client.stop(() => refuses(-32600));
    }
    assert.deepEqual(client.all('textDocument/publishDiagnostics'), []);
  });
});
