import {
  type ClientCapabilities,
  type MarkupContent,
  MarkupKind,
  type Diagnostic as ProtocolDiagnostic,
  DiagnosticSeverity,
  type Location,
} from 'vscode-languageserver';
import type { Diagnostic, Severity, Span } from '../base/diagnostic';
import { type Anchor, rangeOf } from '../ide/text';
import type { LineLinks } from '../ide/explain/markdown';
import { markdown } from '../ide/explain/markdown';
import type { Passage } from '../ide/explain/prose';
import { plainText } from '../ide/explain/prose';

const severities: Readonly<Record<Severity, DiagnosticSeverity>> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export function toLocation(anchor: Anchor, span: Span): Location {
  return { uri: anchor.uri, range: rangeOf(anchor, span) };
}

export function toMarkup(
  { textDocument }: ClientCapabilities,
  passages: readonly Passage[],
  links: LineLinks,
): MarkupContent {
  const formats = textDocument?.hover?.contentFormat;
  return formats && !formats.includes(MarkupKind.Markdown)
    ? { kind: MarkupKind.PlainText, value: plainText(passages, links.nameOf) }
    : { kind: MarkupKind.Markdown, value: markdown(passages, links) };
}

/** A shader of several files has a function in place of an anchor. */
export function toDiagnostic(
  place: Anchor | ((span: Span) => Location),
  diagnostic: Diagnostic,
): ProtocolDiagnostic {
  const locate =
    typeof place === 'function' ? place : (span: Span): Location => toLocation(place, span);
  const { span, severity, code, message, credit, related } = diagnostic;
  return {
    range: locate(span).range,
    severity: severities[severity],
    code,
    source: credit ?? 'nirls',
    message,
    relatedInformation: related?.map((note) => ({
      location: locate(note.span),
      message: note.message,
    })),
  };
}
