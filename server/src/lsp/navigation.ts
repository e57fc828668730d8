/** Finding one's way in the text. None of these waits for a compile. */
import {
  DocumentHighlightKind,
  type Location,
  type Position,
  type SelectionRange,
} from 'vscode-languageserver';
import type { NirDocument, ShaderSyntax } from '../front/text/shader-syntax';
import { locateSource } from '../host/module-sources';
import type { OpenFile } from '../host/open-file';
import { foldsOf } from '../ide/folding';
import { definitionOf, nameAt, type Occurrence, occurrencesOf } from '../ide/names';
import { selectionsAt } from '../ide/selection';
import { placeInComment } from '../ide/source/as-nir';
import { rangeOf } from '../ide/text';
import type { Session } from './session';

/** Runs `answer` when the position is on a name. */
export function onName<Result>(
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
    session.aboutFile(
      (file, { position }) =>
        sourceAt(session, file, position) ??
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
    session.aboutFile(async (file, _, token) =>
      (await session.mapShaders(file, file.document.shaders, token, foldsOf))
        .flat()
        .map(({ first, last }) => ({ startLine: first, endLine: last })),
    ),
  );

  connection.onSelectionRanges(
    session.aboutFile(({ document }, { positions }) =>
      positions.map((position) => selectionRange(document, position)),
    ),
  );
}

/** In the NIR of a SPIR-V module, a comment names the line of the source that the code below it is from. */
function sourceAt(
  { temporaryFiles }: Session,
  { uri, document }: OpenFile,
  { line }: Position,
): Location | null {
  const place = line < document.lineCount ? placeInComment(document.lineText(line)) : null;
  const found = place && locateSource(uri, place.name, temporaryFiles);
  return found
    ? {
        uri: found,
        range: rangeOf({ firstLine: 0 }, { line: Math.max(place.line, 0), start: 0, end: 0 }),
      }
    : null;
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
