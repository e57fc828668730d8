/** The places that lenses, commands and the scroll bar lead to: the peak, and spill code. */
import type { Span } from '../syntax/diagnostic';
import { spilledValues } from './explain/spill';
import type { Subject } from './explain/subject';
import { nameSpan, operationSpan } from './statements';

export interface SpillMark {
  readonly span: Span;
  readonly kind: 'value' | 'store' | 'reload';
}

/** In line order, with one mark of a kind on a line. */
export function spillMarks({ syntax, result }: Subject): SpillMark[] {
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

/** Each line with a store or a reload, once. */
export function spillSites(subject: Subject): Span[] {
  return spillMarks(subject)
    .filter(({ kind }) => kind !== 'value')
    .map(({ span }) => span)
    .filter((span, index, all) => span.line !== all[index - 1]?.line);
}

export function peakSpan({ syntax, result }: Subject): Span | null {
  return result.pressure ? operationSpan(syntax, result.pressure.peakLine) : null;
}
