/** Offers to treat a paste or a log as NIR when it looks like it. */
import * as vscode from 'vscode';
import type { Server } from './server';

const charactersRead = 1 << 20;

/** Rules out most text here, so that opening an ordinary log starts no server. */
const mayBeNir = /MESA_SHADER_|\bssa_\d+ =|%\w+ = /;

export function offerLanguage(server: Server): vscode.Disposable {
  const asked = new WeakSet<vscode.TextDocument>();
  const consider = async (document: vscode.TextDocument): Promise<void> => {
    const isCandidate =
      document.isUntitled ||
      (document.uri.scheme === 'file' && /\.(log|txt)$/i.test(document.fileName));
    if (!isCandidate || document.languageId === 'nir' || asked.has(document)) return;
    const text = document.getText(
      new vscode.Range(new vscode.Position(0, 0), document.positionAt(charactersRead)),
    );
    const isNir = mayBeNir.test(text) && (await server.request('nirls/looksLikeNir', { text }));
    // Another call may have asked while this one waited.
    if (!isNir || asked.has(document)) return;
    asked.add(document);
    const answer = await vscode.window.showInformationMessage(
      'This text looks like NIR from Mesa.',
      'Treat as NIR',
    );
    if (answer) await vscode.languages.setTextDocumentLanguage(document, 'nir');
  };
  vscode.workspace.textDocuments.forEach((document) => void consider(document));
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.some(({ text }) => text.includes('\n') && mayBeNir.test(text))) {
        void consider(document);
      }
    }),
  );
}
