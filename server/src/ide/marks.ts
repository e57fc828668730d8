/** The places that lenses, commands and the scroll bar lead to: the peak, and spill code. */
import type { Span } from '../base/diagnostic';
import type { CompileResult } from '../compile/result';
import { isSourceShader } from '../front/source-shader';
import { spanAt, usesOf } from '../front/text/statement';
import { type SpilledValue, spilledValues } from './explain/spill';
import type { AnySubject } from './explain/subject';
import { definitionAt, nameSpan, operationSpan } from './statements';

export interface SpillMark {
  readonly span: Span;
  readonly kind: 'value' | 'store' | 'reload';
}

/** In line order, with one mark of a kind on a line. */
export function spillMarks({ syntax, result }: AnySubject): SpillMark[] {
  const values = spilledValues(result);
  const sites = (kind: 'store' | 'reload'): SpillMark[] => {
    const lines = new Set(values.flatMap((value) => value[`${kind}s`].map(({ line }) => line)));
    return [...lines].map((line) => ({ span: operationSpan(syntax, line), kind }));
  };
  return [
    ...values.map(({ line }): SpillMark => ({ span: nameSpan(syntax, line), kind: 'value' })),
    ...sites('reload'),
    ...sites('store'),
  ].sort((first, second) => first.span.line - second.span.line);
}

export interface SpillCode {
  readonly stores: SpilledValue[];
  readonly reloads: SpilledValue[];
}

/** By line: the values that are stored or reloaded there. */
export function spillCodeByLine(result: CompileResult): Map<number, SpillCode> {
  const byLine = new Map<number, SpillCode>();
  for (const value of spilledValues(result)) {
    for (const kind of ['stores', 'reloads'] as const) {
      for (const { line } of value[kind]) {
        if (!byLine.has(line)) byLine.set(line, { stores: [], reloads: [] });
        byLine.get(line)![kind].push(value);
      }
    }
  }
  return byLine;
}

/** Each line with a store or a reload, once, at the name of a value concerned if the line has one. */
export function spillSites({ syntax, result }: AnySubject): Span[] {
  return [...spillCodeByLine(result)]
    .sort(([first], [second]) => first - second)
    .map(([line, { stores, reloads }]) => {
      if (isSourceShader(syntax)) return operationSpan(syntax, line);
      const names = [...reloads, ...stores].map((value) => definitionAt(syntax, value.line)?.name);
      const words = [...usesOf(syntax.statements[line]), definitionAt(syntax, line)?.word];
      const word = words.find((each) => each && names.includes(each.text));
      return word ? spanAt(line, word) : operationSpan(syntax, line);
    });
}

export function peakSpan({ syntax, result }: AnySubject): Span | null {
  return result.pressure ? operationSpan(syntax, result.pressure.peakLine) : null;
}
