/** What a compile thread does for a reduction. */
import type { Diagnostic } from '../../base/diagnostic';
import { buildInput, compileShader } from '../../compile/compile';
import type { CompileRequest } from '../../compile/options';
import type { CompileInput } from '../../front/source-shader';
import { parseDocument } from '../../front/text/document';
import { diagnosticsOf } from '../../ide/diagnostics';
import { settingsFor } from '../../ide/settings-comment';
import { printShader } from '../../nir/print';
import type { ShrinkStep } from '../../reduce/shrink';
import { warmUpFor } from '../warm-up';

export interface ShrinkJob {
  readonly kind: 'shrink';
  readonly text: string;
  readonly step: ShrinkStep;
  readonly request: CompileRequest;
}

/** The answer is the diagnostics of the text's shader. */
export interface DiagnoseJob {
  readonly kind: 'diagnose';
  readonly text: string;
  readonly request: CompileRequest;
}

export function runDiagnoseJob({ text, request }: DiagnoseJob): Diagnostic[] {
  const [syntax] = parseDocument(text).shaders;
  warmUpFor(syntax, request);
  return diagnosticsOf(syntax, compileShader(syntax, { ...request, depth: 'screen' }));
}

/** The shader as printed NIR, under a comment with its settings. Null when it has errors that leave no NIR. */
export function startingText(input: CompileInput, request: CompileRequest): string | null {
  const { shader } = buildInput(input, null);
  if (!shader) return null;
  const text = printShader(shader);
  return `// nirls: ${settingsFor(input, text, request)}\n${text}`;
}
