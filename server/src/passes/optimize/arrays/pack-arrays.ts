/** Gives back the scratch and shared memory of the arrays that are gone, or that nothing reads. */
import { extended } from '../../../base/objects';
import { isArrayAccess } from '../../../nir/arrays';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { mayHave } from '../../../nir/queries';
import type { Instruction, Shader } from '../../../nir/shader';
import { roundUp } from '../../../ops/bits';
import type { Pass } from '../../pass';
import type { LocalArray } from './local-arrays';
import { findArrays } from './local-arrays';

export const packArrays: Pass = {
  name: 'pack-arrays',
  switch: {
    name: 'pack-arrays',
    help: 'Drop the arrays that nothing reads, and close the gaps',
    onByDefault: true,
  },
  run: (shader) => [pack(shader, 'scratch'), pack(shader, 'shared')].includes(true),
};

function isRead({ accesses }: LocalArray): boolean {
  return accesses.some(({ components }) => components > 0);
}

function noteUnread({ notes }: Shader, arrays: readonly LocalArray[]): void {
  const read = new Set(arrays.filter(isRead).map(({ start }) => start));
  for (const [start, array] of notes?.arrays ?? []) {
    if (array.outcome.kind === 'scratch' && !read.has(start)) array.outcome = { kind: 'unread' };
  }
}

function pack(shader: Shader, space: 'scratch' | 'shared'): boolean {
  const { info } = shader;
  const size = space === 'shared' ? 'sharedBytes' : 'scratchBytes';
  const reachesAnywhere = (each: Instruction): boolean =>
    each.kind === 'unknown' ||
    (each.kind === 'intrinsic' && each.operation.memory?.space === space && !isArrayAccess(each));
  if (info[size] === 0 || mayHave(shader, reachesAnywhere)) return false;
  const starts = new Map<Instruction, number | null>();
  const arrays = findArrays(shader, space).sort((one, other) => one.start - other.start);
  if (space === 'scratch') noteUnread(shader, arrays);
  let end = 0;
  for (const array of arrays) {
    const { start, bytes, accesses } = array;
    // It stays as well aligned as its accesses may have been told.
    const moved = isRead(array) ? roundUp(end, Math.min(16, start & -start || 16)) : null;
    if (moved !== null) end = moved + bytes;
    if (moved !== start) for (const access of accesses) starts.set(access, moved);
  }
  if (starts.size === 0 && info[size] <= roundUp(end, 4)) return false;
  info[size] = roundUp(end, 4);
  rewriteInstructions(shader, (access) => {
    const base = starts.get(access);
    if (base === undefined || access.kind !== 'intrinsic') return undefined;
    if (base === null) return 'removed';
    access.detail = extended(access.detail, { base });
    return 'changed';
  });
  return true;
}
