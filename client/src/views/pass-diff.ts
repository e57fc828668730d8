import * as vscode from 'vscode';
import type { CurrentShader } from '../current-shader';
import type { Server } from '../server';
import type { Texts } from './texts';

/** The shader after a pass of the user's choice, as a diff against the pass before. */
export async function showPassDiff(
  server: Server,
  { params }: CurrentShader,
  texts: Texts,
): Promise<void> {
  const list = params && (await server.request('nirls/passes', params));
  if (!params || !list?.passes.length) {
    void vscode.window.showInformationMessage('No pass has run: the shader does not compile.');
    return;
  }
  const items = list.passes.map(({ name }, step) => ({
    label: name,
    description: `step ${step}`,
    step,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Passes that changed the shader, in order',
  });
  const dump = picked && (await server.request('nirls/passDump', { ...params, step: picked.step }));
  if (!dump) return;
  const after = texts.set('passes/after.nir', dump.text);
  if (!dump.previous) {
    await vscode.window.showTextDocument(after);
    return;
  }
  const before = texts.set('passes/before.nir', dump.previous.text);
  await vscode.commands.executeCommand(
    'vscode.diff',
    before,
    after,
    `${dump.previous.name} → ${dump.name}`,
  );
}
