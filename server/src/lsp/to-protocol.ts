import { DiagnosticSeverity } from 'vscode-languageserver';
import type { Diagnostic as ProtocolDiagnostic, Location } from 'vscode-languageserver';
import type { Place } from '../ide/explain/markdown';
import { rangeOf } from '../ide/text';
import type { Diagnostic, Severity, Span } from '../syntax/diagnostic';

const severities: Readonly<Record<Severity, DiagnosticSeverity>> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export function toLocation(place: Place, span: Span): Location {
  return { uri: place.uri, range: rangeOf(place, span) };
}

export function toDiagnostic(place: Place, diagnostic: Diagnostic): ProtocolDiagnostic {
  const { span, severity, code, message, credit, related } = diagnostic;
  return {
    range: rangeOf(place, span),
    severity: severities[severity],
    code,
    source: credit ?? 'nirls',
    message,
    relatedInformation: related?.map((note) => ({
      location: toLocation(place, note.span),
      message: note.message,
    })),
  };
}
