/** One block's instructions in an order that is being changed, with the demand after each. */
import type { FileAnalyses } from '../../../machine/demand';
import type { MachineBlock } from '../../../machine/program';
import { SCALAR, VECTOR } from '../hardware';
import type { OrderNode, ValueNotes } from './nodes';

export class BlockOrder {
  readonly nodes: OrderNode[];

  /** It starts entered. */
  constructor(
    private readonly block: MachineBlock,
    private readonly analyses: FileAnalyses,
    private readonly notes: ValueNotes,
  ) {
    this.nodes = block.instructions.map((id, position) => notes.createNode(id, position));
    this.enter();
    for (const node of this.nodes) this.findUnread(node);
    this.measure(0, this.nodes.length);
  }

  /** Makes the shared notes this block's. */
  enter(): void {
    const { lastReaders, listed } = this.notes;
    for (const node of this.nodes) {
      for (let at = node.firstWrite; at < node.end; at++) lastReaders[listed.at(at)] = node;
    }
    for (const analysis of this.analyses) {
      if (!analysis) continue;
      const liveOut = analysis.liveness.liveOut[this.block.id];
      for (let at = 0; at < liveOut.length; at++) lastReaders[liveOut[at]] = null;
    }
  }

  /** Puts the nodes from `start` on in this new order. */
  reorder(start: number, nodes: readonly OrderNode[]): void {
    for (let offset = 0; offset < nodes.length; offset++) this.place(nodes[offset], start + offset);
    this.update(start, start + nodes.length);
  }

  /** Moves one node up to an earlier position. */
  raise(node: OrderNode, position: number): void {
    const from = node.position;
    for (let at = from; at > position; at--) this.place(this.nodes[at - 1], at);
    this.place(node, position);
    this.update(position, from + 1);
  }

  private place(node: OrderNode, position: number): void {
    this.nodes[position] = node;
    node.position = position;
  }

  private update(start: number, end: number): void {
    const { lastReaders, listed } = this.notes;
    for (let position = start; position < end; position++) {
      const node = this.nodes[position];
      for (let at = node.firstRead; at < node.end; at++) {
        const last = lastReaders[listed.at(at)];
        if (last && last.position < position) lastReaders[listed.at(at)] = node;
      }
    }
    this.measure(start, end);
  }

  private findUnread(node: OrderNode): void {
    const { notes } = this;
    for (let at = node.firstWrite; at < node.firstRead; at++) {
      const value = notes.listed.at(at);
      if (notes.lastReaders[value] !== node) continue;
      const unread = { vector: node.unread.vector, scalar: node.unread.scalar };
      notes.count(unread, value, 1);
      node.unread = unread;
    }
  }

  private measure(start: number, end: number): void {
    const { notes, nodes } = this;
    const { lastReaders, listed } = notes;
    for (let position = start; position < end; position++) {
      const node = nodes[position];
      const before = position > 0 ? nodes[position - 1] : null;
      node.vector = before ? before.vector - before.unread.vector : this.liveIn(VECTOR);
      node.scalar = before ? before.scalar - before.unread.scalar : this.liveIn(SCALAR);
      for (let at = node.firstWrite; at < node.firstRead; at++) notes.count(node, listed.at(at), 1);
      for (let at = node.firstRead; at < node.end; at++) {
        if (lastReaders[listed.at(at)] === node) notes.count(node, listed.at(at), -1);
      }
    }
  }

  private liveIn(file: number): number {
    return this.analyses[file]?.demand.atEntry[this.block.id] ?? 0;
  }
}
