import { posix } from 'node:path';
import * as vscode from 'vscode';

/**
 * A virtual workspace, such as a remote repository, has a scheme of its own. The schemes of views are
 * left out: ours and those of version control hold NIR that the user is not editing.
 */
const schemes = new Set([
  'file',
  'untitled',
  ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.scheme),
]);

export const nirDocuments = [...schemes].map((scheme) => ({ language: 'nir', scheme }));

export function isNir(document: vscode.TextDocument): boolean {
  return vscode.languages.match(nirDocuments, document) > 0;
}

export function editorsOf(uri: string): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) => isNir(document) && document.uri.toString() === uri,
  );
}

export function fileNameOf({ uri }: { uri: vscode.Uri }): string {
  return posix.basename(uri.path);
}

/** A quick pick draws `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
