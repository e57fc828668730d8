/** The requests that need only the text. None of them waits for a compile. */
import {
  CompletionItemKind,
  DocumentHighlightKind,
  LSPErrorCodes,
  ResponseError,
} from 'vscode-languageserver';
import type {
  CompletionList,
  Position,
  SelectionRange,
  SignatureHelp,
} from 'vscode-languageserver';
import { complete } from '../ide/completion';
import type { Completion } from '../ide/completion';
import { foldsOf } from '../ide/folding';
import { definitionOf, nameAt, occurrencesOf } from '../ide/names';
import type { Occurrence } from '../ide/names';
import { rename } from '../ide/rename';
import { selectionsAt } from '../ide/selection';
import { signatureAt } from '../ide/signature-help';
import { rangeOf } from '../ide/text';
import { formatLines } from '../syntax/format';
import type { NirDocument, ShaderSyntax } from '../syntax/shader-syntax';
import type { OpenFile } from '../worker/open-file';
import type { Session } from './session';

const completionKinds: Readonly<Record<Completion['kind'], CompletionItemKind>> = {
  operation: CompletionItemKind.Function,
  value: CompletionItemKind.Variable,
  setting: CompletionItemKind.Property,
  keyword: CompletionItemKind.Keyword,
};

/** Runs `answer` when the position is on a name. */
function onName<Result>(
  { document }: OpenFile,
  { line, character }: Position,
  answer: (syntax: ShaderSyntax, named: Occurrence) => Result,
): Result | null {
  const syntax = document.shaderAt(line);
  const named = syntax && nameAt(syntax, line - syntax.firstLine, character);
  return syntax && named ? answer(syntax, named) : null;
}

export function serveNavigation(session: Session): void {
  const { connection } = session;

  connection.onDefinition(
    session.aboutFile((file, { position }) =>
      onName(file, position, (syntax, named) => {
        const definition = definitionOf(syntax, named);
        return definition && { uri: file.uri, range: rangeOf(syntax, definition.span) };
      }),
    ),
  );

  connection.onReferences(
    session.aboutFile((file, { position, context }) =>
      onName(file, position, (syntax, named) =>
        occurrencesOf(syntax, named)
          .filter(({ role }) => role !== 'definition' || context?.includeDeclaration)
          .map(({ span }) => ({ uri: file.uri, range: rangeOf(syntax, span) })),
      ),
    ),
  );

  connection.onDocumentHighlight(
    session.aboutFile((file, { position }) =>
      onName(file, position, (syntax, named) =>
        occurrencesOf(syntax, named).map(({ span, role }) => ({
          range: rangeOf(syntax, span),
          kind: role === 'use' ? DocumentHighlightKind.Read : DocumentHighlightKind.Write,
        })),
      ),
    ),
  );

  connection.onFoldingRanges(
    session.aboutFile(({ document }) =>
      document.shaders
        .flatMap(foldsOf)
        .map(({ first, last }) => ({ startLine: first, endLine: last })),
    ),
  );

  connection.onSelectionRanges(
    session.aboutFile(({ document }, { positions }) =>
      positions.map((position) => selectionRange(document, position)),
    ),
  );
}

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
        if ('refusal' in renaming)
          throw new ResponseError(LSPErrorCodes.RequestFailed, renaming.refusal);
        return { changes: { [file.uri]: renaming.edits } };
      }),
    ),
  );

  connection.onCompletion(
    session.aboutFile(({ document }, { position }) => completionList(document, position)),
  );

  connection.onSignatureHelp(
    session.aboutFile(({ document }, { position }) => signatureHelp(document, position)),
  );

  connection.onDocumentFormatting(
    session.aboutFile(({ document }) =>
      formatLines(document).map(({ line, text }) => ({
        range: rangeOf({ firstLine: 0 }, { line, start: 0, end: document.lineText(line).length }),
        newText: text,
      })),
    ),
  );
}

function selectionRange(document: NirDocument, position: Position): SelectionRange {
  const syntax = document.shaderAt(position.line);
  const ranges = syntax
    ? selectionsAt(syntax, position.line - syntax.firstLine, position.character)
    : [];
  const widening = ranges.reduceRight<SelectionRange | undefined>(
    (parent, range) => ({ range, parent }),
    undefined,
  );
  return widening ?? { range: { start: position, end: position } };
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

function signatureHelp(document: NirDocument, { line, character }: Position): SignatureHelp | null {
  const syntax = document.shaderAt(line);
  const found = syntax && signatureAt(syntax, line - syntax.firstLine, character);
  if (!found) return null;
  const { name, signature, help, parameters } = found.operation;
  // By offsets, because an editor would find the `offset` of `@load_offset (offset)` in the name.
  let end = signature.indexOf(name) + name.length;
  const placed = parameters.map((parameter) => {
    const start = signature.indexOf(parameter, end);
    end = start + parameter.length;
    return { label: [start, end] as [number, number] };
  });
  return {
    signatures: [{ label: signature, documentation: help, parameters: placed }],
    activeSignature: 0,
    activeParameter: found.activeParameter,
  };
}
