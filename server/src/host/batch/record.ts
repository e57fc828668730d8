/** A shader's outcome as the object that `--json` prints and the library returns. */
import { describeRefusal } from '../../ide/explain/texture';
import { lineRecords, type Place, placesIn } from '../../ide/records';
import type { Result } from '../../library/nirls';
import type { ShaderOutcome } from './messages';

export function recordOf(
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
): Result {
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
  return {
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
}
