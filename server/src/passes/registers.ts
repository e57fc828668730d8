/** Reading and emitting NIR's register intrinsics. Passes use registers as a way into SSA. */
import type { Builder } from '../nir/builder';
import { wholeOf } from '../nir/create';
import { numericIndex } from '../nir/operands';
import type { IntrinsicInstruction, Source } from '../nir/shader';
import type { BitSize } from '../ops/operation';
import { writeMaskOf } from './queries';

export interface RegisterShape {
  readonly lanes: number;
  readonly bitSize: BitSize;
}

export function shapeOfRegister({ detail }: IntrinsicInstruction): RegisterShape {
  return {
    lanes: numericIndex(detail, 'num_components', 1),
    bitSize: numericIndex(detail, 'bit_size', 32) as BitSize,
  };
}

export function declareRegister(
  builder: Builder,
  { lanes, bitSize }: RegisterShape,
): IntrinsicInstruction {
  const indices = { num_components: lanes, num_array_elems: 0, bit_size: bitSize };
  return builder.intrinsic('decl_reg', [], indices, 1).value as IntrinsicInstruction;
}

export function loadRegister(builder: Builder, register: IntrinsicInstruction): Source {
  const { lanes, bitSize } = shapeOfRegister(register);
  return builder.intrinsic('load_reg', [wholeOf(register)], { base: 0 }, lanes, bitSize);
}

export function storeRegister(
  builder: Builder,
  register: IntrinsicInstruction,
  value: Source,
  wrmask = (1 << value.swizzle.length) - 1,
): void {
  builder.intrinsic('store_reg', [value, wholeOf(register)], { base: 0, wrmask });
}

export function writesAll(store: IntrinsicInstruction, { lanes }: RegisterShape): boolean {
  const all = (1 << lanes) - 1;
  return (writeMaskOf(store, store.sources[0].swizzle.length) & all) === all;
}
