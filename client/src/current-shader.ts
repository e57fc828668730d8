/** The shader under the cursor of the NIR or GLSL editor that was last active. Every view follows it. */
import * as vscode from 'vscode';
import type { ShaderFigures, ShaderParams } from '../../server/src/lsp/extensions';
import { isShader } from './shader-documents';
import type { Server } from './server';

/** A shader with all that a command needs to act on it. */
export interface ShaderInView {
  readonly document: vscode.TextDocument;
  readonly params: ShaderParams;
  readonly figures: ShaderFigures;
}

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
      vscode.workspace.onDidChangeConfiguration(
        (change) =>
          change.affectsConfiguration('nirls.glsl') && this.follow(vscode.window.activeTextEditor),
      ),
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

  /** Stays the same while a shader is edited, even into a text that has errors. */
  get identity(): string {
    return `${this.document?.uri.toString()} ${this.figures?.glsl?.uri ?? this.figures?.index ?? 0}`;
  }

  /** The text is no whole shader at the moment, as while a line is half typed. */
  get isUnfinished(): boolean {
    const status = this.figures?.status ?? 'invalid';
    return this.document !== null && (status === 'invalid' || status === 'fragment');
  }

  /** Where a view goes, so that it covers neither the source nor what stands left of it. */
  get columnBeside(): vscode.ViewColumn {
    const column = this.editor?.viewColumn;
    return column ? column + 1 : vscode.ViewColumn.Beside;
  }

  /** The shader is in front, or one of our views of it is. A chart in front is no text editor. */
  get isInView(): boolean {
    const active = vscode.window.activeTextEditor?.document;
    return active ? isShader(active) || active.uri.scheme === 'nirls' : this.editor !== undefined;
  }

  /** For a command. Tells the user when there is no shader to act on. */
  async require(): Promise<ShaderInView | null> {
    const { document, params } = this;
    const figures = params && this.isInView && (await this.server.request('nirls/figures', params));
    if (figures && document) return { document, params, figures };
    void vscode.window.showInformationMessage(
      'No shader is in view. Open one, and put the cursor in it.',
    );
    return null;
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
    if (!editor || !isShader(editor.document)) return;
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
    void vscode.commands.executeCommand('setContext', 'nirls.hasGlsl', Boolean(figures?.glsl));
    if (figures?.glsl) this.server.glsl.follow(figures.glsl.included);
    this.changed.fire();
  }
}
