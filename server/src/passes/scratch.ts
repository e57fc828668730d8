/** Scratch memory, where arrays go when they are indexed by a value. */
import type { Builder } from '../nir/builder';
import type { Indices, Shader, Source } from '../nir/shader';
import { alignmentOf, emitOffset, type Offset } from './offsets';
import type { RegisterShape } from './registers';

/** A boolean takes a word. */
export function bytesOf({ lanes, bitSize }: RegisterShape): number {
  return lanes * (bitSize === 1 ? 4 : bitSize / 8);
}

/** Returns where the bytes start, aligned for the widest access that fits in them evenly. */
export function reserveScratch({ info }: Shader, bytes: number): number {
  const alignment = Math.max(4, Math.min(16, bytes & -bytes));
  const start = Math.ceil(info.scratchBytes / alignment) * alignment;
  info.scratchBytes = start + 4 * Math.ceil(bytes / 4);
  return start;
}

export function loadScratch(builder: Builder, offset: Offset, shape: RegisterShape): Source {
  const sources = [emitOffset(builder, offset)];
  return builder.intrinsic(
    'load_scratch',
    sources,
    alignmentOf(offset),
    shape.lanes,
    shape.bitSize,
  );
}

export function storeScratch(
  builder: Builder,
  offset: Offset,
  value: Source,
  wrmask: Indices[string] = (1 << value.swizzle.length) - 1,
): void {
  const indices = { ...alignmentOf(offset), wrmask };
  builder.intrinsic('store_scratch', [value, emitOffset(builder, offset)], indices);
}
