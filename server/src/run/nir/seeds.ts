/** Pseudo-random words that look like what a shader expects to read. */
import { floatToWord } from '../../ops/bits';

/** A `count` is a small integer, fit for a loop bound or an index. `bits` are packed fields. */
export type WordKind = 'float' | 'count' | 'bits';

export function mix(hash: number, word: number): number {
  let mixed = Math.imul(hash ^ word, 0x9e3779b1) + 0x7f4a7c15;
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
  return (mixed ^ (mixed >>> 13)) >>> 0;
}

export function hashOf(seed: number, label: string, ...words: number[]): number {
  let hash = mix(0, seed);
  for (let index = 0; index < label.length; index++) hash = mix(hash, label.charCodeAt(index));
  return words.reduce(mix, hash);
}

export function floatBetween(hash: number, lowest: number, highest: number): number {
  return floatToWord(lowest + ((highest - lowest) * hash) / 2 ** 32);
}

/**
 * Even seeds add negative floats, zero counts and later workgroups. Those reach other branches, but
 * also make more NaNs and early exits.
 */
export function isVaried(seed: number): boolean {
  return seed % 2 === 0;
}

export function seededWord(hash: number, kind: WordKind, seed: number): number {
  if (kind === 'bits') return hash;
  if (kind === 'count') return isVaried(seed) ? hash % 7 : 1 + (hash % 6);
  const isNegative = isVaried(seed) && hash % 5 === 0;
  return isNegative ? floatBetween(hash, -1, -0.125) : floatBetween(hash, 0.125, 1.25);
}
