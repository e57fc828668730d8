/** Places and changes in a whole document, shaped as editors expect them. */
import type { Span } from '../base/diagnostic';
import type { Range, ShaderSyntax } from '../front/text/shader-syntax';

export interface TextEdit {
  readonly range: Range;
  readonly newText: string;
}

/** Where a shader's lines are: its file, and its first line in that file. */
export interface Anchor {
  readonly uri: string;
  readonly firstLine: number;
}

/** Places a span whose line counts from `firstLine`. */
export function rangeOf({ firstLine }: { readonly firstLine: number }, span: Span): Range {
  const line = firstLine + span.line;
  return { start: { line, character: span.start }, end: { line, character: span.end } };
}

/** From the start of one of a shader's lines to the end of another. */
export function linesRange(syntax: ShaderSyntax, first: number, last: number): Range {
  return {
    start: { line: syntax.firstLine + first, character: 0 },
    end: { line: syntax.firstLine + last, character: syntax.lineText(last).length },
  };
}

export function replaceSpan(syntax: ShaderSyntax, span: Span, newText: string): TextEdit {
  return { range: rangeOf(syntax, span), newText };
}

export function insertLine(syntax: ShaderSyntax, before: number, text: string): TextEdit {
  return replaceSpan(syntax, { line: before, start: 0, end: 0 }, text + syntax.lineEnding);
}

/** A cursor just after a word still counts as on it. */
export function touches(span: Span, line: number, character: number): boolean {
  return span.line === line && span.start <= character && character <= span.end;
}
