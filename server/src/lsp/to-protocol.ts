import {
  type Diagnostic as ProtocolDiagnostic,
  DiagnosticSeverity,
  type Location,
} from 'vscode-languageserver';
import type { Diagnostic, Severity, Span } from '../base/diagnostic';
import { type Anchor, rangeOf } from '../ide/text';

const severities: Readonly<Record<Severity, DiagnosticSeverity>> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export function toLocation(anchor: Anchor, span: Span): Location {
  return { uri: anchor.uri, range: rangeOf(anchor, span) };
}

export function toDiagnostic(anchor: Anchor, diagnostic: Diagnostic): ProtocolDiagnostic {
  const { span, severity, code, message, credit, related } = diagnostic;
  return {
    range: rangeOf(anchor, span),
    severity: severities[severity],
    code,
    source: credit ?? 'nirls',
    message,
    relatedInformation: related?.map((note) => ({
      location: toLocation(anchor, note.span),
      message: note.message,
    })),
  };
}
