/** Marks peaks and spills in the scroll bar, and tells the server which lines are on screen. */
import * as vscode from 'vscode';
import { isNir } from './current-shader';
import type { Server } from './server';

function mark(colour: string, lane: vscode.OverviewRulerLane): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    overviewRulerColor: new vscode.ThemeColor(colour),
    overviewRulerLane: lane,
  });
}

function editorsOf(uri: string): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) => isNir(document) && document.uri.toString() === uri,
  );
}

export function markScrollBars(server: Server): vscode.Disposable {
  const peak = mark('charts.purple', vscode.OverviewRulerLane.Left);
  const spill = mark('charts.orange', vscode.OverviewRulerLane.Center);
  const update = async (uri: string): Promise<void> => {
    const marks = editorsOf(uri).length > 0 ? await server.request('nirls/marks', { uri }) : null;
    if (!marks) return;
    const convert = server.client.protocol2CodeConverter;
    for (const editor of editorsOf(uri).filter(
      ({ document }) => document.version === marks.version,
    )) {
      editor.setDecorations(
        peak,
        marks.peaks.map(({ range }) => convert.asRange(range)),
      );
      editor.setDecorations(
        spill,
        marks.spills.map(({ range }) => convert.asRange(range)),
      );
    }
  };
  const updateAll = (): void =>
    vscode.window.visibleTextEditors.forEach(
      ({ document }) => void update(document.uri.toString()),
    );
  return vscode.Disposable.from(
    peak,
    spill,
    server.onFiguresChanged(update),
    vscode.window.onDidChangeVisibleTextEditors(updateAll),
  );
}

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
