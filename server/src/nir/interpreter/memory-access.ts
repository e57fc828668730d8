/** Where the intrinsics that take an offset or an address point. */
import { highWord } from '../../ops/bits';
import { intrinsicOperations } from '../../ops/intrinsics';
import type { IntrinsicOperation } from '../../ops/operation';
import { RunError, type MemorySpace } from '../environment';
import type { IntrinsicInstruction, Source } from '../shader';
import { memoryCell, type Cell } from './cells';
import { indexOf, type Invocation } from './invocation';

interface MemoryAccess {
  readonly space: MemorySpace;
  /** How many bytes its offset and `base` count in. */
  readonly unit: number;
}

const spaceInName =
  /^(?:load_|store_)?(ubo|ssbo|uniform|push|constant|global|shared|scratch)(?:_|$)/;

export const memoryAccesses: ReadonlyMap<IntrinsicOperation, MemoryAccess> = new Map(
  [...intrinsicOperations.values()].flatMap((operation) => {
    const space = spaceInName.exec(operation.name)?.[1] as MemorySpace | undefined;
    if (!space || operation.sources.length === 0) return [];
    const unit = space === 'uniform' || operation.name.endsWith('_vec4') ? 16 : 1;
    return [[operation, { space, unit }] as const];
  }),
);

export function bufferIndex(invocation: Invocation, buffer: Source): number {
  if (buffer.swizzle.length === 1) return invocation.word(buffer);
  throw new RunError('buffers that are named by a descriptor cannot be run');
}

export function addressedCell(
  invocation: Invocation,
  { operation, sources, detail, bitSize }: IntrinsicInstruction,
  { space, unit }: MemoryAccess,
): Cell {
  const where = sources[operation.sources.indexOf(space === 'global' ? 'address' : 'offset')];
  const named = sources[operation.sources.indexOf('buffer')] as Source | undefined;
  let buffer = named ? bufferIndex(invocation, named) : 0;
  if (space === 'global') buffer = highWord(invocation.read(where));
  const offset =
    (invocation.word(where) << indexOf(detail, 'offset_shift')) + indexOf(detail, 'base');
  const inSlot = (indexOf(detail, 'component') * bitSize) / 8;
  return memoryCell(invocation, space, buffer, offset * unit + inSlot);
}
