/** The machine code beside the source, live, with the selection linked both ways. */
import * as vscode from 'vscode';
import type { CurrentShader } from '../current-shader';
import type { Server } from '../server';
import type { Texts } from './texts';

const path = 'Machine code.nirasm';

export class MachineCodeView implements vscode.Disposable {
  /** By line of the listing; -1 where there is none. */
  private sourceLines: number[] = [];
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.wordHighlightStrongBackground'),
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly current: CurrentShader,
    private readonly texts: Texts,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.highlight,
      current.onChanged(() => this.editor && void this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(
        (editor) => editor && editor === this.editor && void this.refresh(),
      ),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.link(textEditor)),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => document === this.editor?.document && this.link(current.editor),
      ),
      vscode.window.onDidChangeVisibleTextEditors(
        () => this.editor || current.editor?.setDecorations(this.highlight, []),
      ),
    );
  }

  async show(): Promise<void> {
    await vscode.window.showTextDocument(await this.refresh(), {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
    this.link(this.current.editor);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private get editor(): vscode.TextEditor | undefined {
    return vscode.window.visibleTextEditors.find(
      ({ document: { uri } }) => uri.scheme === 'nirls' && uri.path === `/${path}`,
    );
  }

  private async refresh(): Promise<vscode.Uri> {
    const { params } = this.current;
    const listing = params && (await this.server.request('nirls/listing', params));
    const heading = listing
      ? `// ${listing.figures.settings.target}: ${listing.figures.summary}`
      : '// No shader is under the cursor.';
    const lines = listing?.lines ?? [];
    this.sourceLines = [-1, ...lines.map(({ sourceLine }) => sourceLine)];
    return this.texts.set(
      path,
      [
        heading,
        ...lines.map(({ text, sourceLine }) => (sourceLine < 0 ? text : `    ${text}`)),
      ].join('\n'),
    );
  }

  private link(moved: vscode.TextEditor | undefined): void {
    const [source, code] = [this.current.editor, this.editor];
    if (!source || !code || (moved !== source && moved !== code)) return;
    // An edit of the listing moves its selection too, and only the user's own moves should count.
    if (moved !== vscode.window.activeTextEditor) return;
    const { start, end } = moved.selection;
    const isSelected = (line: number): boolean => line >= start.line && line <= end.line;
    const linked =
      moved === source
        ? this.sourceLines.flatMap((line, index) => (isSelected(line) ? index : []))
        : this.sourceLines.filter((line, index) => line >= 0 && isSelected(index));
    const ranges = linked.map((line) => new vscode.Range(line, 0, line, 0));
    const other = moved === source ? code : source;
    moved.setDecorations(this.highlight, []);
    other.setDecorations(this.highlight, ranges);
    if (ranges.length > 0) {
      other.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
