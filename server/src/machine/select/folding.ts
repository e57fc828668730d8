/** What every target folds into an instruction's operands: signs, and the constant part of an address. */
import { isAlu } from '../../nir/queries';
import type { Source } from '../../nir/shader';
import { modifyFloat, modifyInteger } from '../../ops/bits';

/** Bits of `Operand.modifiers`. The magnitude is taken first. */
export const NEGATE = 1;
export const ABSOLUTE = 2;

/** The modifiers that do to a value what `inner` and then `outer` do. */
export function composeModifiers(inner: number, outer: number): number {
  return outer & ABSOLUTE ? outer : inner ^ outer;
}

export function applySign(bits: number, modifiers: number, type: 'float' | 'integer'): number {
  const modify = type === 'float' ? modifyFloat : modifyInteger;
  return modify(bits, (modifiers & ABSOLUTE) !== 0, (modifiers & NEGATE) !== 0);
}

export interface Sum {
  readonly rest: Source;
  readonly constant: number;
}

/** Takes an address apart if it is a sum with a constant, and `accepts` the two parts. */
export function splitSum(
  { value }: Source,
  constantOf: (addend: Source) => number | null | undefined,
  accepts: (sum: Sum) => boolean,
): Sum | null {
  if (!isAlu(value, 'iadd')) return null;
  for (const position of [0, 1]) {
    const constant = constantOf(value.sources[position]) ?? null;
    const sum = constant === null ? null : { rest: value.sources[1 - position], constant };
    if (sum && accepts(sum)) return sum;
  }
  return null;
}
