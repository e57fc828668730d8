/** The panel that holds the pressure chart and the budget sweep. */
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { CurrentShader } from '../current-shader';
import { fileNameOf } from '../shader-documents';
import type { Server } from '../server';
import type { FromChart, ToChart } from './chart-messages';
import { pageOf } from './page';

/** A sweep takes many compiles, so it waits for a pause in the typing. */
const sweepDelayMilliseconds = 400;

const body = `<header><h1 id="title"></h1><button id="reset" hidden>Reset zoom</button></header>
<p id="stale" class="stale-note" hidden>Stale: this is the last text that compiled.</p>
<main><div id="pressure"></div><div id="sweep"></div></main>`;

export class ChartView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | null = null;
  /** The identity of the shader whose chart is in the panel. */
  private drawn: string | null = null;
  private pending = new vscode.CancellationTokenSource();
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly current: CurrentShader,
    private readonly extension: vscode.Uri,
  ) {
    this.subscription = current.onChanged(() => void this.refresh());
  }

  async show(): Promise<void> {
    if (!(await this.current.require())) return;
    if (this.panel) return this.panel.reveal(undefined, true);
    const place = { viewColumn: this.current.columnBeside, preserveFocus: true };
    const panel = (this.panel = vscode.window.createWebviewPanel('nirls.chart', 'Pressure', place, {
      enableScripts: true,
      localResourceRoots: [this.extension],
    }));
    panel.webview.onDidReceiveMessage((message: FromChart) => {
      if (message.kind === 'go') return this.current.reveal(message.line);
      this.drawn = null;
      return this.refresh();
    });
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
    const { params, document, identity, isUnfinished } = this.current;
    const chart = params && (await this.server.request('nirls/chart', params, token));
    if (token.isCancellationRequested) return;
    if (!chart && isUnfinished && identity === this.drawn) return post({ kind: 'stale' });
    const file = document ? fileNameOf(document) : '';
    this.drawn = chart && identity;
    this.panel.title = file ? `Pressure: ${file}` : 'Pressure';
    post({ kind: 'pressure', chart, file, identity });
    post({ kind: 'sweep', sweep: null });
    await pause(sweepDelayMilliseconds);
    if (!params || !chart || token.isCancellationRequested) return;
    post({ kind: 'sweep', sweep: await this.server.request('nirls/budgetSweep', params, token) });
  }
}
