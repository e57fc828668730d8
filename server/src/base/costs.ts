/** Compares two lists of figures, in which an earlier figure outweighs all later ones. Lower is better. */
export function compareCosts(first: readonly number[], second: readonly number[]): number {
  const index = first.findIndex((cost, at) => cost !== second[at]);
  return index < 0 ? 0 : first[index] - second[index];
}
