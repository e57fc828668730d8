/** Which blocks every path from the entry to a block must pass through. */
import type { Block, NirFunction } from './shader';

export interface Dominance {
  /** A block dominates itself. No path reaches an unreachable block, so every block dominates it. */
  dominates(above: Block, below: Block): boolean;
  isReachable(block: Block): boolean;
  /** Null for the entry and for an unreachable block. */
  immediateDominator(block: Block): Block | null;
}

const unreachable = -1;

/**
 * Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm". Control flow is structured, so
 * text order puts a block after all but its back edges, and one sweep is enough.
 */
export function computeDominance(owner: NirFunction): Dominance {
  const { blocks } = owner;
  const parent = new Int32Array(blocks.length).fill(unreachable);
  parent[0] = 0;
  for (let index = 1; index < blocks.length; index++) {
    const { predecessors } = blocks[index];
    let common = unreachable;
    // From the last, so that the many exits of one loop share a single walk up the tree.
    for (let edge = predecessors.length - 1; edge >= 0; edge--) {
      let other = predecessors[edge].index;
      if (other >= index || parent[other] === unreachable) continue;
      if (common === unreachable) common = other;
      while (common !== other) {
        if (common > other) common = parent[common];
        else other = parent[other];
      }
    }
    parent[index] = common;
  }

  // A block's subtree takes the `size` places from its own in a walk of the tree.
  const size = new Int32Array(blocks.length).fill(1);
  for (let index = blocks.length - 1; index > 0; index--) {
    if (parent[index] !== unreachable) size[parent[index]] += size[index];
  }
  const place = new Int32Array(blocks.length);
  const taken = new Int32Array(blocks.length).fill(1);
  for (let index = 1; index < blocks.length; index++) {
    const above = parent[index];
    if (above === unreachable) continue;
    place[index] = place[above] + taken[above];
    taken[above] += size[index];
  }

  return {
    dominates({ index: above }, { index: below }) {
      if (parent[below] === unreachable) return true;
      const offset = place[below] - place[above];
      return parent[above] !== unreachable && offset >= 0 && offset < size[above];
    },
    isReachable: ({ index }) => parent[index] !== unreachable,
    immediateDominator: ({ index }) =>
      index === 0 || parent[index] === unreachable ? null : blocks[parent[index]],
  };
}
