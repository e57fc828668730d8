export const diagnosticCodes = [
  'syntax',
  'skipped-line',
  'undefined-value',
  'invalid-ir',
  'unknown-op',
  'ambiguous-texture',
  'fragment',
  'unsupported',
  'spill',
  'alloc-failed',
  'driver-may-fail',
  'pressure',
  'tex-form',
  'too-large',
  'internal-error',
  'setting',
  'undeclared-variable',
  'source',
] as const;

export type DiagnosticCode = (typeof diagnosticCodes)[number];

export type Severity = 'error' | 'warning' | 'information' | 'hint';

/**
 * Part of one line of the text as pasted. Lines count from 0, columns in UTF-16 units from 0.
 * Whatever belongs to a shader counts lines from the shader's first, so that an edit elsewhere in
 * the log leaves it valid.
 */
export interface Span {
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

export interface Diagnostic {
  readonly span: Span;
  readonly severity: Severity;
  readonly code: DiagnosticCode;
  readonly message: string;
  /** Set on a message that the log itself carried. */
  readonly credit?: 'Mesa';
  readonly related?: readonly { readonly span: Span; readonly message: string }[];
  /** Text that probably belongs in the span instead: the answer to "did you mean". */
  readonly suggestion?: string;
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

/** An error about a whole file, which stands at its start. */
export function fileError(code: DiagnosticCode, message: string): Diagnostic {
  return { span: { line: 0, start: 0, end: 0 }, severity: 'error', code, message };
}
