/** The panel that holds the pressure chart and the budget sweep. */
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { CurrentShader } from '../current-shader';
import type { Server } from '../server';
import type { FromChart, ToChart } from './chart-messages';
import { pageOf } from './page';

/** A sweep takes many compiles, so it waits for a pause in the typing. */
const sweepDelayMilliseconds = 400;

const body = '<h1 id="title"></h1><main><div id="pressure"></div><div id="sweep"></div></main>';

export class ChartView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | null = null;
  private pending = new vscode.CancellationTokenSource();
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly current: CurrentShader,
    private readonly extension: vscode.Uri,
  ) {
    this.subscription = current.onChanged(() => void this.refresh());
  }

  show(): void {
    if (this.panel) return this.panel.reveal(undefined, true);
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = (this.panel = vscode.window.createWebviewPanel('nirls.chart', 'Pressure', place, {
      enableScripts: true,
      localResourceRoots: [this.extension],
    }));
    panel.webview.onDidReceiveMessage((message: FromChart) =>
      message.kind === 'go' ? this.current.reveal(message.line) : this.refresh(),
    );
    panel.onDidDispose(() => {
      this.panel = null;
      this.pending.cancel();
    });
    panel.webview.html = pageOf(panel.webview, this.extension, body, 'dist/chart.js');
  }

  dispose(): void {
    this.subscription.dispose();
    this.panel?.dispose();
  }

  private async refresh(): Promise<void> {
    this.pending.cancel();
    if (!this.panel?.visible) return;
    const { token } = (this.pending = new vscode.CancellationTokenSource());
    const post = (message: ToChart): void => {
      if (!token.isCancellationRequested) void this.panel?.webview.postMessage(message);
    };
    const { params } = this.current;
    const chart = params && (await this.server.request('nirls/chart', params, token));
    post({ kind: 'pressure', chart });
    post({ kind: 'sweep', sweep: null });
    await pause(sweepDelayMilliseconds);
    if (!params || !chart || token.isCancellationRequested) return;
    post({ kind: 'sweep', sweep: await this.server.request('nirls/budgetSweep', params, token) });
  }
}
