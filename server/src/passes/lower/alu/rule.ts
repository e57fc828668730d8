/** What a lowering rule is, and what it is written with. */
import type { Argument } from '../../../nir/edit/builder';
import { constantBits } from '../../../nir/queries';
import type { Source } from '../../../nir/shader';
import type { BitSize } from '../../../ops/operation';

export interface Emitter {
  /** Emits an operation, which is lowered in turn when the target lacks it. */
  readonly op: (name: string, ...operands: Argument[]) => Source;
  /** A constant as wide as `like`. */
  readonly float: (value: number, like: Source | BitSize) => Source;
  readonly integer: (value: number | bigint, like: Source | BitSize) => Source;
  readonly vector: (scalars: readonly Source[]) => Source;
  readonly selects: (name: string, bitSize: BitSize) => boolean;
  /** Whether a bit field of this value is left to the hardware's extract. */
  readonly extractsField: (value: Source) => boolean;
  /** Whether the instruction being lowered forbids a cheaper formula that rounds differently. */
  readonly isExact: () => boolean;
}

/** Gives the operation's result from its sources, in simpler operations. */
export type Rule = (emitter: Emitter, ...sources: Source[]) => Source;

export type Rules = Readonly<Record<string, Rule>>;

export function widthOf(source: Source): BitSize {
  return source.value.bitSize;
}

/** The unsigned constant that every component of a source holds, if there is one. */
export function constantOf(source: Source): bigint | null {
  const bits = constantBits(source);
  return bits === undefined ? null : BigInt(bits);
}

export function rulesFor<Item>(items: readonly Item[], rules: (item: Item) => Rules): Rules {
  return Object.fromEntries(items.flatMap((item) => Object.entries(rules(item))));
}

export function clamp({ op }: Emitter, value: Source, lowest: number, highest: number): Source {
  return op('imin', op('imax', value, lowest), highest);
}

/** The low and high words of a 64-bit value. */
export function halves({ op }: Emitter, source: Source): [Source, Source] {
  const { value, swizzle } = source;
  const packed = value.kind === 'alu' && value.operation.name === 'pack_64_2x32_split';
  if (packed && value.components === 1 && swizzle.length === 1) {
    return [value.sources[0], value.sources[1]];
  }
  return [op('unpack_64_2x32_split_x', source), op('unpack_64_2x32_split_y', source)];
}

export function join({ op }: Emitter, low: Argument, high: Argument): Source {
  return op('pack_64_2x32_split', low, high);
}
