import * as vscode from 'vscode';
import type { CurrentShader } from '../current-shader';
import { fileNameOf } from '../shader-documents';
import type { Server } from '../server';
import type { Texts } from './texts';

/** The shader after a pass of the user's choice, as a diff against the pass before. */
export async function showPassDiff(
  server: Server,
  current: CurrentShader,
  texts: Texts,
): Promise<void> {
  const shader = await current.require();
  if (!shader) return;
  const { params, document } = shader;
  const list = await server.request('nirls/passes', params);
  if (!list?.passes.length) {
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
  const after = texts.add(`${dump.name}.nir`, dump.text);
  if (!dump.previous) {
    await vscode.window.showTextDocument(after);
    return;
  }
  const before = texts.add(`${dump.previous.name}.nir`, dump.previous.text);
  await vscode.commands.executeCommand(
    'vscode.diff',
    before,
    after,
    `${dump.previous.name} → ${dump.name} (${fileNameOf(document)})`,
  );
}
