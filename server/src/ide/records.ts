/** A result as plain JSON: what `--json` prints. Lines and columns count from 1, each in its own file. */
import { placeOfLine } from '../base/locations';
import type { CompileResult } from '../compile/result';
import { groupBy } from './explain/grouping';
import { liveAtPeak } from './explain/peak';
import { type AnySubject, nameComponents } from './explain/subject';

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** Gives the place of a result's line. `file` is the shader's own, and `firstLine` where it starts there. */
export function placesIn(
  file: string,
  firstLine: number,
  { locations }: Pick<CompileResult, 'locations'>,
): (line: number) => Place {
  return (line) => {
    const place = placeOfLine(locations, line);
    return {
      file: place.file === 0 ? file : locations.files[place.file],
      line: firstLine + place.line + 1,
    };
  };
}

/** What is live at the peak, largest first. `name` is null for a temporary. */
export interface LiveRecord {
  readonly name: string | null;
  readonly registers: number;
  readonly line: number;
}

export function liveRecords(subject: AnySubject): LiveRecord[] {
  const named = liveAtPeak(subject.result).map(({ line, components, size }) => {
    const words = nameComponents(subject, line, components);
    const name = words.find((part) => typeof part === 'object' && part.kind === 'code');
    return {
      name: name?.text ?? null,
      line,
      size,
    };
  });
  return groupBy(named, ({ name, line }) => `${line} ${name}`)
    .map((parts) => ({
      name: parts[0].name,
      registers: parts.reduce((sum, { size }) => sum + size, 0),
      line: parts[0].line,
    }))
    .sort((first, second) => second.registers - first.registers);
}

/** The lines that have machine code, in order. It needs a result with a listing. */
export function lineRecords({
  listing,
  pressure,
}: CompileResult): { line: number; demand: number; inst: number }[] {
  const instructions = (listing ?? []).filter(
    ({ text, line }) => line >= 0 && !text.startsWith('//'),
  );
  return groupBy(instructions, ({ line }) => line)
    .map(([{ line }, ...others]) => ({
      line,
      demand: Math.max(0, pressure?.demandByLine[line] ?? 0),
      inst: others.length + 1,
    }))
    .sort((first, second) => first.line - second.line);
}
