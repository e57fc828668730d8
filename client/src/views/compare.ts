/** One shader under two settings, or two dumps: a table of figures and a diff. */
import * as vscode from 'vscode';
import type { Comparison } from '../../../server/src/lsp/extensions';
import type { CurrentShader, ShaderInView } from '../current-shader';
import { fileNameOf, isGlsl } from '../shader-documents';
import { inForceFor, settingMenu } from '../pickers';
import type { Server } from '../server';
import { comparisonTable, showDiffCommand } from './comparison-table';
import { pageOf } from './page';
import { type Dump, pickDump } from './pick-dump';
import type { Texts } from './texts';

interface Shown {
  readonly comparison: Comparison;
  readonly dumps: readonly Dump[];
  /** Where the diffs open. */
  readonly column: vscode.ViewColumn | undefined;
  isStale: boolean;
}

export class ComparisonView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | null = null;
  private shown: Shown | null = null;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly current: CurrentShader,
    private readonly texts: Texts,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.commands.registerCommand(showDiffCommand, (part) => this.showDiff(part)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        // Any GLSL file may be one that the shader includes.
        const isCompared = this.shown?.dumps.some(
          (dump) => dump.document === document || (isGlsl(dump.document) && isGlsl(document)),
        );
        if (isCompared && contentChanges.length > 0) this.markStale();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        const keys = [
          'target',
          'allocator',
          'maxRegs',
          'enable',
          'disable',
          'includePaths',
          'defines',
          'compiler',
        ];
        if (keys.some((key) => change.affectsConfiguration(`nirls.${key}`))) this.markStale();
      }),
    );
  }

  async withOtherSettings(): Promise<void> {
    const shader = await this.current.require();
    const catalogue = shader && (await this.server.request('nirls/catalogue', {}));
    if (!shader || !catalogue) return;
    const choices = await settingMenu('Compile with')(catalogue, inForceFor(shader.figures));
    const own = dumpOf(shader);
    if (choices) await this.show(own, { ...own, shader: { ...own.shader, choices } });
  }

  async withSavedFile(): Promise<void> {
    const shader = await this.current.require();
    const own = shader && dumpOf(shader);
    if (own) await this.show({ ...own, shader: { ...own.shader, saved: true } }, own);
  }

  async withOtherDump(): Promise<void> {
    const shader = await this.current.require();
    const other = shader && (await pickDump(this.server, shader));
    if (shader && other) await this.show(dumpOf(shader), other);
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  private async show(left: Dump, right: Dump): Promise<void> {
    const comparison = await this.server.request('nirls/compare', {
      left: left.shader,
      right: right.shader,
    });
    if (!comparison) {
      void vscode.window.showInformationMessage('There is no shader to compare with.');
      return;
    }
    const { editor, columnBeside } = this.current;
    this.shown = { comparison, dumps: [left, right], column: editor?.viewColumn, isStale: false };
    await this.showDiff(comparison.left.nir === comparison.right.nir ? 'code' : 'nir');
    this.panel ??= this.createPanel(columnBeside);
    this.drawTable();
    this.panel.reveal(undefined, true);
  }

  private async showDiff(part: 'nir' | 'code'): Promise<void> {
    if (!this.shown) return;
    const { comparison, dumps, column } = this.shown;
    const language = isGlsl(dumps[0].document) ? 'glsl' : 'nir';
    const [ending, what] = part === 'nir' ? [language, 'source'] : ['nirasm', 'machine code'];
    const before = this.texts.add(`before.${ending}`, comparison.left[part]);
    const after = this.texts.add(`after.${ending}`, comparison.right[part]);
    const files = [...new Set(dumps.map(({ document }) => fileNameOf(document)))].join(' → ');
    const title = `Comparison of the ${what} (${files})`;
    await vscode.commands.executeCommand('vscode.diff', before, after, title, {
      viewColumn: column,
    });
  }

  private createPanel(viewColumn: vscode.ViewColumn): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      'nirls.comparison',
      'Figures',
      { viewColumn, preserveFocus: true },
      { enableCommandUris: [showDiffCommand] },
    );
    panel.onDidDispose(() => (this.panel = this.shown = null));
    return panel;
  }

  private markStale(): void {
    if (!this.shown || this.shown.isStale) return;
    this.shown.isStale = true;
    this.drawTable();
  }

  private drawTable(): void {
    if (!this.panel || !this.shown) return;
    const { comparison, dumps, isStale } = this.shown;
    const places = dumps.map(
      ({ document, line }) => fileNameOf(document) + (isGlsl(document) ? '' : `, line ${line + 1}`),
    );
    const { webview } = this.panel;
    webview.html = pageOf(webview, this.extension, comparisonTable(comparison, places, isStale));
  }
}

function dumpOf({ document, params, figures }: ShaderInView): Dump {
  return { document, line: figures.firstLine, shader: params };
}
