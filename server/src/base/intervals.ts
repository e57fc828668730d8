/** Sets of points, for a union of live ranges. */

/** Half-open intervals, flat and ascending: start, end, start, end. */
export type Intervals = number[];

/** The index of the start of the first interval that ends after a point. */
function firstEndingAfter(intervals: Intervals, point: number): number {
  let low = 0;
  let high = intervals.length >> 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (intervals[2 * middle + 1] > point) high = middle;
    else low = middle + 1;
  }
  return 2 * low;
}

export function overlap(first: Intervals, second: Intervals): boolean {
  if (first.length > second.length) return overlap(second, first);
  for (let at = 0; at < first.length; at += 2) {
    const index = firstEndingAfter(second, first[at]);
    if (index < second.length && second[index] < first[at + 1]) return true;
  }
  return false;
}

/** The two must not overlap. It is fastest when what is added lies near the end. */
export function insertAll(into: Intervals, added: Intervals): void {
  for (let at = 0; at < added.length; at += 2) {
    const index = firstEndingAfter(into, added[at]);
    if (index === into.length) into.push(added[at], added[at + 1]);
    else into.splice(index, 0, added[at], added[at + 1]);
  }
}
