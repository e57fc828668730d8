/** A text of `count` pieces, one to a line. */
export function lines(count: number, line: (index: number) => string) {
  return Array.from({ length: count }, (_, index) => line(index)).join('\n');
}
