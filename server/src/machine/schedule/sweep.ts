/**
 * List scheduling for low demand, from either end of a block. Seen from either end, a value opens at
 * the first instruction that touches it and closes at the last, so one routine does both.
 */
import type { Graph, Node, Tracked } from './graph';

export type Direction = 'down' | 'up';

/** How many ready instructions a choice by merit looks at, which keeps it linear. */
const mostConsidered = 48;

/**
 * An instruction that opens no more than it closes goes as soon as it is ready. When there is
 * none, the next of `guide` goes; or with `byMerit`, the one that brings most nearer to closing.
 */
export function sweep(
  graph: Graph,
  guide: readonly Node[],
  direction: Direction,
  byMerit: boolean,
): Node[] {
  const down = direction === 'down';
  const order = new Sweep(graph, down, down ? guide : guide.toReversed()).run(byMerit);
  return down ? order : order.reverse();
}

class Sweep {
  /** By node: how many others it still waits for, and -1 once it is placed. */
  private readonly waiting: Int32Array;
  /** By value: how many nodes have yet to touch it, with one more if it never closes. */
  private readonly remaining: Int32Array;
  private readonly open: Uint8Array;
  private readonly free: Node[] = [];
  /** Nodes that became ready or touch a value that opened, the latest last. */
  private readonly recent: Node[] = [];
  private readonly order: Node[] = [];

  constructor(
    { nodes, values }: Graph,
    private readonly down: boolean,
    private readonly guide: readonly Node[],
  ) {
    this.waiting = new Int32Array(nodes.length);
    this.remaining = new Int32Array(values.length);
    this.open = new Uint8Array(values.length);
    for (const { index, predecessors, successors } of nodes) {
      this.waiting[index] = (down ? predecessors : successors).length;
    }
    for (const { index, nodes: touchers, liveIn, liveOut } of values) {
      this.remaining[index] = touchers.length + Number(down ? liveOut : liveIn);
      this.open[index] = Number(down ? liveIn : liveOut);
    }
  }

  run(byMerit: boolean): Node[] {
    const { guide, waiting, free, order } = this;
    for (let index = guide.length - 1; index >= 0; index--) this.offer(guide[index]);
    let next = 0;
    while (order.length < guide.length) {
      while (waiting[guide[next].index] < 0) next++;
      const node = free.pop() ?? (byMerit ? this.mostDeserving(guide[next]) : guide[next]);
      if (waiting[node.index] === 0) this.place(node);
    }
    return order;
  }

  private offer(node: Node): void {
    if (this.waiting[node.index] !== 0) return;
    let growth = 0;
    for (const { index, weight } of node.values) {
      if (!this.open[index]) growth += weight;
      if (this.remaining[index] === 1) growth -= weight;
    }
    (growth <= 0 ? this.free : this.recent).push(node);
  }

  private mostDeserving(fallback: Node): Node {
    const { recent, waiting } = this;
    const start = Math.max(0, recent.length - mostConsidered);
    let best = fallback;
    let least = this.burden(fallback);
    let kept = start;
    for (let index = start; index < recent.length; index++) {
      const node = recent[index];
      if (waiting[node.index] !== 0) continue;
      recent[kept++] = node;
      const burden = this.burden(node);
      if (burden >= least) continue;
      best = node;
      least = burden;
    }
    recent.length = kept;
    return best;
  }

  /** What a node opens, less its share in closing each value that is open. */
  private burden(node: Node): number {
    let burden = 0;
    for (const { index, weight } of node.values) {
      burden += this.open[index] ? -weight / this.remaining[index] : weight;
    }
    return burden;
  }

  private place(node: Node): void {
    this.waiting[node.index] = -1;
    this.order.push(node);
    for (const value of node.values) this.touch(value);
    const unblocked = this.down ? node.successors : node.predecessors;
    for (const other of unblocked) if (--this.waiting[other.index] === 0) this.offer(other);
  }

  private touch({ index, nodes }: Tracked): void {
    const changes = --this.remaining[index] === 1 || !this.open[index];
    this.open[index] = 1;
    if (changes) for (const node of nodes) this.offer(node);
  }
}
