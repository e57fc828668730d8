/** Asks which shader to compare with: one that is open, or one from a file. */
import * as vscode from 'vscode';
import type { ComparedShader, ListedShader } from '../../../server/src/lsp/extensions';
import type { ShaderInView } from '../current-shader';
import { isNir, withoutIcons } from '../shader-documents';
import type { Server } from '../server';

export interface Dump {
  readonly document: vscode.TextDocument;
  /** The shader's first. */
  readonly line: number;
  readonly shader: ComparedShader;
}

type Item = vscode.QuickPickItem & { dump?: Dump };

const options = { title: 'Compare with', matchOnDescription: true };

/** Undefined when the user backs out. */
export async function pickDump(server: Server, current: ShaderInView): Promise<Dump | undefined> {
  const open = await Promise.all(
    vscode.workspace.textDocuments.filter(isNir).map((document) => dumpsIn(server, document)),
  );
  const isCurrent = ({ dump }: Item): boolean =>
    dump?.document === current.document && dump.line === current.figures.firstLine;
  const items: Item[] = [...open.flat().filter((item) => !isCurrent(item)), { label: 'A file…' }];
  const picked = await vscode.window.showQuickPick(items, options);
  return picked && (picked.dump ?? pickFromFile(server));
}

async function pickFromFile(server: Server): Promise<Dump | undefined> {
  const [file] = (await vscode.window.showOpenDialog({ title: options.title })) ?? [];
  if (!file) return undefined;
  const items = await dumpsIn(server, await vscode.workspace.openTextDocument(file));
  if (items.length === 0) void vscode.window.showInformationMessage('That file holds no shader.');
  return (items.length > 1 ? await vscode.window.showQuickPick(items, options) : items.at(0))?.dump;
}

/** The server has the text only of a document whose language is NIR. */
async function dumpsIn(server: Server, document: vscode.TextDocument): Promise<Item[]> {
  const source = isNir(document) ? { uri: document.uri.toString() } : { text: document.getText() };
  const listed: ListedShader[] = (await server.request('nirls/shaders', source)) ?? [];
  return listed.map(({ label, line }) => ({
    label: withoutIcons(vscode.workspace.asRelativePath(document.uri)),
    description: `${withoutIcons(label)}, line ${line + 1}`,
    dump: { document, line, shader: { ...source, line } },
  }));
}
