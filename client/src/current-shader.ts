/** The shader under the cursor of the NIR editor that was last active. Every view follows it. */
import * as vscode from 'vscode';
import type { ShaderFigures, ShaderParams } from '../../server/src/lsp/extensions';
import { isNir } from './nir-documents';
import type { Server } from './server';

export class CurrentShader implements vscode.Disposable {
  document: vscode.TextDocument | null = null;
  /** Null while there is no shader. */
  figures: ShaderFigures | null = null;
  private line = 0;
  private latestRequest = 0;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the shader is another one, or was compiled anew. */
  readonly onChanged = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      // A change of language closes and reopens the document.
      vscode.workspace.onDidOpenTextDocument(() =>
        setTimeout(() => this.follow(vscode.window.activeTextEditor)),
      ),
      vscode.workspace.onDidCloseTextDocument((closed) => {
        if (closed !== this.document) return;
        this.document = null;
        void this.refresh();
      }),
      server.onFiguresChanged((uri) => uri === this.params?.uri && void this.refresh()),
    );
    this.follow(vscode.window.activeTextEditor);
  }

  get params(): ShaderParams | null {
    return this.document && { uri: this.document.uri.toString(), line: this.line };
  }

  get editor(): vscode.TextEditor | undefined {
    return vscode.window.visibleTextEditors.find(({ document }) => document === this.document);
  }

  /** Puts the cursor on a line of the source, and the focus with it. */
  async reveal(line: number): Promise<void> {
    if (!this.document) return;
    const editor = await vscode.window.showTextDocument(this.document, this.editor?.viewColumn);
    const { lineNumber, firstNonWhitespaceCharacterIndex: column } = this.document.lineAt(
      Math.min(line, this.document.lineCount - 1),
    );
    editor.selection = new vscode.Selection(lineNumber, column, lineNumber, column);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isNir(editor.document)) return;
    const { line } = editor.selection.active;
    const offset = line - (this.figures?.firstLine ?? 0);
    const sameShader =
      editor.document === this.document && offset >= 0 && offset < (this.figures?.lineCount ?? 0);
    [this.document, this.line] = [editor.document, line];
    if (!sameShader) void this.refresh();
  }

  private async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    const figures = this.params && (await this.server.request('nirls/figures', this.params));
    if (request !== this.latestRequest) return;
    this.figures = figures;
    void vscode.commands.executeCommand('setContext', 'nirls.hasShader', figures !== null);
    this.changed.fire();
  }
}
