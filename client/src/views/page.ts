import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** A webview's page. It may load our style sheet, and run our script if it has one, and no more. */
export function pageOf(
  webview: vscode.Webview,
  extension: vscode.Uri,
  body: string,
  script?: string,
): string {
  const address = (path: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(extension, path)).toString();
  const nonce = randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
<link rel="stylesheet" href="${address('client/media/views.css')}">
</head>
<body>${body}${script ? `<script nonce="${nonce}" src="${address(script)}"></script>` : ''}</body>
</html>`;
}
