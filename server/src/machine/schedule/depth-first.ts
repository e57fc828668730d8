/** Orders that finish one expression before they start the next. */
import type { Graph, Node } from './graph';

/**
 * Each final instruction follows what it still needs. With `heaviestFirst`, the operand that needs
 * the most registers is computed first (Sethi and Ullman, 1970); otherwise the earliest.
 */
export function depthFirst({ nodes }: Graph, heaviestFirst: boolean): Node[] {
  const need = new Int32Array(nodes.length);
  const operands = nodes.map(({ index, predecessors }) => {
    const sorted = predecessors.toSorted(
      (a, b) => (heaviestFirst ? need[b.index] - need[a.index] : 0) || a.index - b.index,
    );
    need[index] = sorted.reduce((most, node, held) => Math.max(most, need[node.index] + held), 1);
    return sorted;
  });
  const order: Node[] = [];
  /** By node: how many of its operands have been started. */
  const started = new Int32Array(nodes.length);
  const seen = new Uint8Array(nodes.length);
  const path = nodes.filter(({ successors }) => successors.length === 0).reverse();
  for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
    const operand = operands[node.index].at(started[node.index]++);
    if (operand === undefined) order.push(path.pop() as Node);
    else if (seen[operand.index]++ === 0) path.push(operand);
    if (operand !== undefined) seen[operand.index] = 1;
  }
  return order;
}
