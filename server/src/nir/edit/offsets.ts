/** Emits offsets, with no arithmetic for their constant parts, and the accesses to scratch memory. */
import { extended } from '../../base/objects';
import { roundUp } from '../../ops/bits';
import type { Indices, Shader, Source, Width } from '../shader';
import { fixedOffset, type Offset, plusScaled } from '../variables/layout';
import { scratchAlignment } from '../variables/places';
import type { Builder } from './builder';

/** The offset as a 32-bit value. The constant is added last, where a selector can fold it. */
export function emitOffset(builder: Builder, { constant, terms }: Offset): Source {
  if (terms.length === 0) return builder.integer(constant);
  const sum = terms
    .map(({ index, scale }) => {
      const word = index.value.bitSize === 32 ? index : builder.alu('i2i32', index);
      if (scale === 1) return word;
      return scale & (scale - 1) || scale === 0
        ? builder.alu('imul', word, scale)
        : builder.alu('ishl', word, Math.log2(scale));
    })
    .reduce((total, term) => builder.alu('iadd', total, term));
  return constant === 0 ? sum : builder.alu('iadd', sum, constant);
}

/** `source * scale + amount`. An address is never scaled, and keeps its 64 bits. */
export function adjustOffset(
  builder: Builder,
  source: Source,
  scale: number,
  amount: number,
): Source {
  if (scale === 1 && amount === 0) return source;
  const { bitSize } = source.value;
  if (bitSize === 64 && scale === 1) return builder.alu('iadd', source, amount);
  const word = bitSize === 32 ? source : builder.alu('u2u32', source);
  return emitOffset(builder, plusScaled(fixedOffset(amount), word, scale));
}

/** The indices that say what is known of the low bits of a byte offset from some multiple of `start`. */
export function alignmentOf(
  { constant, terms }: Offset,
  start = 0,
): { align_mul: number; align_offset: number } {
  const scales = terms.reduce((all, { scale }) => all | scale, 16 | start);
  const alignment = scales & -scales;
  return { align_mul: alignment, align_offset: constant & (alignment - 1) };
}

/** Returns where the bytes start. */
export function reserveScratch({ info }: Shader, bytes: number): number {
  const start = roundUp(info.scratchBytes, scratchAlignment(bytes));
  info.scratchBytes = start + roundUp(bytes, 4);
  return start;
}

export function loadScratch(builder: Builder, offset: Offset, shape: Width): Source {
  const sources = [emitOffset(builder, offset)];
  return builder.intrinsic(
    'load_scratch',
    sources,
    alignmentOf(offset),
    shape.components,
    shape.bitSize,
  );
}

export function storeScratch(
  builder: Builder,
  offset: Offset,
  value: Source,
  wrmask: Indices[string] = (1 << value.swizzle.length) - 1,
): void {
  const indices = extended(alignmentOf(offset), { wrmask });
  builder.intrinsic('store_scratch', [value, emitOffset(builder, offset)], indices);
}
