/** Appends an item to the list that a map has for a key, or starts that list. */
export function addToGroup<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Groups items by a key, in the order in which each key first appears. */
export function groupBy<Item>(
  items: readonly Item[],
  key: (item: Item) => string | number,
): Item[][] {
  const groups = new Map<string | number, Item[]>();
  for (const item of items) addToGroup(groups, key(item), item);
  return [...groups.values()];
}

/** The first item with each key. */
export function distinctBy<Item>(
  items: readonly Item[],
  key: (item: Item) => string | number,
): Item[] {
  return groupBy(items, key).map(([first]) => first);
}
