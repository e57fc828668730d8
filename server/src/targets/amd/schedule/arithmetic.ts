/**
 * Fills the stalls between dependent instructions with later ones that are ready. ACO does this after
 * allocation, which has spread the values over all the registers that cost no occupancy. Our
 * allocators pack them, so here it comes first, and may use those same registers.
 */
import { counterOf } from '../finish/waits';
import { Clock, isVectorMemory, memoryCycles } from '../isa/timing';
import type { BlockOrder } from './block-order';
import type { OrderNode, PerFile, ValueNotes } from './nodes';
import { Obstacles } from './obstacles';

/** How many instructions ahead it looks. */
const window = 16;

const isAccess = (node: OrderNode): boolean => counterOf(node) !== null || node.family === 'exp';

function cyclesToResult(node: OrderNode): number {
  if (node.family === 'smem') return memoryCycles.cached;
  if (node.family === 'ds') return memoryCycles.shared;
  return isVectorMemory(node) ? memoryCycles.vector : 0;
}

export class Interleaver {
  private readonly passed: Obstacles;
  private readonly clock: Clock;

  constructor(
    private readonly notes: ValueNotes,
    limits: PerFile,
    issues: number,
  ) {
    this.passed = new Obstacles(notes, limits);
    this.clock = new Clock(issues);
  }

  run(order: BlockOrder): void {
    const { clock } = this;
    const { readyAt, listed } = this.notes;
    const { nodes } = order;
    order.enter();
    clock.reset();
    for (let position = 0; position < nodes.length; position++) {
      const node = this.soonestFrom(nodes, position);
      if (node.position > position) order.raise(node, position);
      const done = clock.issue(node.timing, this.sourcesReady(node)) + cyclesToResult(node);
      for (let at = node.firstWrite; at < node.firstRead; at++) readyAt[listed.at(at)] = done;
    }
    for (const { firstWrite, firstRead } of nodes) {
      for (let at = firstWrite; at < firstRead; at++) readyAt[listed.at(at)] = 0;
    }
  }

  /** Accesses stay where the load scheduler put them, so the search ends at one. */
  private soonestFrom(nodes: readonly OrderNode[], position: number): OrderNode {
    const { passed, clock } = this;
    const end = Math.min(nodes.length, position + window);
    let best = nodes[position];
    let soonest = this.startOf(best);
    if (soonest === clock.cycle || isAccess(best)) return best;
    passed.clear().add(best);
    for (let at = position + 1; at < end && soonest > clock.cycle; at++) {
      const node = nodes[at];
      if (isAccess(node)) break;
      const start = passed.blocks(node) ? soonest : this.startOf(node);
      if (start < soonest && passed.hasRoomToRise(node)) {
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

  private sourcesReady({ firstRead, end }: OrderNode): number {
    const { readyAt, listed } = this.notes;
    let cycle = 0;
    for (let at = firstRead; at < end; at++) cycle = Math.max(cycle, readyAt[listed.at(at)]);
    return cycle;
  }
}
