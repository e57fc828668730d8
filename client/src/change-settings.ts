/** Applies a picked setting where it will take effect: in the file's comment, or in the editor. */
import * as vscode from 'vscode';
import type { Catalogue, Choices, SettingKey } from '../../server/src/lsp/extensions';
import type { CurrentShader } from './current-shader';
import type { Picker } from './pickers';
import type { Server } from './server';

export async function changeSettings(
  server: Server,
  current: CurrentShader,
  pick: Picker,
): Promise<void> {
  const { params, figures, document } = current;
  const catalogue = await server.request('nirls/catalogue', {});
  if (!params || !figures || !document || !catalogue) return;
  const choices = await pick(catalogue, figures.settings);
  if (!choices) return;

  const overridden = figures.settings.comment?.keys ?? [];
  if (!Object.keys(choices).some((key) => overridden.includes(key as SettingKey))) {
    return changeEditorSettings(choices, catalogue);
  }
  const edits = await server.request('nirls/settingsEdit', {
    ...params,
    change: choices,
  });
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, await server.client.protocol2CodeConverter.asTextEdits(edits ?? []));
  await vscode.workspace.applyEdit(edit);
}

async function changeEditorSettings(
  { enable, disable, ...plain }: Choices,
  { switches }: Catalogue,
): Promise<void> {
  const settings = vscode.workspace.getConfiguration('nirls');
  const values: Record<string, unknown> = { ...plain };
  if (enable && disable) {
    const wasOn = settings.get<string[]>('enable', []).filter((name) => !disable.includes(name));
    const wasOff = settings.get<string[]>('disable', []).filter((name) => !enable.includes(name));
    // Each list holds only the switches that differ from their defaults.
    const among = (names: string[], byDefault: boolean): string[] =>
      switches
        .filter(({ name, onByDefault }) => onByDefault === byDefault && names.includes(name))
        .map(({ name }) => name);
    values.enable = among([...wasOn, ...enable], false);
    values.disable = among([...wasOff, ...disable], true);
  }
  for (const [key, value] of Object.entries(values)) {
    const inWorkspace = settings.inspect(key)?.workspaceValue !== undefined;
    await settings.update(
      key,
      value,
      inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global,
    );
  }
}
