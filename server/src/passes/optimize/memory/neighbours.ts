/** Finds the accesses of a block that could be done together. */
import { isReorderable } from '../../../nir/queries';
import type { Instruction, Shader } from '../../../nir/shader';
import {
  Anchor,
  isPlainAccess,
  isShared,
  isStore,
  mayChangeMemory,
  mayOverlap,
  mayShareMemory,
  type Place,
  placeOf,
} from './places';

/** Each access is compared with the open groups, so only this many stay open. */
const mostOpen = 64;

/**
 * Groups of loads, or of stores, in one block, at constant distances and in the order of that block. Any
 * of a group's loads may move up to an earlier one, and any of its stores down to a later one.
 */
export function findNeighbours({ entry }: Shader, isWanted: (place: Place) => boolean): Place[][] {
  const root = new Anchor();
  const groups: Place[][] = [];
  for (const { instructions } of entry.blocks) {
    const hasSeveral =
      instructions.findIndex(isPlainAccess) < instructions.findLastIndex(isPlainAccess);
    if (hasSeveral) addGroups(groups, instructions, root, isWanted);
  }
  return groups.filter((group) => group.length > 1);
}

function addGroups(
  groups: Place[][],
  instructions: readonly Instruction[],
  root: Anchor,
  isWanted: (place: Place) => boolean,
): void {
  const unchanging = new Map<Anchor, Place[]>();
  const open = new Map<Anchor, Place[]>();
  for (const instruction of instructions) {
    if (!isPlainAccess(instruction) || isShared(instruction)) {
      if (isPlainAccess(instruction)) open.clear();
      else if (mayChangeMemory(instruction)) closeReachedBy(open, instruction);
      continue;
    }
    const { operation, detail } = instruction;
    const place = placeOf(instruction, root);
    const key = place.origin
      .with(operation.name)
      .with(place.bitSize)
      .with(detail.access ?? '');
    const table = isReorderable(instruction) ? unchanging : open;
    if (table === open) closeConflicting(open, place, key);
    if (!isWanted(place) || table.get(key)?.push(place) !== undefined) continue;
    groups.push([place]);
    table.set(key, groups.at(-1)!);
  }
}

/** An atomic stays in its own memory. Whatever order it asks for beyond that is a barrier beside it. */
function closeReachedBy(open: Map<Anchor, Place[]>, writer: Instruction): void {
  const space = writer.kind === 'intrinsic' ? writer.operation.memory?.space : undefined;
  for (const [key, [first]] of open) {
    if (!space || mayShareMemory(space, first.space)) open.delete(key);
  }
}

function closeConflicting(open: Map<Anchor, Place[]>, place: Place, ownKey: Anchor): void {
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
