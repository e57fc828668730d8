/** Shows what the server's commands return, and steps through spills. */
import * as vscode from 'vscode';
import type { ExecuteCommandSignature } from 'vscode-languageclient/node';
import { type CommandResult, commands, type ShaderParams } from '../../server/src/lsp/extensions';
import type { CurrentShader } from './current-shader';
import type { Server } from './server';

/** From the command palette there are no arguments, so the shader is the one under the cursor. */
export async function runServerCommand(
  server: Server,
  current: CurrentShader,
  command: string,
  given: unknown[],
  send: ExecuteCommandSignature,
): Promise<void> {
  const params = (given[0] as ShaderParams | undefined) ?? (await current.require())?.params;
  if (!params) return;
  const answer: unknown = await send(command, [params]);
  if (command === commands.reduce) {
    if (typeof answer !== 'string') return;
    return void (await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: 'nir', content: answer }),
    ));
  }
  const found = (answer ?? []) as CommandResult;
  const locations = found.map((location) =>
    server.client.protocol2CodeConverter.asLocation(location),
  );
  if (locations.length === 0) {
    vscode.window.setStatusBarMessage(
      command === commands.showSpills ? 'Nothing spills here.' : 'This shader has no figures.',
      4000,
    );
  } else if (command === commands.showSpills) {
    const [{ uri, range }] = locations;
    await vscode.commands.executeCommand(
      'editor.action.peekLocations',
      uri,
      range.start,
      locations,
      'peek',
    );
  } else if (locations[0].uri.toString() === params.uri) {
    await current.reveal(locations[0].range.start.line);
  } else {
    const [{ uri, range }] = locations;
    await vscode.window.showTextDocument(uri, {
      selection: new vscode.Range(range.start, range.start),
    });
  }
}

/** Goes to the shader's next line with a store or a reload, and from its last back to its first. */
export async function goToNextSpill(server: Server, current: CurrentShader): Promise<void> {
  const shader = await current.require();
  if (!shader) return;
  const { params, figures } = shader;
  const marks = await server.request('nirls/marks', { uri: params.uri });
  const lines = (marks?.spills ?? [])
    .filter(({ kind }) => kind !== 'value')
    .map(({ range }) => range.start.line)
    .filter((line) => line >= figures.firstLine && line < figures.firstLine + figures.lineCount);
  const next = lines.find((line) => line > params.line) ?? lines.at(0);
  if (next === undefined) vscode.window.setStatusBarMessage('Nothing spills here.', 4000);
  else await current.reveal(next);
}
