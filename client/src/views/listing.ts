/** The machine code or the optimised NIR beside the source, live, with the selection linked both ways. */
import * as vscode from 'vscode';
import type { Listing, ListingForm } from '../../../server/src/lsp/extensions';
import type { CurrentShader } from '../current-shader';
import { fileNameOf } from '../shader-documents';
import type { Server } from '../server';
import type { Texts } from './texts';

const paths: Readonly<Record<ListingForm, string>> = {
  machine: 'Machine code.nirasm',
  nir: 'Optimised NIR.nir',
};

const staleNote = '// Stale: this is the last text that compiled.';

function headingOf(document: vscode.TextDocument, { figures }: Listing): string {
  const shader = (
    figures.glsl ? figures.label : `${fileNameOf(document)}: ${figures.label}`
  ).replace(/\s/g, ' ');
  return `// ${shader}, ${figures.settings.target}: ${figures.summary}`;
}

export class ListingView implements vscode.Disposable {
  /** By line of the listing: its own line in the source, and then the calls that lead there. */
  private sourceLines: number[][] = [];
  /** The last listing that had code, which stays while its shader is half typed. */
  private kept: { identity: string; lines: string[] } | null = null;
  private isStale = false;
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: '0.45' });
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.wordHighlightStrongBackground'),
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly current: CurrentShader,
    private readonly texts: Texts,
    private readonly form: ListingForm,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.highlight,
      this.dimmed,
      current.onChanged(() => this.editor && void this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(
        (editor) => editor && editor === this.editor && void this.refresh(),
      ),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.link(textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document !== this.editor?.document) return;
        const code = new vscode.Range(1, 0, document.lineCount, 0);
        this.editor.setDecorations(this.dimmed, this.isStale ? [code] : []);
        this.link(current.editor);
      }),
      vscode.window.onDidChangeVisibleTextEditors(
        () => this.editor || current.editor?.setDecorations(this.highlight, []),
      ),
    );
  }

  async show(): Promise<void> {
    if (!(await this.current.require())) return;
    const holder = vscode.window.tabGroups.all.find(({ tabs }) =>
      tabs.some(({ input }) => input instanceof vscode.TabInputText && this.isListing(input.uri)),
    );
    await vscode.window.showTextDocument(await this.refresh(), {
      viewColumn: holder?.viewColumn ?? this.current.columnBeside,
      preserveFocus: true,
      preview: false,
    });
    this.link(this.current.editor);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private isListing(uri: vscode.Uri): boolean {
    return uri.scheme === 'nirls' && uri.path === `/${paths[this.form]}`;
  }

  private get editor(): vscode.TextEditor | undefined {
    return vscode.window.visibleTextEditors.find(({ document }) => this.isListing(document.uri));
  }

  private async refresh(): Promise<vscode.Uri> {
    const { params, document, identity, isUnfinished } = this.current;
    const [{ form }, path] = [this, paths[this.form]];
    const listing = params && (await this.server.request('nirls/listing', { ...params, form }));
    const code = listing?.lines ?? [];
    this.sourceLines = [
      [],
      ...code.map(({ sourceLine, calls = [] }) => (sourceLine < 0 ? [] : [sourceLine, ...calls])),
    ];
    this.isStale = code.length === 0 && isUnfinished && identity === this.kept?.identity;
    if (this.isStale) return this.texts.set(path, [staleNote, ...this.kept!.lines].join('\n'));
    const heading =
      listing && document ? headingOf(document, listing) : '// No shader is under the cursor.';
    const lines = [
      heading,
      ...code.map(({ text }) => (form === 'nir' || text.endsWith(':') ? text : `    ${text}`)),
    ];
    this.kept = code.length > 0 ? { identity, lines } : null;
    return this.texts.set(path, lines.join('\n'));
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
        ? this.sourceLines.flatMap((lines, index) => (lines.some(isSelected) ? index : []))
        : this.sourceLines.filter((_, index) => isSelected(index)).flat();
    const ranges = linked.map((line) => new vscode.Range(line, 0, line, 0));
    const other = moved === source ? code : source;
    moved.setDecorations(this.highlight, []);
    other.setDecorations(this.highlight, ranges);
    if (ranges.length > 0) {
      other.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
