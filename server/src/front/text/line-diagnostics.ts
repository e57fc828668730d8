import {
  type Diagnostic,
  type DiagnosticCode,
  isError,
  type Severity,
  type Span,
} from '../../base/diagnostic';

/** More would only cost memory: no one reads them. Errors are counted apart from the rest. */
const mostOfAKind = 10_000;

/** Collects a shader's diagnostics, and keeps only the first error of each line. */
export class LineDiagnostics {
  private readonly all: Diagnostic[] = [];
  private readonly linesWithErrors = new Set<number>();

  get hasErrors(): boolean {
    return this.linesWithErrors.size > 0;
  }

  /** Whether another warning would be kept. */
  get hasRoom(): boolean {
    return this.all.length - this.linesWithErrors.size < mostOfAKind;
  }

  hasErrorOn(line: number): boolean {
    return this.linesWithErrors.has(line);
  }

  /** `line` is the first line of the statement, where that differs from the span's. */
  add(diagnostic: Diagnostic, line = diagnostic.span.line): void {
    const errors = this.linesWithErrors.size;
    if (isError(diagnostic)) {
      if (this.linesWithErrors.has(line) || errors >= mostOfAKind) return;
      this.linesWithErrors.add(line);
    } else if (!this.hasRoom) {
      return;
    }
    this.all.push(diagnostic);
  }

  report(severity: Severity, code: DiagnosticCode, span: Span, message: string): void {
    this.add({ span, severity, code, message });
  }

  sorted(): Diagnostic[] {
    return this.all.toSorted((a, b) => a.span.line - b.span.line || a.span.start - b.span.start);
  }
}
