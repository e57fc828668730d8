/**
 * Fills the stalls between dependent instructions with later ones that are ready. ACO does this after
 * allocation, which has spread the values over all the registers that cost no occupancy. Our
 * allocators pack them, so here it comes first, and may use those same registers.
 */
import { counterOf } from '../finish/waits';
import { Clock, isVectorMemory, memoryCycles } from '../isa/timing';
import type { BlockOrder, OrderNode, PerFile } from './block-order';
import { Obstacles } from './obstacles';

/** How many instructions ahead it looks. */
const window = 16;

const accessFamilies = new Set([...counterOf.keys(), 'exp']);

function cyclesToResult(node: OrderNode): number {
  if (node.family === 'smem') return memoryCycles.cached;
  if (node.family === 'ds') return memoryCycles.shared;
  return isVectorMemory(node) ? memoryCycles.vector : 0;
}

export class Interleaver {
  private readonly clock: Clock;
  private readonly readyAt: Int32Array;

  constructor(
    private readonly order: BlockOrder,
    private readonly limits: PerFile,
    issues: number,
  ) {
    this.clock = new Clock(issues);
    this.readyAt = order.notes.readyAt;
  }

  run(): void {
    const { order, clock, readyAt } = this;
    const { nodes } = order;
    order.enter();
    for (let position = 0; position < nodes.length; position++) {
      const node = this.soonestFrom(position);
      if (node.position > position) {
        const moved = nodes.slice(position, node.position + 1);
        for (let at = moved.length - 1; at > 0; at--) moved[at] = moved[at - 1];
        moved[0] = node;
        order.reorder(position, moved);
      }
      const done = clock.issue(node.timing, this.sourcesReady(node)) + cyclesToResult(node);
      for (const value of node.writes) readyAt[value] = done;
    }
    for (const { writes } of nodes) for (const value of writes) readyAt[value] = 0;
  }

  /** Accesses stay where the load scheduler put them, so the search ends at one. */
  private soonestFrom(position: number): OrderNode {
    const { nodes } = this.order;
    const end = Math.min(nodes.length, position + window);
    let best = nodes[position];
    let soonest = this.startOf(best);
    if (soonest === this.clock.cycle) return best;
    const passed = new Obstacles(this.order, this.limits);
    for (let at = position; at < end && soonest > this.clock.cycle; at++) {
      const node = nodes[at];
      if (accessFamilies.has(node.family)) break;
      const start = passed.blocks(node) ? soonest : this.startOf(node);
      if (start < soonest && passed.hasRoomFor(passed.costOfRising(node))) {
        best = node;
        soonest = start;
      }
      passed.add(node);
    }
    return best;
  }

  private startOf(node: OrderNode): number {
    return this.clock.earliest(node.timing, this.sourcesReady(node));
  }

  private sourcesReady({ reads }: OrderNode): number {
    let cycle = 0;
    for (const value of reads) cycle = Math.max(cycle, this.readyAt[value]);
    return cycle;
  }
}
