/** Opens a `.spv` file as NIR, in a read-only text editor that follows the file. */
import * as vscode from 'vscode';
import type { Server } from './server';
import { moduleScheme } from './shader-documents';

/** The query keeps the module's own scheme. */
function viewOf(module: vscode.Uri): vscode.Uri {
  return module.with({ scheme: moduleScheme, query: module.scheme });
}

function moduleOf(view: vscode.Uri): vscode.Uri {
  return view.with({ scheme: view.query, query: '' });
}

export class Modules
  implements
    vscode.TextDocumentContentProvider,
    vscode.CustomReadonlyEditorProvider,
    vscode.Disposable
{
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** By the view's URI. */
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly editedTexts = new Map<string, string>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(moduleScheme, this),
    vscode.window.registerCustomEditorProvider('nirls.spirv', this),
    vscode.workspace.onDidOpenTextDocument((document) => this.adopt(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.forget(uri)),
  );

  constructor(private readonly server: Server) {}

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  /** Only a custom editor can claim a binary file, so this one hands over to a text editor and closes. */
  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const { viewColumn } = panel;
    void vscode.workspace.openTextDocument(viewOf(uri)).then(async (document) => {
      await vscode.window.showTextDocument(document, { viewColumn, preview: false });
      panel.dispose();
    });
  }

  async provideTextDocumentContent(view: vscode.Uri): Promise<string> {
    const edited = this.editedTexts.get(view.toString());
    if (edited !== undefined) return edited;
    const base64 = Buffer.from(await vscode.workspace.fs.readFile(moduleOf(view))).toString(
      'base64',
    );
    return (await this.server.request('nirls/moduleText', { base64 })) ?? '';
  }

  /** For a change of settings, which lasts until the module changes or is closed. The edits are in the text's order. */
  edit(document: vscode.TextDocument, edits: readonly vscode.TextEdit[]): void {
    const text = edits.reduceRight(
      (rest, { range, newText }) =>
        rest.slice(0, document.offsetAt(range.start)) +
        newText +
        rest.slice(document.offsetAt(range.end)),
      document.getText(),
    );
    this.editedTexts.set(document.uri.toString(), text);
    this.changed.fire(document.uri);
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.watchers.values()).dispose();
  }

  private adopt(document: vscode.TextDocument): void {
    const { uri, languageId } = document;
    if (uri.scheme !== moduleScheme) return;
    if (languageId !== 'nir') return void vscode.languages.setTextDocumentLanguage(document, 'nir');
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(vscode.Uri.joinPath(moduleOf(uri), '..'), '*.spv'),
    );
    const reload = ({ path }: vscode.Uri): void => {
      if (path !== uri.path) return;
      this.editedTexts.delete(uri.toString());
      this.changed.fire(uri);
    };
    this.watchers.set(
      uri.toString(),
      vscode.Disposable.from(watcher, watcher.onDidChange(reload), watcher.onDidCreate(reload)),
    );
  }

  private forget(view: vscode.Uri): void {
    this.watchers.get(view.toString())?.dispose();
    this.watchers.delete(view.toString());
    this.editedTexts.delete(view.toString());
  }
}
