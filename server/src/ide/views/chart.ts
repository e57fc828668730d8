/** The numbers behind the pressure chart, in the document's lines. */
import { isSourceShader } from '../../front/source-shader';
import { placeOfLine } from '../../base/locations';
import { phraseText } from '../explain/prose';
import { nameSpilled, spilledValues } from '../explain/spill';
import type { AnySubject } from '../explain/subject';
import { enclosing } from '../structure';

export interface PressureSeries {
  /** Parallel arrays over the lines that have a demand, in order. */
  lines: number[];
  demand: number[];
  /** Null on a target without scalar registers. */
  scalarDemand: number[] | null;
  budget: number;
  peak: { line: number; demand: number };
  /** The most registers that give each occupancy, from the best occupancy down. */
  occupancySteps: { registers: number; warps: number }[];
  /** `value` is a name from the user's file. */
  stores: { line: number; value: string }[];
  reloads: { line: number; value: string }[];
  /** An outermost loop has depth 1. */
  loops: { firstLine: number; lastLine: number; depth: number }[];
}

export function pressureSeries(subject: AnySubject): PressureSeries | null {
  const { firstLine = 0, constructs = [] } = isSourceShader(subject.syntax) ? {} : subject.syntax;
  const { pressure } = subject.result;
  if (!pressure) return null;
  const { demandByLine, scalarDemandByLine } = pressure;
  // An included file's demand shows at the lines that call into it.
  const isOwn = (line: number): boolean => placeOfLine(subject.result.locations, line).file === 0;
  const lines = [...demandByLine.keys()].filter((line) => demandByLine[line] >= 0 && isOwn(line));
  const peakLine = [...pressure.peakCalls, pressure.peakLine].findLast(isOwn) ?? 0;
  const spilled = spilledValues(subject.result);
  const sites = (kind: 'stores' | 'reloads'): PressureSeries['stores'] =>
    spilled.flatMap((value) => {
      const name = phraseText(nameSpilled(subject, value), firstLine);
      return value[kind]
        .filter(({ line }) => isOwn(line))
        .map(({ line }) => ({ line: firstLine + line, value: name }));
    });
  return {
    lines: lines.map((line) => firstLine + line),
    demand: lines.map((line) => demandByLine[line]),
    scalarDemand: scalarDemandByLine && lines.map((line) => Math.max(scalarDemandByLine[line], 0)),
    budget: pressure.budget,
    peak: { line: firstLine + peakLine, demand: pressure.peak },
    occupancySteps: [...pressure.occupancySteps],
    stores: sites('stores'),
    reloads: sites('reloads'),
    loops: constructs
      .filter(({ kind }) => kind === 'loop')
      .map((loop) => ({
        firstLine: firstLine + loop.line,
        lastLine: firstLine + loop.endLine,
        depth: enclosing(loop).filter(({ kind }) => kind === 'loop').length,
      })),
  };
}
