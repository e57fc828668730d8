/** An order that finishes one expression before it starts the next. */
import type { Graph, Node } from './graph';

/**
 * Each final instruction follows what it still needs, and the operand that needs the most registers
 * is computed first (Sethi and Ullman, 1970).
 */
export function depthFirst({ nodes }: Graph): Node[] {
  const need = new Int32Array(nodes.length);
  const operands = nodes.map(({ index, predecessors }) => {
    const sorted = predecessors.toSorted(
      (a, b) => need[b.index] - need[a.index] || a.index - b.index,
    );
    need[index] = sorted.reduce((most, node, held) => Math.max(most, need[node.index] + held), 1);
    return sorted;
  });
  const order: Node[] = [];
  /** By node: how many of its operands have been looked at. */
  const visited = new Int32Array(nodes.length);
  const seen = new Uint8Array(nodes.length);
  const path = nodes.filter(({ successors }) => successors.length === 0).reverse();
  for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
    const operand = operands[node.index].at(visited[node.index]++);
    if (operand === undefined) {
      order.push(node);
      path.pop();
    } else if (!seen[operand.index]) {
      seen[operand.index] = 1;
      path.push(operand);
    }
  }
  return order;
}
