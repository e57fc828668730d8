/** The fields that every statement has, and the statements that have no others. */
import type { PlainKind, PlainStatement, Statement } from '../statement';
import type { Scanner } from './scanner';

/** Call it last, once the scanner has read the whole statement. */
export function common(scanner: Scanner, start: number): Omit<PlainStatement, 'kind'> {
  scanner.expectEnd();
  return { line: 0, start, end: scanner.tokenEnd, fault: scanner.fault, remarks: null };
}

function shared(kind: PlainKind): Statement {
  return { kind, line: 0, start: 0, end: 0, fault: null, remarks: null };
}

// Most lines of a log are one of these, so they take no memory and have no span.
export const blank = shared('blank');
export const foreign = shared('foreign');
export const wrapped = shared('wrapped');
export const fence = shared('fence');
/** `struct Light {`. It is foreign unless its members and its `}` follow. */
export const structOpening = shared('foreign');
