import type { OrderNode, PerFile, ValueNotes } from './nodes';

/**
 * The instructions that keep their place while others move across all of them, in one direction. They are
 * marked in the shared notes, so only the `Obstacles` that was cleared last may be asked about a move.
 */
export class Obstacles {
  private number = 0;
  private spaces: readonly (string | undefined)[] = noSpaces;
  private hasBarrier = false;
  /** The highest demand among them, with what has moved across them so far. */
  private readonly peak: PerFile = { vector: 0, scalar: 0 };
  /** What the move that was last asked about would add to that. */
  private readonly change: PerFile = { vector: 0, scalar: 0 };

  constructor(
    private readonly notes: ValueNotes,
    private readonly limits: PerFile,
  ) {}

  /** Starts a new set. Call it before the first `add` too. */
  clear(): this {
    this.number = ++this.notes.obstaclesMade;
    this.spaces = noSpaces;
    this.hasBarrier = false;
    this.peak.vector = this.peak.scalar = 0;
    return this;
  }

  add(node: OrderNode): void {
    const { number, peak } = this;
    const { readBy, writtenBy, listed } = this.notes;
    node.obstacles = number;
    for (let at = node.firstWrite; at < node.firstRead; at++) writtenBy[listed.at(at)] = number;
    for (let at = node.firstRead; at < node.end; at++) readBy[listed.at(at)] = number;
    if (isOrdered(node) && !this.spaces.includes(node.space)) {
      this.spaces = [...this.spaces, node.space];
    }
    this.hasBarrier ||= node.effect === 'barrier';
    peak.vector = Math.max(peak.vector, node.vector);
    peak.scalar = Math.max(peak.scalar, node.scalar);
  }

  /** Like the driver, this keeps loads of writable memory in order among themselves too. */
  blocks(node: OrderNode): boolean {
    const { effect, firstWrite, firstRead, end } = node;
    if (effect === 'barrier' || effect === 'terminator' || (effect !== 'none' && this.hasBarrier)) {
      return true;
    }
    if (isOrdered(node) && this.spaces.includes(node.space)) return true;
    const { number } = this;
    const { readBy, writtenBy, listed } = this.notes;
    for (let at = firstWrite; at < firstRead; at++) {
      if (readBy[listed.at(at)] === number) return true;
    }
    for (let at = firstRead; at < end; at++) if (writtenBy[listed.at(at)] === number) return true;
    return false;
  }

  /**
   * Accounts for nodes that move from above these to below them, unless that takes too many registers.
   * Their results start to live later, and their sources live on.
   */
  letSink(nodes: readonly OrderNode[]): boolean {
    const { notes, change } = this;
    change.vector = change.scalar = 0;
    for (const node of nodes) {
      notes.countResults(change, node, -1);
      for (let at = node.firstRead; at < node.end; at++) {
        const value = notes.listed.at(at);
        const last = notes.lastReaders[value];
        if (last === node || last?.obstacles === this.number) notes.count(change, value, 1);
      }
    }
    return this.takeChange();
  }

  /** The same, for a node that moves from below these to above them. */
  letRise(node: OrderNode): boolean {
    this.weighRising(node);
    return this.takeChange();
  }

  hasRoomToRise(node: OrderNode): boolean {
    this.weighRising(node);
    return this.hasRoom();
  }

  private weighRising(node: OrderNode): void {
    const { notes, change } = this;
    change.vector = change.scalar = 0;
    notes.countResults(change, node, 1);
    for (let at = node.firstRead; at < node.end; at++) {
      const value = notes.listed.at(at);
      if (notes.lastReaders[value] === node && notes.readBy[value] !== this.number) {
        notes.count(change, value, -1);
      }
    }
  }

  private hasRoom(): boolean {
    const { peak, limits, change } = this;
    return (
      (change.vector <= 0 || peak.vector + change.vector <= limits.vector) &&
      (change.scalar <= 0 || peak.scalar + change.scalar <= limits.scalar)
    );
  }

  private takeChange(): boolean {
    if (!this.hasRoom()) return false;
    this.peak.vector += this.change.vector;
    this.peak.scalar += this.change.scalar;
    return true;
  }
}

const noSpaces: readonly string[] = [];

function isOrdered({ effect }: OrderNode): boolean {
  return effect === 'read' || effect === 'write';
}
