/** The standard requests that show what a compile found. Each waits for the current text's. */
import {
  type CancellationToken,
  type DocumentSymbol,
  type Hover,
  type Position,
  type Range,
  type SemanticTokens,
  SemanticTokensBuilder,
  type SymbolInformation,
  SymbolKind,
} from 'vscode-languageserver';
import type { Lines } from '../front/text/shader-syntax';
import type { OpenFile } from '../host/open-file';
import { linksIn } from '../ide/explain/markdown';
import { explainsFailure, hoverAt } from '../ide/hover';
import { inlaysOf } from '../ide/inlays';
import { peakChanges } from '../ide/lenses';
import { type OutlineEntry, outlineOf } from '../ide/outline';
import { emitTokens } from '../ide/semantic-tokens';
import { shadersIn } from '../ide/structure';
import { rangeOf } from '../ide/text';
import { Inquiry } from './inquiry';
import type { Session } from './session';
import { glslInlays, glslHover } from './glsl/features';
import { toMarkup } from './to-protocol';

/** An outline cannot be refreshed, so it waits longer for a log's figures than other features do. */
const outlineMilliseconds = 5_000;

const symbolKinds: Readonly<Record<OutlineEntry['kind'], SymbolKind>> = {
  shader: SymbolKind.Module,
  function: SymbolKind.Function,
  loop: SymbolKind.Array,
  if: SymbolKind.Boolean,
};

export function serveFigures(session: Session): void {
  const { connection } = session;

  connection.languages.inlayHint.on(
    session.aboutFile(
      async (file, { range }, token) => {
        const lines = linesOf(range);
        await session.compiled(file, () => shadersIn(file.document, lines), token, 'inlayHint');
        const inlays = await session.mapShaders(
          file,
          shadersIn(file.document, lines),
          token,
          (syntax) => {
            const result = file.resultOf(syntax);
            return result ? inlaysOf({ syntax, result }, lines, session.inlays) : [];
          },
        );
        return inlays.flat();
      },
      (inquiry, { range }) => glslInlays(session, inquiry, range),
      true,
    ),
  );

  connection.onHover(
    session.aboutFile(
      (file, { position }, token) => hover(session, file, position, token),
      (inquiry, { position }) => glslHover(session, inquiry, position),
      true,
    ),
  );

  connection.onDocumentSymbol(
    session.aboutFile(async (file, _, token) => {
      const deadline = performance.now() + outlineMilliseconds;
      await session.queue.compiled(
        file,
        () => file.document.shaders,
        () => token.isCancellationRequested || performance.now() > deadline,
      );
      const changes = peakChanges(file.document, (syntax) => file.resultOf(syntax));
      const outline = await session.mapShaders(file, file.document.shaders, token, (syntax) =>
        outlineOf(syntax, file.resultOf(syntax), changes.get(syntax)),
      );
      return session.capabilities.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport
        ? outline.map(toSymbol)
        : toFlatSymbols(file.uri, outline);
    }),
  );

  connection.languages.semanticTokens.on(
    session.aboutFile((file, _, token) =>
      tokens(session, file, { first: 0, last: Infinity }, token),
    ),
  );
  connection.languages.semanticTokens.onRange(
    session.aboutFile((file, { range }, token) => tokens(session, file, linesOf(range), token)),
  );
}

function linesOf({ start, end }: Range): Lines {
  return { first: start.line, last: end.line };
}

function hover(
  session: Session,
  file: OpenFile,
  { line, character }: Position,
  token: CancellationToken,
): Promise<Hover | null> | null {
  if (!file.document.shaderAt(line)) return null;
  return Inquiry.about(session, file, line, token, async (inquiry) => {
    const { syntax } = inquiry.subject;
    const shaderLine = line - syntax.firstLine;
    if (file.document.shaderAt(line) !== syntax) return null;
    const extras = explainsFailure(inquiry.subject, shaderLine) ? await inquiry.extras() : {};
    const found = hoverAt(await inquiry.detailed(), shaderLine, character, extras);
    if (!found) return null;
    const contents = toMarkup(
      session.capabilities,
      found.passages,
      linksIn({ uri: file.uri, firstLine: syntax.firstLine }),
    );
    return { contents, range: rangeOf(syntax, found.span) };
  });
}

function toSymbol({ kind, children, ...rest }: OutlineEntry): DocumentSymbol {
  return { ...rest, kind: symbolKinds[kind], children: children.map(toSymbol) };
}

/** A flat symbol has no detail, so the figures follow its name. */
function toFlatSymbols(
  uri: string,
  entries: readonly OutlineEntry[],
  containerName?: string,
): SymbolInformation[] {
  return entries.flatMap(({ kind, name: label, detail, range, children }) => {
    const name = detail ? `${label}: ${detail}` : label;
    const symbol = { name, kind: symbolKinds[kind], location: { uri, range }, containerName };
    return [symbol, ...toFlatSymbols(uri, children, name)];
  });
}

async function tokens(
  session: Session,
  file: OpenFile,
  lines: Lines,
  token: CancellationToken,
): Promise<SemanticTokens> {
  await session.compiled(file, () => shadersIn(file.document, lines), token, 'semanticTokens');
  const builder = new SemanticTokensBuilder();
  await session.mapShaders(file, shadersIn(file.document, lines), token, (syntax) =>
    emitTokens(syntax, file.resultOf(syntax), lines, builder.push.bind(builder)),
  );
  return { data: builder.build().data };
}
