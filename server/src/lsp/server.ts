import { setFlagsFromString } from 'node:v8';
import {
  CodeActionKind,
  createConnection,
  type ServerCapabilities,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { version } from '../../../package.json';
import { tokenModifiers, tokenTypes } from '../ide/semantic-tokens';
import { serveCodeActions } from './code-actions';
import { followDocuments } from './documents';
import { serveEditing } from './editing';
import { commands } from './extensions';
import { serveFigures } from './figures';
import { serveLenses } from './lenses';
import { serveNavigation } from './navigation';
import { Session } from './session';
import { SettingsFollower } from './settings';
import { serveViews } from './views';

const capabilities: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  inlayHintProvider: true,
  codeLensProvider: { resolveProvider: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  executeCommandProvider: { commands: Object.values(commands) },
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  foldingRangeProvider: true,
  selectionRangeProvider: true,
  semanticTokensProvider: {
    legend: { tokenTypes: [...tokenTypes], tokenModifiers: [...tokenModifiers] },
    full: true,
    range: true,
  },
  completionProvider: { triggerCharacters: ['%', '@', '='] },
  signatureHelpProvider: { triggerCharacters: [' ', '(', ','] },
  documentFormattingProvider: true,
};

/** The transport comes from the command line: `--stdio` or `--node-ipc`. */
export function startServer(): void {
  // Left alone, a heap grows to four times what is live, and every compile leaves garbage to fill it.
  setFlagsFromString('--heap-growing-percent=60');
  const connection = createConnection();
  const session = new Session(connection);
  const settings = new SettingsFollower(session);

  connection.onInitialize((params) => {
    session.capabilities = params.capabilities ?? {};
    settings.initialize(params.initializationOptions);
    return { capabilities, serverInfo: { name: 'nirls', version } };
  });
  connection.onInitialized(() => settings.start());
  connection.onShutdown(() => {
    for (const file of session.files.values()) file.close();
    session.queue.stop();
    session.whatIf.stop();
  });

  followDocuments(session);
  serveNavigation(session);
  serveEditing(session);
  serveFigures(session);
  serveLenses(session);
  serveCodeActions(session);
  serveViews(session);
  connection.listen();
}
