/** Marks peaks and spills in the scroll bar. */
import * as vscode from 'vscode';
import type { Range } from 'vscode-languageclient/node';
import { editorsOf } from './shader-documents';
import type { Server } from './server';

function mark(colour: string, lane: vscode.OverviewRulerLane): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    overviewRulerColor: new vscode.ThemeColor(colour),
    overviewRulerLane: lane,
  });
}

export function markScrollBars(server: Server): vscode.Disposable {
  const peak = mark('charts.purple', vscode.OverviewRulerLane.Left);
  const spill = mark('charts.orange', vscode.OverviewRulerLane.Center);
  const update = async (uri: string): Promise<void> => {
    const marks = editorsOf(uri).length > 0 ? await server.request('nirls/marks', { uri }) : null;
    if (!marks) return;
    const rangesOf = (marked: readonly { range: Range }[]): vscode.Range[] =>
      marked.map(({ range }) => server.client.protocol2CodeConverter.asRange(range));
    for (const editor of editorsOf(uri)) {
      if (editor.document.version !== marks.version) continue;
      editor.setDecorations(peak, rangesOf(marks.peaks));
      editor.setDecorations(spill, rangesOf(marks.spills));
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
