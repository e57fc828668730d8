/** Words, which is what selection makes of every NIR value. */

/**
 * 32 bits, or a boolean, during selection: a value's id, or below zero a constant. A boolean is a
 * lane mask whose bits for lanes that are not running are unspecified. Equal constants are equal words.
 */
export type Word = number;

// Ids and all constants do not fit in 32 bits together, and one word that V8 has to hold as a double
// slows all of selection down by a fifth. So only a small constant is written into its word. Any other
// is numbered when it is first met.
const smallRange = 2 ** 28;
const firstLarge = -1 - 2 * smallRange;
const largeBits: number[] = [];
const largeWords = new Map<number, Word>();

export function constant(bits: number): Word {
  const signed = bits | 0;
  if (signed >= -smallRange && signed < smallRange) return signed - smallRange;
  let word = largeWords.get(signed);
  if (word === undefined) {
    largeWords.set(signed, (word = firstLarge - (largeBits.push(signed) - 1)));
  }
  return word;
}

/** A large constant's word holds only until the next selection calls this. */
export function forgetLargeConstants(): void {
  largeBits.length = 0;
  largeWords.clear();
}

export const isConstant = (word: Word): boolean => word < 0;

export function bitsOf(word: Word): number {
  return (word > firstLarge ? word + smallRange : largeBits[firstLarge - word]) >>> 0;
}

export const ZERO = constant(0);
/** Also true, in every lane. */
export const ONES = constant(-1);
