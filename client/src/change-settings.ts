/** Applies a pick: to the shader's own comment, or, when asked to, to the editor's settings. */
import * as vscode from 'vscode';
import {
  type Catalogue,
  type Choices,
  defaultSettings,
  type SettingKey,
} from '../../server/src/lsp/extensions';
import type { CurrentShader } from './current-shader';
import type { Modules } from './modules';
import { type InForce, inForceFor, type Picker, settingMenu } from './pickers';
import { moduleScheme } from './shader-documents';
import type { Server } from './server';

export async function changeShaderSettings(
  server: Server,
  current: CurrentShader,
  modules: Modules,
  pick: Picker,
): Promise<void> {
  const shader = await current.require();
  const catalogue = shader && (await server.request('nirls/catalogue', {}));
  const choices = shader && catalogue && (await pick(catalogue, inForceFor(shader.figures)));
  if (!shader || !choices) return;
  // An included file has no settings of its own.
  const uri = shader.figures.glsl?.uri ?? shader.params.uri;
  const document =
    uri === shader.params.uri
      ? shader.document
      : await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  // In the source's editor the user sees the comment, and can undo it.
  await vscode.window.showTextDocument(document, current.editor?.viewColumn);
  const found = await server.request('nirls/settingsEdit', {
    ...shader.params,
    uri,
    change: choices,
  });
  const edits = await server.client.protocol2CodeConverter.asTextEdits(found ?? []);
  if (document.uri.scheme === moduleScheme) return modules.edit(document, edits);
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, edits);
  await vscode.workspace.applyEdit(edit);
}

/** The menu behind the status bar. Its last entry leads to the settings for all files. */
export function shaderMenu(server: Server, current: CurrentShader): Picker {
  const forAllFiles = {
    label: 'For all files…',
    description: 'in your settings, which a comment overrides',
    pick: () => changeEditorSettings(server, current).then(() => undefined),
  };
  return settingMenu('Compile this shader with', [forAllFiles]);
}

export async function changeEditorSettings(server: Server, current: CurrentShader): Promise<void> {
  const catalogue = await server.request('nirls/catalogue', {});
  if (!catalogue) return;
  const inForce = inForceForAllFiles(catalogue);
  const choices = await settingMenu('Compile all files with')(catalogue, inForce);
  if (!choices) return;
  const settings = vscode.workspace.getConfiguration('nirls');
  for (const [key, value] of Object.entries(settingValues(choices, catalogue, inForce))) {
    const inWorkspace = settings.inspect(key)?.workspaceValue !== undefined;
    const { Workspace, Global } = vscode.ConfigurationTarget;
    await settings.update(key, value, inWorkspace ? Workspace : Global);
  }
  const keys = Object.keys(choices) as SettingKey[];
  const isOverridden = current.figures?.settings.comment?.keys.some((key) => keys.includes(key));
  void vscode.window.showInformationMessage(
    `Changed in your settings, for all files.${isOverridden ? " This shader's own comment still overrides it." : ''}`,
  );
}

function inForceForAllFiles({ switches }: Catalogue): InForce {
  const { target, allocator, maxRegs, enable, disable } = {
    ...defaultSettings,
    ...vscode.workspace.getConfiguration().get<object>('nirls'),
  };
  const enabled = switches
    .filter(
      ({ name, onByDefault }) => (onByDefault || enable.includes(name)) && !disable.includes(name),
    )
    .map(({ name }) => name);
  const enabledByDefault = switches
    .filter(({ onByDefault }) => onByDefault)
    .map(({ name }) => name);
  return {
    target,
    allocator,
    maxRegs: maxRegs || null,
    fullBudget: null,
    enabled,
    enabledByDefault,
  };
}

/** Each list holds only the switches that differ from their defaults. */
function settingValues(
  { enable, disable, ...plain }: Choices,
  { switches }: Catalogue,
  { enabled }: InForce,
): Choices {
  if (!enable || !disable) return plain;
  const isOn = (name: string): boolean =>
    [...enabled, ...enable].includes(name) && !disable.includes(name);
  const turned = (on: boolean): string[] =>
    switches
      .filter(({ name, onByDefault }) => onByDefault !== on && isOn(name) === on)
      .map(({ name }) => name);
  return { ...plain, enable: turned(true), disable: turned(false) };
}
