/** Reads the bits of a vector as components of another width. */
import type { BitSize } from '../../ops/operation';
import { componentOfSource } from '../create';
import type { Source } from '../shader';
import { type Builder, scalarsOf } from './builder';

/** The first component holds the lowest bits. The scalars must fill whole components of the new width. */
export function reinterpret(
  builder: Builder,
  scalars: readonly Source[],
  bitSize: BitSize,
): Source[] {
  const from = scalars[0].value.bitSize;
  if (from === bitSize) return [...scalars];
  const next =
    from > bitSize
      ? scalars.flatMap((scalar) => halvesOf(builder, scalar, bitSize))
      : joinPairs(builder, scalars);
  return reinterpret(builder, next, bitSize);
}

function halvesOf(builder: Builder, scalar: Source, wanted: BitSize): Source[] {
  const { bitSize } = scalar.value;
  if (bitSize === 16) {
    return [scalar, builder.alu('ushr', scalar, 8)].map((part) => builder.alu('u2u8', part));
  }
  if (bitSize === 32 && wanted === 8) return scalarsOf(builder.alu('unpack_32_4x8', scalar));
  const name = `unpack_${bitSize}_2x${bitSize / 2}_split`;
  return ['x', 'y'].map((half) => componentOfSource(builder.alu(`${name}_${half}`, scalar), 0));
}

function joinPairs(builder: Builder, scalars: readonly Source[]): Source[] {
  const { bitSize } = scalars[0].value;
  if (bitSize === 8 && scalars.length % 4 === 0) {
    return Array.from({ length: scalars.length / 4 }, (_, word) =>
      builder.alu('pack_32_4x8', builder.vector(scalars.slice(4 * word, 4 * word + 4))),
    );
  }
  return Array.from({ length: scalars.length / 2 }, (_, pair) => {
    const [low, high] = scalars.slice(2 * pair, 2 * pair + 2);
    if (bitSize > 8) return builder.alu(`pack_${2 * bitSize}_2x${bitSize}_split`, low, high);
    return builder.alu(
      'ior',
      builder.alu('u2u16', low),
      builder.alu('ishl', builder.alu('u2u16', high), 8),
    );
  });
}
