/**
 * Gives GLSL only the features that show figures. Had the client taken GLSL as a language of its own, VS Code would
 * offer nirls as its formatter and its outline too, against the extensions that do that work.
 */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type {
  DocumentSelector,
  DynamicFeature,
  FeatureState,
  LanguageClient,
  StaticFeature,
} from 'vscode-languageclient/node';
import { TextDocumentSyncKind } from 'vscode-languageclient/node';
import { glslDocuments, includedFiles } from './shader-documents';

const features: Readonly<Record<string, object>> = {
  'textDocument/didOpen': {},
  'textDocument/didChange': { syncKind: TextDocumentSyncKind.Incremental },
  'textDocument/didSave': {},
  'textDocument/didClose': {},
  'textDocument/hover': {},
  'textDocument/inlayHint': {},
  'textDocument/codeLens': {},
  'textDocument/codeAction': { codeActionKinds: ['quickfix'] },
};

export class GlslFeatures implements StaticFeature {
  constructor(private readonly client: LanguageClient) {}

  /** The client calls this whenever the server has started. */
  initialize(): void {
    this.register(glslDocuments);
  }

  /** A shader may include a file that VS Code takes for another language. Its unsaved edits must count too. */
  follow(included: readonly string[]): void {
    const added = included
      .map((uri) => vscode.Uri.parse(uri))
      .filter((uri) => !includedFiles.has(uri.toString()));
    for (const uri of added) includedFiles.add(uri.toString());
    const others = added.filter(({ path }) => !/\.(glsl|vert|frag|comp)$/.test(path));
    if (others.length === 0) return;
    this.register(
      others.map(({ scheme, fsPath }) => ({ scheme, pattern: fsPath.replace(/[[\]{}*?]/g, '?') })),
    );
  }

  fillClientCapabilities(): void {}

  getState(): FeatureState {
    return { kind: 'static' };
  }

  clear(): void {
    includedFiles.clear();
  }

  private register(documentSelector: DocumentSelector): void {
    const featureOf = this.client.getFeature.bind(this.client) as (
      method: string,
    ) => DynamicFeature<object>;
    for (const [method, options] of Object.entries(features)) {
      featureOf(method).register({
        id: randomUUID(),
        registerOptions: { documentSelector, ...options },
      });
    }
  }
}
