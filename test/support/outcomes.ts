/** Compares what two runs left behind. */
import { isNanWord, quietNan32 } from '../../server/src/ops/bits';
import type { RunOutcome } from '../../server/src/run/nir/outputs';

/**
 * Arithmetic only makes one NaN, of either sign, and that matches any other. Two other NaN patterns
 * must be equal, because they are also the small negative integers.
 */
function sameWord(a: number, b: number): boolean {
  const isComputed = (word: number): boolean => (word & 0x7fffffff) === quietNan32;
  return a === b || (isNanWord(a) && isNanWord(b) && (isComputed(a) || isComputed(b)));
}

function describe(value: unknown): string {
  if (typeof value === 'number') return `0x${value.toString(16).padStart(8, '0')}`;
  return JSON.stringify(value) ?? 'nothing';
}

function differenceAt(a: unknown, b: unknown, path: string, isOutput: boolean): string | null {
  const message = (): string => `${path}: ${describe(a)} against ${describe(b)}`;
  if (typeof a !== 'object' && typeof b !== 'object') {
    // An output that is never written reads as zero.
    const [first, second] = [a, b].map((word) => (isOutput ? (word ?? 0) : word));
    const isWords = typeof first === 'number' && typeof second === 'number';
    return (isWords ? sameWord(first, second) : first === second) ? null : message();
  }
  const [first, second] = [a ?? {}, b ?? {}] as Record<string, unknown>[];
  for (const key of new Set([...Object.keys(first), ...Object.keys(second)])) {
    if (first[key] === second[key]) continue;
    const inner = Array.isArray(a ?? b) ? `${path}[${key}]` : path ? `${path}.${key}` : key;
    const difference = differenceAt(first[key], second[key], inner, isOutput || key === 'outputs');
    if (difference) return difference;
  }
  return null;
}

/** Where two outcomes first differ, or null when they agree. */
export function firstDifference(a: RunOutcome, b: RunOutcome): string | null {
  return differenceAt(a, b, '', false);
}

/** Whether a run put out nothing, so that comparing it proves little and another seed may do better. */
export function isIdle({ ssbo, outputs = {}, emitted = [], images, global }: RunOutcome): boolean {
  const stored = [...Object.values(outputs), ...Object.values(ssbo), ...emitted];
  return !images && !global && stored.every((list) => list.every((entry) => entry === null));
}
