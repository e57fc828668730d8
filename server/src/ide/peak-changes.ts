/** In a log of passes, what each pass did to the peak. */
import type { CompileResult } from '../compile/result';
import type { NirDocument, ShaderSyntax } from '../syntax/shader-syntax';

export type ResultOf = (syntax: ShaderSyntax) => CompileResult | undefined;

/** `peak 8 -> 12`, for each titled dump whose peak differs from that of the same shader's last dump. */
export function peakChanges(
  { shaders }: NirDocument,
  resultOf: ResultOf,
): Map<ShaderSyntax, string> {
  const lastPeaks = new Map<string, number | undefined>();
  const changes = new Map<ShaderSyntax, string>();
  for (const syntax of shaders) {
    // Names alone repeat from program to program.
    const identity = `${syntax.stage} ${syntax.name} ${syntax.sourceHash}`;
    const [before, peak] = [lastPeaks.get(identity), resultOf(syntax)?.pressure?.peak];
    lastPeaks.set(identity, peak);
    if (syntax.title !== null && before !== undefined && peak !== undefined && before !== peak) {
      changes.set(syntax, `peak ${before} -> ${peak}`);
    }
  }
  return changes;
}
