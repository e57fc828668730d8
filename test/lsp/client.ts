/** A small editor that drives the built server over standard input and output. */
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type {
  CodeAction,
  CodeLens,
  Diagnostic,
  Hover,
  InlayHint,
  MarkupContent,
  Position,
  Range,
  TextEdit,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { positionOf } from '../ide/fixture';
import { builtCommand } from '../support/command';

export const dist = dirname(builtCommand);

const wholeFile = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } };

/** What any recent editor announces. */
const modernEditor = {
  textDocument: {
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix'] } } },
    rename: { prepareSupport: true },
    signatureHelp: { signatureInformation: { parameterInformation: { labelOffsetSupport: true } } },
  },
};

interface Options {
  capabilities?: object;
  initializationOptions?: object;
  folder?: string;
  workspaceFolders?: { uri: string; name: string }[];
}

interface Published {
  uri: string;
  version?: number;
  diagnostics: Diagnostic[];
}

export class Client {
  /** What `workspace/configuration` answers. */
  configuration: object | null = null;
  /** The same for the files under a URI. */
  readonly folderConfigurations = new Map<string, object>();
  serverCapabilities;
  private readonly received: { method: string; params: unknown }[] = [];
  private readonly arrivals = new EventEmitter();
  private readonly child;
  private readonly connection;
  private opened = 0;

  constructor(private readonly options: Options = {}) {
    const script = join(options.folder ?? dist, 'nirls.js');
    this.child = spawn(process.execPath, [script, '--stdio'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.connection = createMessageConnection(
      new StreamMessageReader(this.child.stdout),
      new StreamMessageWriter(this.child.stdin),
    );
    const receive = (method: string, params: unknown) => {
      this.received.push({ method, params });
      this.arrivals.emit('message');
    };
    this.connection.onNotification(receive);
    this.connection.onUnhandledProgress((params) => receive('$/progress', params));
    this.connection.onRequest((method, params) => {
      receive(method, params);
      if (method !== 'workspace/configuration') return null;
      const [{ scopeUri = '' }] = (params as { items }).items;
      const scoped = [...this.folderConfigurations].find(([uri]) => scopeUri.startsWith(uri));
      return [scoped?.[1] ?? this.configuration];
    });
    this.connection.listen();
  }

  async start() {
    const { capabilities = {}, initializationOptions, workspaceFolders } = this.options;
    const answer = await this.request<{ capabilities }>('initialize', {
      processId: process.pid,
      rootUri: null,
      workspaceFolders,
      capabilities: { ...modernEditor, ...capabilities },
      initializationOptions,
    });
    this.serverCapabilities = answer.capabilities;
    await this.notify('initialized', {});
    return this;
  }

  /** Fails if a handler threw, or if the server does not end cleanly. */
  async stop(afterShutdown?: () => Promise<void>) {
    await this.connection.sendRequest('shutdown');
    await afterShutdown?.();
    await this.connection.sendNotification('exit');
    const [status] = await once(this.child, 'exit');
    this.connection.dispose();
    const logged = this.all('window/logMessage');
    if (status !== 0 || logged.length > 0) {
      throw new Error(`status ${status}: ${JSON.stringify(logged)}`);
    }
  }

  request<Result>(method: string, params: object) {
    return this.connection.sendRequest<Result>(method, params);
  }

  notify(method: string, params: object) {
    return this.connection.sendNotification(method, params);
  }

  /** Pushes the editor's settings. */
  configure(nirls: object) {
    return this.notify('workspace/didChangeConfiguration', { settings: { nirls } });
  }

  all<Params>(method: string) {
    return this.received
      .filter((message) => message.method === method)
      .map(({ params }) => params as Params);
  }

  /** The latest message that passes a test, whether it has come already or is yet to. */
  async awaited<Params>(method: string, test: (params: Params) => boolean = () => true) {
    while (!this.all<Params>(method).some(test)) await once(this.arrivals, 'message');
    return this.all<Params>(method).findLast(test)!;
  }

  open(text: string) {
    return new Editor(this, `file:///shader-${this.opened++}.nir`, text);
  }

  openFile(path: string, languageId = 'glsl', text = readFileSync(path, 'utf8')) {
    return new Editor(this, pathToFileURL(path).href, text, languageId);
  }
}

export class Editor {
  version = 1;

  constructor(
    private readonly client: Client,
    readonly uri: string,
    public text: string,
    languageId = 'nir',
  ) {
    void client.notify('textDocument/didOpen', {
      textDocument: { uri, languageId, version: 1, text },
    });
  }

  edit(range: Range, text: string) {
    // The protocol's reference model, so that the server's own is checked against it. It is made
    // anew each time, because an edit past the last line spoils its table of lines.
    const reference = TextDocument.create(this.uri, 'nir', this.version, this.text);
    this.text = TextDocument.applyEdits(reference, [{ range, newText: text }]);
    const textDocument = { uri: this.uri, version: ++this.version };
    void this.client.notify('textDocument/didChange', {
      textDocument,
      contentChanges: [{ range, text }],
    });
  }

  replace(piece: string, text: string) {
    const start = this.at(piece);
    this.edit(
      { start, end: { line: start.line, character: start.character + piece.length } },
      text,
    );
  }

  apply(edits: TextEdit[]) {
    for (const { range, newText } of edits.toReversed()) this.edit(range, newText);
  }

  tell(what: 'didSave' | 'didClose') {
    return this.client.notify(`textDocument/${what}`, { textDocument: { uri: this.uri } });
  }

  at(piece: string): Position {
    return positionOf(this.text, piece);
  }

  ask<Result>(method: string, params: object = {}) {
    return this.client.request<Result>(`textDocument/${method}`, {
      textDocument: { uri: this.uri },
      ...params,
    });
  }

  view<Result>(method: string, params: object = {}) {
    return this.client.request<Result>(`nirls/${method}`, { uri: this.uri, line: 0, ...params });
  }

  published() {
    return this.client
      .all<Published>('textDocument/publishDiagnostics')
      .filter(({ uri }) => uri === this.uri);
  }

  /** Those of the current text, once all of it is compiled. */
  async diagnostics() {
    await this.ask('documentSymbol');
    // They are sent in the turn after the answer, so before the next answer.
    await this.ask('foldingRange');
    const isCurrent = ({ uri, version }: Published) => uri === this.uri && version === this.version;
    return (await this.client.awaited('textDocument/publishDiagnostics', isCurrent)).diagnostics;
  }

  inlays(range = wholeFile) {
    return this.ask<InlayHint[]>('inlayHint', { range });
  }

  /** Those at the end of the first line that holds a piece of text. */
  async labelsAt(piece: string) {
    const { line } = this.at(piece);
    return ((await this.inlays()) ?? [])
      .filter(({ position }) => position.line === line)
      .map(({ label }) => label);
  }

  async lensTitles() {
    return (await this.ask<CodeLens[]>('codeLens')).map(({ command }) => command!.title);
  }

  async hover(piece: string) {
    return (
      (await this.ask<Hover>('hover', { position: this.at(piece) })).contents as MarkupContent
    ).value;
  }

  fixes(start: Position) {
    return this.ask<CodeAction[]>('codeAction', {
      range: { start, end: start },
      context: { diagnostics: [] },
    });
  }
}

/** One server for all the tests of a suite. */
export function sharedClient(options: Options = {}) {
  const holder = {} as { client: Client };
  before(async () => (holder.client = await new Client(options).start()));
  after(() => holder.client.stop());
  return holder;
}
