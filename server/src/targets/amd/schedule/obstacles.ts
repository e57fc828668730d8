import type { BlockOrder, OrderNode, PerFile } from './block-order';

/**
 * The instructions that keep their place while others move across all of them, in one direction. They are
 * marked in the order's shared notes, so only the newest `Obstacles` may be asked about a move.
 */
export class Obstacles {
  readonly nodes: OrderNode[] = [];
  private readonly number: number;
  private readonly spaces: (string | undefined)[] = [];
  private hasBarrier = false;
  /** The highest demand among them, with what has moved across them so far. */
  private readonly peak: PerFile = { vector: 0, scalar: 0 };

  constructor(
    private readonly order: BlockOrder,
    private readonly limits: PerFile,
  ) {
    this.number = ++order.notes.obstaclesMade;
  }

  add(node: OrderNode): void {
    const { number, peak } = this;
    const { readBy, writtenBy } = this.order.notes;
    const { effect, space, demand } = node;
    this.nodes.push(node);
    node.obstacles = number;
    for (const value of node.reads) readBy[value] = number;
    for (const value of node.writes) writtenBy[value] = number;
    if (isOrdered(node) && !this.spaces.includes(space)) this.spaces.push(space);
    this.hasBarrier ||= effect === 'barrier';
    peak.vector = Math.max(peak.vector, demand.vector);
    peak.scalar = Math.max(peak.scalar, demand.scalar);
  }

  /** Like the driver, this keeps loads of writable memory in order among themselves too. */
  blocks(node: OrderNode): boolean {
    const { effect, space, reads, writes } = node;
    if (effect === 'barrier' || effect === 'terminator' || (effect !== 'none' && this.hasBarrier)) {
      return true;
    }
    if (isOrdered(node) && this.spaces.includes(space)) return true;
    const { readBy, writtenBy } = this.order.notes;
    for (const value of writes) if (readBy[value] === this.number) return true;
    for (const value of reads) if (writtenBy[value] === this.number) return true;
    return false;
  }

  /**
   * Accounts for nodes that move from above these to below them, unless that takes too many registers.
   * Their results start to live later, and their sources live on.
   */
  letSink(nodes: readonly OrderNode[]): boolean {
    const { order } = this;
    const change = { vector: 0, scalar: 0 };
    for (const node of nodes) {
      order.countResults(change, node, -1);
      for (const value of node.reads) {
        const last = order.notes.lastReaders[value];
        if (last === node || last?.obstacles === this.number) order.count(change, value, 1);
      }
    }
    return this.take(change);
  }

  /** What a node adds to the demand at these by moving from below them to above them. */
  costOfRising(node: OrderNode): PerFile {
    const { order } = this;
    const { lastReaders, readBy } = order.notes;
    const cost = { vector: 0, scalar: 0 };
    order.countResults(cost, node, 1);
    for (const value of node.reads) {
      if (lastReaders[value] === node && readBy[value] !== this.number) {
        order.count(cost, value, -1);
      }
    }
    return cost;
  }

  hasRoomFor({ vector, scalar }: PerFile): boolean {
    const { peak, limits } = this;
    return (
      (vector <= 0 || peak.vector + vector <= limits.vector) &&
      (scalar <= 0 || peak.scalar + scalar <= limits.scalar)
    );
  }

  take(change: PerFile): boolean {
    if (!this.hasRoomFor(change)) return false;
    this.peak.vector += change.vector;
    this.peak.scalar += change.scalar;
    return true;
  }
}

function isOrdered({ effect }: OrderNode): boolean {
  return effect === 'read' || effect === 'write';
}
