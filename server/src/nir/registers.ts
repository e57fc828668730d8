/** Reading and emitting NIR's register intrinsics. Passes also use them as a way into SSA. */
import type { BitSize } from '../ops/operation';
import { wholeOf } from './create';
import type { Builder } from './edit/builder';
import { numberOr, numericIndex, writeMaskOf } from './operands';
import type { Indices, IntrinsicInstruction, Source, Width } from './shader';

export function widthOfRegister({ detail }: IntrinsicInstruction): Width {
  return {
    components: numberOr(detail.num_components, 1),
    bitSize: numberOr(detail.bit_size, 32) as BitSize,
  };
}

export function declareRegister(
  builder: Builder,
  { components, bitSize }: Width,
): IntrinsicInstruction {
  const indices = { num_components: components, num_array_elems: 0, bit_size: bitSize };
  return builder.intrinsic('decl_reg', [], indices, 1).value as IntrinsicInstruction;
}

const fromStart: Indices = { base: 0 };

export function loadRegister(builder: Builder, register: IntrinsicInstruction): Source {
  const { components, bitSize } = widthOfRegister(register);
  return builder.intrinsic('load_reg', [wholeOf(register)], fromStart, components, bitSize);
}

export function storeRegister(
  builder: Builder,
  register: IntrinsicInstruction,
  value: Source,
  wrmask = (1 << value.swizzle.length) - 1,
): void {
  builder.intrinsic('store_reg', [value, wholeOf(register)], { base: 0, wrmask });
}

export function writesAll(store: IntrinsicInstruction, { components }: Width): boolean {
  const all = (1 << components) - 1;
  return (writeMaskOf(store, store.sources[0].swizzle.length) & all) === all;
}

/** How many elements a register array has; 0 for a plain register. */
export function elementsOf({ detail }: IntrinsicInstruction): number {
  return numericIndex(detail, 'num_array_elems');
}
