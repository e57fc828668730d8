/** The numbers behind the pressure chart, in the document's lines. */
import { isSourceShader } from '../../front/source-shader';
import { phraseText } from '../explain/prose';
import { nameSpilled, spilledValues } from '../explain/spill';
import type { AnySubject } from '../explain/subject';
import { lineNamer } from '../explain/subject';
import { enclosing } from '../structure';
import { FileView } from '../source/view';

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
  const { syntax, result } = subject;
  const view = isSourceShader(syntax) ? new FileView({ ...subject, syntax }) : null;
  const firstLine = isSourceShader(syntax) ? view!.firstLine : syntax.firstLine;
  const { pressure } = result;
  if (!pressure) return null;
  const { demandByLine, scalarDemandByLine } = pressure;
  // An included file's demand shows at the lines that call into it.
  const isOwn = view?.holds ?? (() => true);
  // What runs before `main` has the first line of the file.
  const isCode = (line: number): boolean =>
    line > 0 || !result.source || line === pressure.peakLine;
  const lines = [...demandByLine.keys()].filter(
    (line) => demandByLine[line] >= 0 && isOwn(line) && isCode(line),
  );
  const peakLine = [...pressure.peakCalls, pressure.peakLine].findLast(isOwn) ?? 0 - firstLine;
  const spilled = spilledValues(subject.result);
  const sites = (kind: 'stores' | 'reloads'): PressureSeries['stores'] =>
    spilled.flatMap((value) => {
      const name = phraseText(nameSpilled(subject, value), lineNamer(subject));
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
    loops: loopsOf(subject)
      .filter((loop) => isOwn(loop.firstLine))
      .map((loop) => ({
        ...loop,
        firstLine: firstLine + loop.firstLine,
        lastLine: firstLine + loop.lastLine,
      })),
  };
}

function loopsOf({ syntax, result }: AnySubject): PressureSeries['loops'] {
  if (!isSourceShader(syntax)) {
    return syntax.constructs
      .filter(({ kind }) => kind === 'loop')
      .map((loop) => ({
        firstLine: loop.line,
        lastLine: loop.endLine,
        depth: enclosing(loop).filter(({ kind }) => kind === 'loop').length,
      }));
  }
  const loops = (result.source?.constructs ?? []).filter(({ kind }) => kind === 'loop');
  return loops.map(({ span, lastLine }) => ({
    firstLine: span.line,
    lastLine,
    depth: loops.filter((outer) => outer.span.line <= span.line && lastLine <= outer.lastLine)
      .length,
  }));
}
