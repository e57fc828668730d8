import { floatToBits, integerToBits } from '../../ops/bits';
import type { Bits } from '../../ops/operation';
import type { Variable } from '../shader';
import { type VectorType, withoutArrays } from '../types';
import { isTemporary } from './paths';

/**
 * Every component of a temporary's or an output's initialiser, in order. Null when it has none, and for
 * a struct, since the order of its members is not known.
 */
export function initialComponents({ initializer, mode, type }: Variable): Bits[] | null {
  if (!initializer?.startsWith('{') || !(isTemporary(mode) || mode === 'shader_out')) return null;
  const inner = withoutArrays(type);
  const vector = inner.kind === 'matrix' ? inner.element : inner;
  if (vector.kind !== 'vector') return null;
  return (initializer.match(/[^\s{},]+/g) ?? []).map((word) => bitsOf(word, vector));
}

function bitsOf(word: string, { base, bitSize }: VectorType): Bits {
  if (base === 'bool') return Number(word === 'true');
  if (base === 'float') return floatToBits(Number(word.replace('inf', 'Infinity')), bitSize);
  return integerToBits(/^(0x[\da-f]+|-?\d+)$/i.test(word) ? BigInt(word) : 0n, bitSize);
}
