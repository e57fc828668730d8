/** One shader under two settings, or two dumps: a table of figures and a diff. */
import escapeHtml from 'escape-html';
import * as vscode from 'vscode';
import type { ComparedShader, ComparedSide, Comparison } from '../../../server/src/lsp/extensions';
import type { CurrentShader } from '../current-shader';
import { isNir } from '../nir-documents';
import { pickAny } from '../pickers';
import type { Server } from '../server';
import { pageOf } from './page';
import type { Texts } from './texts';

export class ComparisonView {
  private panel: vscode.WebviewPanel | null = null;

  constructor(
    private readonly server: Server,
    private readonly current: CurrentShader,
    private readonly texts: Texts,
    private readonly extension: vscode.Uri,
  ) {}

  async withOtherSettings(): Promise<void> {
    const { params, figures } = this.current;
    const catalogue = await this.server.request('nirls/catalogue', {});
    const choices = figures && catalogue && (await pickAny(catalogue, figures.settings));
    if (params && choices) await this.show(params, { ...params, choices });
  }

  async withOtherDump(): Promise<void> {
    const { params } = this.current;
    const other = params && (await this.pickDump());
    if (params && other) await this.show(params, other);
  }

  private async pickDump(): Promise<ComparedShader | undefined> {
    const shaders = await Promise.all(
      vscode.workspace.textDocuments.filter(isNir).map((document) => this.shadersOf(document)),
    );
    const items = [...shaders.flat(), { label: 'A file…', shader: undefined }];
    const picked = await vscode.window.showQuickPick(items, {
      title: 'Compare with',
      matchOnDescription: true,
    });
    if (!picked || picked.shader) return picked?.shader;
    const [file] = (await vscode.window.showOpenDialog({ title: 'Compare with' })) ?? [];
    return file && { text: (await vscode.workspace.openTextDocument(file)).getText() };
  }

  private async shadersOf(
    document: vscode.TextDocument,
  ): Promise<(vscode.QuickPickItem & { shader: ComparedShader })[]> {
    const outline = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
      'vscode.executeDocumentSymbolProvider',
      document.uri,
    );
    const isCurrent = ({ range }: vscode.DocumentSymbol): boolean =>
      document === this.current.document && range.start.line === this.current.figures?.firstLine;
    return (outline ?? [])
      .filter((symbol) => !isCurrent(symbol))
      .map(({ name, range: { start } }) => ({
        // A quick pick draws `$(name)` as an icon.
        label: vscode.workspace.asRelativePath(document.uri).replaceAll('$(', '\\$('),
        description: `${name.replaceAll('$(', '\\$(')}, line ${start.line + 1}`,
        shader: { uri: document.uri.toString(), line: start.line },
      }));
  }

  private async show(left: ComparedShader, right: ComparedShader): Promise<void> {
    const comparison = await this.server.request('nirls/compare', { left, right });
    if (!comparison) {
      void vscode.window.showInformationMessage('There is no shader to compare with.');
      return;
    }
    const sameSource = comparison.left.nir === comparison.right.nir;
    const textOf = ({ nir, code }: ComparedSide): string =>
      sameSource ? code : `${nir.trimEnd()}\n\n// Machine code\n${code}`;
    const ending = sameSource ? 'nirasm' : 'nir';
    const [before, after] = (['left', 'right'] as const).map((side) =>
      this.texts.set(`compare/${side}.${ending}`, textOf(comparison[side])),
    );
    await vscode.commands.executeCommand('vscode.diff', before, after, 'Comparison', {
      viewColumn: this.current.editor?.viewColumn,
    });
    this.showTable(comparison);
  }

  private showTable(comparison: Comparison): void {
    if (!this.panel) {
      this.panel = vscode.window.createWebviewPanel('nirls.comparison', 'Figures', {
        viewColumn: vscode.ViewColumn.Beside,
        preserveFocus: true,
      });
      this.panel.onDidDispose(() => (this.panel = null));
    }
    this.panel.webview.html = pageOf(this.panel.webview, this.extension, tableOf(comparison));
    this.panel.reveal(undefined, true);
  }
}

function tableOf({ left, right, rows }: Comparison): string {
  const heading = ({ title, status }: ComparedSide): string =>
    `<th>${escapeHtml(status === 'ok' ? title : `${title} (${status})`)}</th>`;
  const head = `<tr><th></th>${heading(left)}${heading(right)}<th>Change</th></tr>`;
  return `<table><thead>${head}</thead><tbody>${rows.map(rowOf).join('')}</tbody></table>`;
}

function rowOf({ figure, left, right, verdict }: Comparison['rows'][number]): string {
  const difference = left === null || right === null ? 0 : right - left;
  const change = difference === 0 ? '' : `${difference > 0 ? '+' : ''}${difference} ${verdict}`;
  const figures = `<td>${left ?? '–'}</td><td>${right ?? '–'}</td>`;
  return `<tr><th>${escapeHtml(figure)}</th>${figures}<td class="${verdict}">${change}</td></tr>`;
}
