/** Tells the server which lines are on screen, so that their shaders are compiled first. */
import * as vscode from 'vscode';
import { editorsOf, isNir } from './nir-documents';
import type { Server } from './server';

export function reportVisibleLines(server: Server): vscode.Disposable {
  const report = ({ document }: vscode.TextEditor): void => {
    if (!isNir(document)) return;
    const uri = document.uri.toString();
    const visible = editorsOf(uri).flatMap((editor) => editor.visibleRanges);
    server.notify('nirls/visibleRanges', {
      uri,
      ranges: visible.map(({ start, end }) => ({ firstLine: start.line, lastLine: end.line })),
    });
  };
  vscode.window.visibleTextEditors.forEach(report);
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => report(textEditor)),
    vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach(report)),
  );
}
