/** The line of figures above a shader, and the places that its commands lead to. */
import type { CompileResult, Stats } from '../compile/result';
import type { Span } from '../syntax/diagnostic';
import type { ShaderSyntax } from '../syntax/shader-syntax';
import { describeChange, figureParts } from './explain/figures';
import { spilledValues } from './explain/spill';
import type { Subject } from './explain/subject';
import { nameSpan, operationSpan } from './statements';

export interface Lens {
  readonly title: string;
  readonly action: 'peak' | 'spills';
}

/** A shader's figures when its file was last saved. */
export interface SavedFigures {
  readonly target: string;
  readonly stats: Stats;
}

export function lensesOf(result: CompileResult, saved: SavedFigures | undefined): Lens[] {
  const lenses: Lens[] = [
    { title: [result.target, ...figureParts(result)].join(' · '), action: 'peak' },
  ];
  const spilled = spilledValues(result).length;
  if (spilled > 0) lenses.push({ title: `Show spills (${spilled})`, action: 'spills' });
  if (result.stats && saved?.target === result.target) {
    const changes = describeChange(saved.stats, result.stats, result.occupancyUnit);
    if (changes.length > 0)
      lenses.push({ title: `since saved: ${changes.join(', ')}`, action: 'peak' });
  }
  return lenses;
}

/** Where the lenses stand: the first line that is not blank. */
export function lensLine(syntax: ShaderSyntax): number {
  return Math.max(
    0,
    syntax.statements.findIndex(({ kind }) => kind !== 'blank'),
  );
}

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
