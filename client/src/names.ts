/** Users' names, as the views show them. */
import { posix } from 'node:path';
import type * as vscode from 'vscode';

export function fileNameOf({ uri }: { uri: vscode.Uri }): string {
  return posix.basename(uri.path);
}

/** A quick pick draws `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
