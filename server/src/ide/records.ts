/** A result as plain JSON: what `--json` prints. Lines and columns count from 1, each in its own file. */
import { placeOfLine } from '../base/locations';
import type { CompileResult } from '../compile/result';
import { groupBy } from '../base/grouping';
import { liveAtPeak } from './explain/peak';
import type { Phrase } from './explain/prose';
import { phraseText, sentences } from './explain/prose';
import { describeConstruct } from './explain/source/constructs';
import { describeVariable, registersHeldBy, variableLabel } from './explain/source/variables';
import { type AnySubject, lineNamer, nameComponents } from './explain/subject';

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

/** The author's variables, loops, ifs and functions, each with the words that its hover has. */
export function sourceRecords(subject: AnySubject): SourceRecords | null {
  const { result } = subject;
  const { source } = result;
  const words = (all: readonly Phrase[]): string => phraseText(sentences(all), lineNamer(subject));
  return (
    source && {
      variables: source.variables.map((variable) => ({
        name: variable.name,
        line: variable.line,
        registers: registersHeldBy(result, variable),
        uniform: variable.uniformity && variable.uniformity === 'uniform',
        spilled: variable.spilled > 0,
        summary: variableLabel(result, variable),
        explanation: words(describeVariable(result, variable)),
      })),
      constructs: source.constructs.map((construct) => ({
        kind: construct.kind,
        line: construct.span.line,
        explanation: words(describeConstruct(source, construct)),
      })),
      functions: source.functions
        .filter(({ peak }) => peak >= 0)
        .map(({ name, span, instructions, peak }) => ({
          name,
          line: span.line,
          inst: instructions,
          demand: peak,
        })),
    }
  );
}

export interface SourceRecords {
  readonly variables: readonly {
    readonly name: string;
    readonly line: number;
    readonly registers: number;
    /** Null where the target or the variable gives no answer. */
    readonly uniform: boolean | null;
    readonly spilled: boolean;
    readonly summary: string;
    readonly explanation: string;
  }[];
  readonly constructs: readonly {
    readonly kind: 'loop' | 'if';
    readonly line: number;
    readonly explanation: string;
  }[];
  readonly functions: readonly {
    readonly name: string;
    readonly line: number;
    readonly inst: number;
    readonly demand: number;
  }[];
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
