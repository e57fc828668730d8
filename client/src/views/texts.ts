/** Read-only documents that the views fill: listings, dumps and the sides of a comparison. */
import * as vscode from 'vscode';

export class Texts implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly contents = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    'nirls',
    this,
  );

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
    this.registration.dispose();
    this.changed.dispose();
  }
}
