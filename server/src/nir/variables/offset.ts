import type { Source } from '../shader';

/** A constant plus a sum of scaled indices. Indices are signed. */
export interface Offset {
  readonly constant: number;
  readonly terms: readonly { readonly index: Source; readonly scale: number }[];
}

export function fixedOffset(constant: number): Offset {
  return { constant, terms: [] };
}

export function plusScaled({ constant, terms }: Offset, index: Source, scale: number): Offset {
  const { value, swizzle } = index;
  return value.kind === 'constant'
    ? {
        constant: constant + Number(BigInt.asIntN(32, BigInt(value.detail[swizzle[0]]))) * scale,
        terms,
      }
    : { constant, terms: [...terms, { index, scale }] };
}

export function plusConstant({ constant, terms }: Offset, amount: number): Offset {
  return { constant: constant + amount, terms };
}
