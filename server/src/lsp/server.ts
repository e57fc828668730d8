import {
  type ClientCapabilities,
  CodeActionKind,
  createConnection,
  ErrorCodes,
  ResponseError,
  type ServerCapabilities,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { version } from '../../../package.json';
import { tuneEngine } from '../host/engine';
import { tokenModifiers, tokenTypes } from '../ide/semantic-tokens';
import { serveCodeActions } from './code-actions';
import { followDocuments } from './documents';
import { serveEditing } from './editing';
import { commands } from './extensions';
import { serveFigures } from './figures';
import { serveLenses } from './lenses';
import { serveNavigation } from './navigation';
import { Session } from './session';
import { serveViews } from './views';

const commonCapabilities: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  inlayHintProvider: true,
  codeLensProvider: { resolveProvider: true },
  executeCommandProvider: { commands: Object.values(commands) },
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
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

/** These two may state their options only to a client that has announced them. */
function capabilitiesFor({ textDocument }: ClientCapabilities): ServerCapabilities {
  const takesLiterals = textDocument?.codeAction?.codeActionLiteralSupport;
  return {
    ...commonCapabilities,
    codeActionProvider: takesLiterals ? { codeActionKinds: [CodeActionKind.QuickFix] } : true,
    renameProvider: textDocument?.rename?.prepareSupport ? { prepareProvider: true } : true,
  };
}

/** The transport comes from the command line: `--stdio` or `--node-ipc`. */
export function startServer(): void {
  tuneEngine();
  const connection = createConnection();
  const session = new Session(connection);
  const { settings } = session;

  connection.onInitialize((params) => {
    if (session.phase !== 'starting') {
      throw new ResponseError(ErrorCodes.InvalidRequest, 'The server is initialized only once');
    }
    session.phase = 'running';
    session.capabilities = params.capabilities ?? {};
    settings.initialize(params);
    const capabilities = capabilitiesFor(session.capabilities);
    return { capabilities, serverInfo: { name: 'nirls', version } };
  });
  connection.onInitialized(() => settings.start());
  connection.onRequest((method) => {
    session.requireRunning();
    throw new ResponseError(ErrorCodes.MethodNotFound, `Unhandled method ${method}`);
  });
  connection.onShutdown(() => {
    session.requireRunning();
    session.phase = 'shut-down';
    for (const file of session.files.values()) file.close();
    session.files.clear();
    session.queue.stop();
    settings.plugins.stop();
    session.glsl.project.stop();
    session.whatIf.stop();
    session.temporaryFiles.dispose();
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
