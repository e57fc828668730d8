// One open document in a language server that runs as a child process.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createMessageConnection } from 'vscode-jsonrpc/node';

function memoryOf(process: number, field: string) {
  const status = readFileSync(`/proc/${process}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]) / 1024;
}

export async function openSession(
  [command, ...args]: string[],
  languageId: string,
  lines: string[],
  uri = `file:///bench.${languageId}`,
) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  child.on('exit', (status, signal) =>
    assert.ok(child.killed, `${command} ended with ${signal ?? status}`),
  );
  const connection = createMessageConnection(child.stdout, child.stdin);
  let version = 1;
  let onDiagnostics = (_published: { diagnostics: { code?: string }[] }) => {};
  connection.onNotification('textDocument/publishDiagnostics', (published) =>
    onDiagnostics(published),
  );
  connection.listen();
  const { capabilities } = await connection.sendRequest<{ capabilities }>('initialize', {
    processId: null,
    rootUri: null,
    capabilities: {},
  });
  const incremental = (capabilities.textDocumentSync.change ?? capabilities.textDocumentSync) === 2;
  await connection.sendNotification('initialized', {});

  const diagnostics = (wanted = (_all: { code?: string }[]) => true) =>
    new Promise<{ code?: string }[]>((resolve) => {
      onDiagnostics = (published) =>
        wanted(published.diagnostics) && resolve(published.diagnostics);
    });
  const open = async () => {
    const opened = diagnostics();
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId, version, text: lines.join('\n') },
    });
    await opened;
  };
  await open();

  return {
    /** Closes the document, and opens another in its place. */
    async reopen(nextUri: string, nextLines: string[]) {
      const closed = uri;
      [uri, lines] = [nextUri, nextLines];
      await open();
      await connection.sendNotification('textDocument/didClose', { textDocument: { uri: closed } });
    },
    diagnostics,
    request: <Result>(method: string, params: object) =>
      connection.sendRequest<Result>(`textDocument/${method}`, {
        textDocument: { uri },
        ...params,
      }),
    view: (method: string, params: object = {}) =>
      connection.sendRequest(`nirls/${method}`, { uri, line: 0, ...params }),
    /** Returns the function that sends the edit, so that building its text is not timed. */
    prepareEdit(line: number, text: string) {
      const range = { start: { line, character: 0 }, end: { line, character: lines[line].length } };
      lines[line] = text;
      const contentChanges = [incremental ? { range, text } : { text: lines.join('\n') }];
      const textDocument = { uri, version: ++version };
      return () =>
        void connection.sendNotification('textDocument/didChange', {
          textDocument,
          contentChanges,
        });
    },
    residentMebibytes: () => memoryOf(child.pid!, 'VmRSS'),
    peakMebibytes: () => memoryOf(child.pid!, 'VmHWM'),
    close() {
      connection.dispose();
      child.kill();
    },
  };
}

export type Session = Awaited<ReturnType<typeof openSession>>;
