/** Scratch memory, where arrays go when they are indexed by a value. */
import type { Builder } from '../../nir/builder';
import type { Indices, Shader, Source, Width } from '../../nir/shader';
import type { Offset } from '../../nir/variables/offset';
import { scratchAlignment } from '../../nir/variables/places';
import { roundUp } from '../../ops/bits';
import { alignmentOf, emitOffset } from './offsets';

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
