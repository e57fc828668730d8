/** Diagnostics and JSON, as every command prints them. */
import { type Diagnostic, isError } from '../base/diagnostic';
import type { ShaderOutcome } from '../host/batch/messages';
import { describeRefusal } from '../ide/explain/texture';
import type { Place } from '../ide/records';
import { placesIn, lineRecords } from '../ide/records';
import { ExitStatus, raiseExitStatus } from './exit';
import { printable, printableJson, printableName } from './terminal';

export function noteErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(isError)) raiseExitStatus(ExitStatus.ShaderError);
}

/** For what counts lines from the start of a file. */
export function placesInWhole(file: string): (line: number) => Place {
  return (line) => ({ file, line: line + 1 });
}

export function formatDiagnostics(
  placeOf: (line: number) => Place,
  diagnostics: readonly Diagnostic[],
  errorsOnly = false,
): string {
  const lines = diagnostics
    .filter((diagnostic) => !errorsOnly || isError(diagnostic))
    .map(({ span, severity, code, message }) => {
      const { file, line } = placeOf(span.line);
      const place = `${printableName(file)}:${line}:${span.start + 1}`;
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
    live,
    source,
  }: ShaderOutcome,
): string {
  const { name, stage, target, allocator, status, stats, textures, listing, dumps, pressure } =
    result;
  const placeOf = placesIn(file, firstLine, result);
  const lineOf = (line: number): { file?: string; line: number } => {
    const place = placeOf(line);
    return place.file === file ? { line: place.line } : place;
  };
  const placed = <Item extends { line: number }>(item: Item): Item & Place => ({
    ...item,
    ...placeOf(item.line),
  });
  const record = {
    file,
    index,
    name,
    language: result.language,
    optimized: result.optimized,
    stage,
    target,
    allocator,
    status,
    stats: stats ?? undefined,
    bottleneck: result.bottleneck ?? undefined,
    textures: textures.map(({ line, form, scalar, refusal }) => ({
      ...lineOf(line),
      form,
      scalar,
      reason: refusal && describeRefusal(refusal),
    })),
    diagnostics: diagnostics.map(({ span, severity, code, message }) => ({
      ...lineOf(span.line),
      column: span.start + 1,
      severity,
      code,
      message,
    })),
    line: firstLine + 1,
    title: title ?? undefined,
    sourceHash: sourceHash ?? undefined,
    dump: dumpOfSource,
    listing: listing?.map(({ text, line }) => ({
      text,
      ...(line < 0 ? { line: null } : lineOf(line)),
    })),
    lines: listing ? lineRecords(result).map(placed) : undefined,
    peak:
      live && pressure
        ? {
            ...placeOf(pressure.peakLine),
            calls: pressure.peakCalls.map(placeOf),
            live: live.map(placed),
          }
        : undefined,
    variables: source?.variables.map(placed),
    constructs: source?.constructs.map(placed),
    functions: source?.functions.map(placed),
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
