/** The language client, with the types of nirls's own requests. */
import * as vscode from 'vscode';
import { GlslFeatures } from './glsl-features';
import { LanguageClient, type Middleware, TransportKind } from 'vscode-languageclient/node';
import type { ClientOptions, Notifications, Requests } from '../../server/src/lsp/extensions';
import { nirDocuments } from './shader-documents';

export class Server implements vscode.Disposable {
  readonly client: LanguageClient;
  private readonly figuresChanged = new vscode.EventEmitter<string>();
  /** Fires with a document's URI. */
  readonly onFiguresChanged = this.figuresChanged.event;
  readonly glsl: GlslFeatures;
  private started: Promise<void> | undefined;

  constructor(module: string, middleware: Middleware) {
    const options: ClientOptions = { showsLocations: true, namesNir: true };
    const run = { module, transport: TransportKind.stdio };
    const debug = { ...run, options: { execArgv: ['--inspect=6009'] } };
    this.client = new LanguageClient(
      'nirls',
      'NIR',
      { run, debug },
      {
        documentSelector: nirDocuments,
        synchronize: { configurationSection: 'nirls' },
        initializationOptions: () => ({
          ...JSON.parse(JSON.stringify(vscode.workspace.getConfiguration('nirls'))),
          ...options,
        }),
        middleware,
      },
    );
    this.glsl = new GlslFeatures(this.client);
    this.client.registerFeature(this.glsl);
    this.client.onNotification(
      'nirls/figuresChanged',
      ({ uri }: Notifications['nirls/figuresChanged']) => this.figuresChanged.fire(uri),
    );
  }

  private start(): Promise<void> {
    return (this.started ??= this.client.start());
  }

  /** Gives null for a request that an edit or a cancellation overtook. */
  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]['params'],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method]['result'] | null> {
    await this.start();
    try {
      return await (token
        ? this.client.sendRequest(method, params, token)
        : this.client.sendRequest(method, params));
    } catch (error) {
      if (!token?.isCancellationRequested) {
        this.client.warn(`${method} was not answered`, error, false);
      }
      return null;
    }
  }

  notify<Method extends keyof Notifications>(method: Method, params: Notifications[Method]): void {
    void this.start().then(() => this.client.sendNotification(method, params));
  }

  dispose(): void {
    this.figuresChanged.dispose();
  }
}
