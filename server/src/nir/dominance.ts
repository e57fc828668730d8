/** Which blocks every path from the entry to a block must pass through. */
import type { Block, NirFunction } from './shader';

const UNREACHED = -1;

/**
 * Dominance over blocks by number, for NIR and the machine IR alike: Cooper, Harvey and Kennedy's
 * "A simple, fast dominance algorithm". Control flow is structured, so a block comes after all of
 * its predecessors but those on back edges, and one sweep is enough.
 */
export class DominatorTree {
  /** By block: its immediate dominator. The first block is its own. */
  readonly parent: Int32Array;
  private readonly depth: Int32Array;
  /**
   * A higher ancestor, chosen so that any other is a logarithmic number of steps away (Myers, "An
   * applicative random-access stack", 1983).
   */
  private readonly jump: Int32Array;

  constructor(count: number, predecessorsOf: (block: number) => readonly number[]) {
    this.parent = new Int32Array(count).fill(UNREACHED, 1);
    this.depth = new Int32Array(count);
    this.jump = new Int32Array(count);
    for (let block = 1; block < count; block++) {
      let common = UNREACHED;
      for (const other of predecessorsOf(block)) {
        if (!this.reaches(other)) continue;
        common = common === UNREACHED ? other : this.commonDominator(common, other);
      }
      if (common !== UNREACHED) this.attach(block, common);
    }
  }

  reaches(block: number): boolean {
    return this.parent[block] !== UNREACHED;
  }

  /** A dominator comes before its blocks, so the later of two is the one to climb. */
  commonDominator(one: number, other: number): number {
    while (one !== other) {
      if (one > other) one = this.climbTowards(one, other);
      else other = this.climbTowards(other, one);
    }
    return one;
  }

  /** False when either block is not reached. */
  dominates(above: number, below: number): boolean {
    if (!this.reaches(below)) return false;
    if (above === 0) return true;
    while (below > above) below = this.climbTowards(below, above);
    return below === above;
  }

  private climbTowards(block: number, earlier: number): number {
    return this.jump[block] >= earlier ? this.jump[block] : this.parent[block];
  }

  private attach(block: number, parent: number): void {
    const { depth, jump } = this;
    const far = jump[parent];
    this.parent[block] = parent;
    depth[block] = depth[parent] + 1;
    jump[block] = depth[parent] - depth[far] === depth[far] - depth[jump[far]] ? jump[far] : parent;
  }
}

export interface Dominance {
  /** A block dominates itself. No path reaches an unreachable block, so every block dominates it. */
  dominates(above: Block, below: Block): boolean;
}

export function computeDominance({ blocks }: NirFunction): Dominance {
  const tree = new DominatorTree(blocks.length, (block) =>
    blocks[block].predecessors.map(({ index }) => index),
  );
  return {
    dominates: (above, below) =>
      !tree.reaches(below.index) || tree.dominates(above.index, below.index),
  };
}
