/** The index of the last item that starts at or before a position; 0 when none does. */
export function lastStartingBy<Item>(
  sorted: readonly Item[],
  position: number,
  startOf: (item: Item) => number,
): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (startOf(sorted[middle]) <= position) low = middle;
    else high = middle - 1;
  }
  return low;
}
