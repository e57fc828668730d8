/** The instructions that keep their place while others move across all of them, in one direction. */
import type { ValueId } from '../../../machine/program';
import type { BlockOrder } from './block-order';
import { type OrderNode, type PerFile } from './block-order';

export class Obstacles {
  readonly nodes: OrderNode[] = [];
  private readonly members = new Set<OrderNode>();
  private readonly read = new Set<ValueId>();
  private readonly written = new Set<ValueId>();
  private readonly spaces = new Set<string | undefined>();
  private hasBarrier = false;
  /** The highest demand among them, with what has moved across them so far. */
  private readonly peak: PerFile = [0, 0];

  constructor(
    private readonly order: BlockOrder,
    private readonly limits: PerFile,
  ) {}

  add(node: OrderNode): void {
    const { effect, space } = node.row;
    this.nodes.push(node);
    this.members.add(node);
    for (const value of node.reads) this.read.add(value);
    for (const value of node.writes) this.written.add(value);
    if (effect === 'read' || effect === 'write') this.spaces.add(space);
    this.hasBarrier ||= effect === 'barrier';
    node.demand.forEach((units, file) => (this.peak[file] = Math.max(this.peak[file], units)));
  }

  /** Like the driver, this keeps loads of writable memory in order among themselves too. */
  blocks({ row: { effect, space }, reads, writes }: OrderNode): boolean {
    if (effect === 'barrier' || effect === 'terminator' || (effect !== 'none' && this.hasBarrier)) {
      return true;
    }
    if ((effect === 'read' || effect === 'write') && this.spaces.has(space)) return true;
    return (
      writes.some((value) => this.read.has(value)) || reads.some((value) => this.written.has(value))
    );
  }

  /**
   * Accounts for nodes that move from above these to below them, unless that takes too many registers.
   * Their results start to live later, and their sources live on.
   */
  letSink(nodes: readonly OrderNode[]): boolean {
    const change: PerFile = [0, 0];
    for (const node of nodes) {
      const growth = this.order.growth(node, (last) => last === node || this.members.has(last));
      growth.forEach((units, file) => (change[file] -= units));
    }
    return this.take(change);
  }

  /** What a node adds to the demand at these by moving from below them to above them. */
  costOfRising(node: OrderNode): PerFile {
    return this.order.growth(node, (last, value) => last === node && !this.read.has(value));
  }

  hasRoomFor(change: PerFile): boolean {
    return change.every(
      (units, file) => units <= 0 || this.peak[file] + units <= this.limits[file],
    );
  }

  take(change: PerFile): boolean {
    if (!this.hasRoomFor(change)) return false;
    change.forEach((units, file) => (this.peak[file] += units));
    return true;
  }
}
