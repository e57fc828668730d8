import { posix } from 'node:path';
import * as vscode from 'vscode';

/**
 * A virtual workspace, such as a remote repository, has a scheme of its own. The schemes of views are
 * left out: ours and those of version control hold NIR that the user is not editing.
 */
const schemes = new Set([
  'file',
  'untitled',
  ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.scheme),
]);

/** Of the NIR that a SPIR-V module is shown as. The rest of the address is the module's. */
export const moduleScheme = 'nirls-spirv';

export const nirDocuments = [...schemes, moduleScheme].map((scheme) => ({
  language: 'nir',
  scheme,
}));
export const glslDocuments = [...schemes].map((scheme) => ({ language: 'glsl', scheme }));

/** The URIs of the files that shaders have included, which may be in another language, such as C. */
export const includedFiles = new Set<string>();

export function isNir(document: vscode.TextDocument): boolean {
  return vscode.languages.match(nirDocuments, document) > 0;
}

export function isGlsl(document: vscode.TextDocument): boolean {
  const isOurs =
    vscode.languages.match(glslDocuments, document) > 0 ||
    includedFiles.has(document.uri.toString());
  return isOurs && vscode.workspace.getConfiguration('nirls', document.uri).get('glsl') !== false;
}

export function isShader(document: vscode.TextDocument): boolean {
  return isNir(document) || isGlsl(document);
}

export function editorsOf(uri: string): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) => isShader(document) && document.uri.toString() === uri,
  );
}

export function fileNameOf({ uri }: { uri: vscode.Uri }): string {
  return posix.basename(uri.path);
}

/** A quick pick draws `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
