import * as vscode from 'vscode';

/** Leaves out the views of our own scheme, which hold NIR that is not the user's. */
export const nirDocuments = [
  { language: 'nir', scheme: 'file' },
  { language: 'nir', scheme: 'untitled' },
];

export function isNir(document: vscode.TextDocument): boolean {
  return vscode.languages.match(nirDocuments, document) > 0;
}

export function editorsOf(uri: string): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) => isNir(document) && document.uri.toString() === uri,
  );
}
