/** Help with typing: rename, completion, signatures and formatting. None waits for a compile. */
import {
  CompletionItemKind,
  type CompletionList,
  LSPErrorCodes,
  type Position,
  ResponseError,
  type SignatureHelp,
  type TextEdit,
} from 'vscode-languageserver';
import { FormatError, formatLines } from '../front/text/format';
import type { NirDocument } from '../front/text/shader-syntax';
import { complete, type Completion } from '../ide/completion';
import { rename } from '../ide/rename';
import { signatureAt } from '../ide/signature-help';
import { rangeOf } from '../ide/text';
import { onName } from './navigation';
import type { Session } from './session';

const completionKinds: Readonly<Record<Completion['kind'], CompletionItemKind>> = {
  operation: CompletionItemKind.Function,
  value: CompletionItemKind.Variable,
  setting: CompletionItemKind.Property,
  keyword: CompletionItemKind.Keyword,
};

export function serveEditing(session: Session): void {
  const { connection } = session;

  connection.onPrepareRename(
    session.aboutFile((file, { position }) =>
      onName(file, position, (syntax, { span }) => rangeOf(syntax, span)),
    ),
  );

  connection.onRenameRequest(
    session.aboutFile((file, { position, newName }) =>
      onName(file, position, (syntax, named) => {
        const renaming = rename(syntax, named, newName);
        if ('refusal' in renaming) {
          throw new ResponseError(LSPErrorCodes.RequestFailed, renaming.refusal);
        }
        return { changes: { [file.uri]: renaming.edits } };
      }),
    ),
  );

  connection.onCompletion(
    session.aboutFile(({ document }, { position }) => completionList(document, position)),
  );

  connection.onSignatureHelp(
    session.aboutFile(({ document }, { position }) => {
      const { signatureInformation } = session.capabilities.textDocument?.signatureHelp ?? {};
      const takesOffsets = signatureInformation?.parameterInformation?.labelOffsetSupport;
      return signatureHelp(document, position, takesOffsets === true);
    }),
  );

  connection.onDocumentFormatting(session.aboutFile(({ document }) => formattingEdits(document)));
}

function formattingEdits(document: NirDocument): TextEdit[] {
  try {
    return formatLines(document).map(({ line, text }) => ({
      range: rangeOf({ firstLine: 0 }, { line, start: 0, end: document.lineText(line).length }),
      newText: text,
    }));
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new ResponseError(LSPErrorCodes.RequestFailed, error.message);
  }
}

function completionList(document: NirDocument, position: Position): CompletionList {
  const { items, start, incomplete } = complete(document, position);
  const range = { start: { line: position.line, character: start }, end: position };
  return {
    isIncomplete: incomplete,
    items: items.map(({ kind, label, detail, help }, rank) => ({
      label,
      kind: completionKinds[kind],
      detail,
      documentation: help,
      sortText: String(rank).padStart(4, '0'),
      textEdit: { range, newText: label },
    })),
  };
}

function signatureHelp(
  document: NirDocument,
  { line, character }: Position,
  takesOffsets: boolean,
): SignatureHelp | null {
  const syntax = document.shaderAt(line);
  const found = syntax && signatureAt(syntax, line - syntax.firstLine, character);
  if (!found) return null;
  const { name, signature, help, parameters } = found.operation;
  // By offsets, because an editor would find the `offset` of `@load_offset (offset)` in the name.
  let end = signature.indexOf(name) + name.length;
  const placed = parameters.map((parameter) => {
    const start = signature.indexOf(parameter, end);
    end = start + parameter.length;
    return { label: takesOffsets ? ([start, end] as [number, number]) : parameter };
  });
  return {
    signatures: [{ label: signature, documentation: help, parameters: placed }],
    activeSignature: 0,
    activeParameter: found.activeParameter,
  };
}
