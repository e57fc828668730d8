import { aluOperation } from '../ops/alu';
import { integerToBits, zeroBits } from '../ops/bits';
import type { Bits, BitSize } from '../ops/operation';
import { RunError } from './environment';

const arithmetic = new Set('iadd isub imin umin imax umax iand ior ixor fadd fmin fmax'.split(' '));

/** What an atomic with this `atomic_op` leaves in memory. */
export function applyAtomic(
  operation: string,
  old: Bits,
  data: Bits,
  compare: Bits,
  bitSize: BitSize,
): Bits {
  if (arithmetic.has(operation)) return aluOperation(operation).evaluate([old, data], bitSize, 0);
  switch (operation) {
    case 'xchg':
      return data;
    case 'cmpxchg':
      return old === compare ? data : old;
    case 'fcmpxchg':
      return aluOperation('feq').evaluate([old, compare], bitSize, 0) ? data : old;
    case 'inc_wrap':
      return old >= data ? zeroBits(bitSize) : integerToBits(BigInt(old) + 1n, bitSize);
    case 'dec_wrap':
      return !old || old > data ? data : integerToBits(BigInt(old) - 1n, bitSize);
    default:
      throw new RunError(`atomic_op=${operation} cannot be run`);
  }
}
