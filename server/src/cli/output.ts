/** Diagnostics and JSON, as every command prints them. */
import { type Diagnostic, isError } from '../base/diagnostic';
import type { ShaderOutcome } from '../host/batch/messages';
import { describeRefusal } from '../ide/explain/texture';
import { ExitStatus, raiseExitStatus } from './exit';
import { printable, printableJson, printableName } from './terminal';

export function noteErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(isError)) raiseExitStatus(ExitStatus.ShaderError);
}

export function formatDiagnostics(
  file: string,
  firstLine: number,
  diagnostics: readonly Diagnostic[],
  errorsOnly = false,
): string {
  const lines = diagnostics
    .filter((diagnostic) => !errorsOnly || isError(diagnostic))
    .map(({ span, severity, code, message }) => {
      const place = `${printableName(file)}:${firstLine + span.line + 1}:${span.start + 1}`;
      return `${place}: ${severity}: ${message.replace(/\s*\n\s*/g, ' ')} [${code}]\n`;
    });
  return printable(lines.join(''));
}

export function formatJson(
  file: string,
  {
    index,
    firstLine,
    title,
    sourceHash,
    dumpOfSource,
    result,
    diagnostics,
    explanation,
  }: ShaderOutcome,
): string {
  const { name, stage, target, allocator, status, stats, textures, listing, dumps } = result;
  const lineOf = (line: number): number => firstLine + line + 1;
  const record = {
    file,
    index,
    name,
    stage,
    target,
    allocator,
    status,
    stats: stats ?? undefined,
    bottleneck: result.bottleneck ?? undefined,
    textures: textures.map(({ line, form, scalar, refusal }) => ({
      line: lineOf(line),
      form,
      scalar,
      reason: refusal && describeRefusal(refusal),
    })),
    diagnostics: diagnostics.map(({ span, severity, code, message }) => ({
      line: lineOf(span.line),
      column: span.start + 1,
      severity,
      code,
      message,
    })),
    line: lineOf(0),
    title: title ?? undefined,
    sourceHash: sourceHash ?? undefined,
    dump: dumpOfSource,
    listing: listing?.map(({ text, line }) => ({ text, line: line < 0 ? null : lineOf(line) })),
    dumps: dumps.length > 0 ? dumps : undefined,
    explanation: explanation ?? undefined,
  };
  return `${printableJson(record)}\n`;
}

export function formatDumps({ result }: Pick<ShaderOutcome, 'result'>): string {
  return printable(
    result.dumps.map(({ pass, text }) => `// after ${pass}\n${text.trimEnd()}\n\n`).join(''),
  );
}
