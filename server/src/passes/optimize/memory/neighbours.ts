/** Finds the accesses of a block that could be done together. */
import { isReorderable } from '../../../nir/queries';
import type { Block } from '../../../nir/shader';
import {
  isPlainAccess,
  isShared,
  isStore,
  mayChangeMemory,
  mayOverlap,
  type Place,
  placeOf,
} from './places';

/** Each access is compared with the open groups, so only this many stay open. */
const mostOpen = 64;

/**
 * Groups of loads, or of stores, at constant distances and in the order of the block. Any of a group's
 * loads may move up to an earlier one, and any of its stores down to a later one.
 */
export function findNeighbours(
  { instructions }: Block,
  isWanted: (place: Place) => boolean,
): Place[][] {
  const groups: Place[][] = [];
  const unchanging = new Map<string, Place[]>();
  const open = new Map<string, Place[]>();
  for (const instruction of instructions) {
    if (!isPlainAccess(instruction) || isShared(instruction)) {
      if (isPlainAccess(instruction) || mayChangeMemory(instruction)) open.clear();
      continue;
    }
    const place = placeOf(instruction);
    const key = `${instruction.operation.name} ${place.origin} ${place.bitSize} ${instruction.detail.access}`;
    const table = isReorderable(instruction) ? unchanging : open;
    if (table === open) closeConflicting(open, place, key);
    if (!isWanted(place) || table.get(key)?.push(place) !== undefined) continue;
    groups.push([place]);
    table.set(key, groups.at(-1)!);
  }
  return groups.filter((group) => group.length > 1);
}

function closeConflicting(open: Map<string, Place[]>, place: Place, ownKey: string): void {
  for (const [key, group] of open) {
    const [first] = group;
    // A later load at any distance may join a group of loads, and would move up across this store.
    const conflicts = isStore(first)
      ? group.some((store) => mayOverlap(store, place)) ||
        (key !== ownKey && isStore(place) && first.origin === place.origin)
      : isStore(place) && (first.origin === place.origin || mayOverlap(first, place));
    if (conflicts || open.size > mostOpen || group.length > mostOpen) open.delete(key);
  }
}
