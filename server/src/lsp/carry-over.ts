/** Keeps diagnostics on screen while their shader is compiled again. */
import type { Diagnostic, Range } from 'vscode-languageserver';
import { isError } from '../base/diagnostic';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import type { Change } from '../host/messages';
import type { OpenFile } from '../host/open-file';

/** What stays true of a shader that has a syntax error elsewhere. Figures do not. */
const aboutTheText: ReadonlySet<unknown> = new Set(['undefined-value', 'invalid-ir', 'unknown-op']);

/** A pending shader has these afresh from its syntax. */
const ofSyntax: ReadonlySet<unknown> = new Set([
  'syntax',
  'skipped-line',
  'fragment',
  'too-large',
  'setting',
]);

export function hasSyntaxError({ diagnostics }: ShaderSyntax): boolean {
  return diagnostics.some(isError);
}

/** The findings of earlier compiles in shaders that await a new one, on lines that no edit touched. */
export function carriedOver(
  { document, pending }: OpenFile,
  compiled: readonly Diagnostic[],
  changes: readonly Change[],
): Diagnostic[] {
  const follow = lineFollower(changes);
  return compiled.flatMap((diagnostic): Diagnostic[] => {
    const range = follow(diagnostic.range);
    const syntax = range && document.shaderAt(range.start.line);
    if (!range || !syntax || !pending.has(syntax) || diagnostic.source !== 'nirls') return [];
    const isAboutText = aboutTheText.has(diagnostic.code);
    if (!isAboutText && (hasSyntaxError(syntax) || ofSyntax.has(diagnostic.code))) return [];
    const relatedInformation = diagnostic.relatedInformation?.flatMap(({ location, message }) => {
      const moved = follow(location.range);
      return moved ? [{ location: { uri: location.uri, range: moved }, message }] : [];
    });
    return [{ ...diagnostic, range, relatedInformation }];
  });
}

/** Moves a range on one line through some edits, or gives null when one of them touched that line. */
function lineFollower(changes: readonly Change[]): (range: Range) => Range | null {
  const moves = changes.flatMap(({ range, text }) => {
    if (!range) return [];
    const added = (text.match(/\r\n?|\n/g)?.length ?? 0) - (range.end.line - range.start.line);
    return [{ first: range.start.line, last: range.end.line, added }];
  });
  return ({ start, end }) => {
    let { line } = start;
    for (const { first, last, added } of moves) {
      if (line > last) line += added;
      else if (line >= first) return null;
    }
    return { start: { line, character: start.character }, end: { line, character: end.character } };
  };
}
