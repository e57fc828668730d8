/**
 * Use it in place of `{ ...base, more }` in code that runs for each instruction. When such a literal adds a
 * property, Node 20 gives every result a hidden class of its own, which slows down all code that reads them.
 */
export function extended<Base extends object, Added extends object>(
  base: Base,
  added: Added,
): Base & Added {
  return Object.assign({}, base, added);
}

/** For lists that mostly stay at one or two items: an empty array that gets a `push` takes room for seventeen. */
export function withAdded<Item>(list: Item[], item: Item): Item[] {
  if (list.length < 2) return list.length === 0 ? [item] : [list[0], item];
  list.push(item);
  return list;
}

export function sameItems<Item>(first: readonly Item[], second: readonly Item[]): boolean {
  if (first === second) return true;
  let same = first.length === second.length;
  for (let at = 0; same && at < first.length; at++) same = first[at] === second[at];
  return same;
}
