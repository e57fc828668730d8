/** Read-only documents that the views fill: listings, dumps and the sides of a comparison. */
import * as vscode from 'vscode';

/** Starts the path of a text that is dropped when it is closed. */
const once = 'view-';

export class Texts implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly contents = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider('nirls', this),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === 'nirls' && uri.path.startsWith(`/${once}`)) this.contents.delete(uri.path);
    }),
  );
  private added = 0;

  /** A text with an address of its own, since a tab that is opened again keeps its first title. */
  add(name: string, text: string): vscode.Uri {
    return this.set(`${once}${this.added++}/${name}`, text);
  }

  /** The path's ending picks the language. Setting a path again updates the editors that show it. */
  set(path: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: 'nirls', path: `/${path}` });
    this.contents.set(uri.path, text);
    this.changed.fire(uri);
    return uri;
  }

  provideTextDocumentContent({ path }: vscode.Uri): string {
    return this.contents.get(path) ?? '';
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
