/** Where the intrinsics that take an offset or an address point. */
import { highWord } from '../../ops/bits';
import { intrinsicOperations } from '../../ops/intrinsics';
import type { IntrinsicOperation } from '../../ops/operation';
import type { MemorySpace } from '../environment';
import { numericIndex } from '../operands';
import type { IntrinsicInstruction, Source } from '../shader';
import { memoryCell, type Cell } from './cells';
import { type Invocation } from './invocation';

interface MemoryAccess {
  readonly space: MemorySpace;
  /** How many bytes its offset and `base` count in. */
  readonly unit: number;
}

const spaceInName =
  /^(?:load_|store_)?(ubo|ssbo|uniform|push|constant|global|shared|scratch)(?:_|$)/;

export const memoryAccesses: ReadonlyMap<IntrinsicOperation, MemoryAccess> = new Map(
  [...intrinsicOperations.values()].flatMap((operation) => {
    const name = operation.name === 'load_smem_amd' ? 'load_global' : operation.name;
    const space = spaceInName.exec(name)?.[1] as MemorySpace | undefined;
    if (!space || operation.sources.length === 0) return [];
    const unit = space === 'uniform' || operation.name.endsWith('_vec4') ? 16 : 1;
    return [[operation, { space, unit }] as const];
  }),
);

export function addressedCell(
  invocation: Invocation,
  { operation, sources, detail, bitSize }: IntrinsicInstruction,
  { space, unit }: MemoryAccess,
): Cell {
  const where = sources[operation.sources.indexOf(space === 'global' ? 'address' : 'offset')];
  const named = sources[operation.sources.indexOf('buffer')] as Source | undefined;
  // A descriptor's first word stands for the buffer.
  let buffer = named ? invocation.word(named) : 0;
  if (space === 'global') buffer = highWord(invocation.read(where));
  const added = operation.name === 'load_smem_amd' ? invocation.word(sources[1]) : 0;
  const offset =
    (invocation.word(where) << numericIndex(detail, 'offset_shift')) +
    numericIndex(detail, 'base') +
    added;
  const inSlot = (numericIndex(detail, 'component') * bitSize) / 8;
  return memoryCell(invocation, space, buffer, offset * unit + inSlot);
}
