/** Offers to treat a paste or a log as NIR when it looks like it. */
import * as vscode from 'vscode';
import type { Server } from './server';

const charactersRead = 1 << 20;

/** Rules out most text here, so that opening an ordinary log starts no server. */
const mayBeNir = /MESA_SHADER_|\bssa_\d+ =|%\w+ = /;

/** VS Code forgets a file's language when the file is closed, so the latest so many are kept here. */
const mostRemembered = 200;
const rememberedKey = 'logsTakenAsNir';

function isLog({ uri, fileName }: vscode.TextDocument): boolean {
  return uri.scheme === 'file' && /\.(log|txt)$/i.test(fileName);
}

/** A log opens in the language that it last had, whether by our offer or by the user's own choice. */
export function rememberLanguages(state: vscode.Memento): vscode.Disposable {
  const seen = new WeakSet<vscode.TextDocument>();
  const follow = (document: vscode.TextDocument): void => {
    if (!isLog(document)) return;
    const uri = document.uri.toString();
    const remembered = state.get<string[]>(rememberedKey, []);
    const others = remembered.filter((other) => other !== uri);
    // A change of language opens the same document again.
    const isChange = seen.has(document);
    seen.add(document);
    if (isChange) {
      const kept = document.languageId === 'nir' ? [uri, ...others] : others;
      void state.update(rememberedKey, kept.slice(0, mostRemembered));
    } else if (others.length < remembered.length) {
      void vscode.languages.setTextDocumentLanguage(document, 'nir');
    }
  };
  vscode.workspace.textDocuments.forEach(follow);
  return vscode.workspace.onDidOpenTextDocument(follow);
}

export function offerLanguage(server: Server, state: vscode.Memento): vscode.Disposable {
  const asked = new WeakSet<vscode.TextDocument>();
  const consider = async (document: vscode.TextDocument): Promise<void> => {
    const isRemembered = state.get<string[]>(rememberedKey, []).includes(document.uri.toString());
    const isCandidate = document.isUntitled || (isLog(document) && !isRemembered);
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
  // A document can be open without being shown, as when it is only compared with.
  const considerVisible = (): void =>
    vscode.window.visibleTextEditors.forEach(({ document }) => void consider(document));
  considerVisible();
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(considerVisible),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.some(({ text }) => text.includes('\n') && mayBeNir.test(text))) {
        void consider(document);
      }
    }),
  );
}
