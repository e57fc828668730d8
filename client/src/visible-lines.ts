/** Tells the server which lines are on screen, so that their shaders are compiled first. */
import * as vscode from 'vscode';
import { editorsOf, isNir, isShader } from './shader-documents';
import type { Server } from './server';

export function reportVisibleLines(server: Server): vscode.Disposable {
  const report = ({ document }: vscode.TextEditor): void => {
    if (!isShader(document)) return;
    const uri = document.uri.toString();
    const visible = editorsOf(uri).flatMap((editor) => editor.visibleRanges);
    server.notify('nirls/visibleRanges', {
      uri,
      ranges: visible.map(({ start, end }) => ({ firstLine: start.line, lastLine: end.line })),
    });
  };
  // An included file shows the figures of the shader that is reported last.
  const reportAll = (): void => {
    const { visibleTextEditors, activeTextEditor } = vscode.window;
    visibleTextEditors.filter((editor) => isNir(editor.document)).forEach(report);
    if (activeTextEditor) report(activeTextEditor);
  };
  reportAll();
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorVisibleRanges(
      ({ textEditor }) => isNir(textEditor.document) && report(textEditor),
    ),
    vscode.window.onDidChangeVisibleTextEditors(reportAll),
    vscode.window.onDidChangeActiveTextEditor(reportAll),
  );
}
