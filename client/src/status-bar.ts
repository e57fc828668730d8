import * as vscode from 'vscode';
import type { ShaderFigures } from '../../server/src/lsp/extensions';
import type { CurrentShader } from './current-shader';

/** `gm107 · 35 regs · 48 warps`, which opens the pickers. */
export function showStatusBar(current: CurrentShader): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('figures', vscode.StatusBarAlignment.Right, 200);
  item.name = 'Shader figures';
  item.command = 'nirls.pickSettings';
  const update = (): void => {
    const { figures } = current;
    if (!figures || !current.editor || !current.isInView) return item.hide();
    item.text = describe(figures);
    item.tooltip = `${figures.label}: ${figures.summary}\nClick to change what this shader is compiled with.`;
    const troubled = figures.status === 'failed' || (figures.stats?.spills ?? 0) > 0;
    item.backgroundColor = troubled
      ? new vscode.ThemeColor('statusBarItem.warningBackground')
      : undefined;
    item.show();
  };
  return vscode.Disposable.from(
    item,
    current.onChanged(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
  );
}

function describe({ settings, stats, status, occupancyUnit }: ShaderFigures): string {
  if (!stats) return `${settings.target} · ${status}`;
  const parts = [settings.target, `${stats.gpr} regs`, `${stats.warps} ${occupancyUnit}`];
  if (stats.spills > 0) parts.push('spills');
  if (status === 'approximate') parts.push('approximate');
  return parts.join(' · ');
}
