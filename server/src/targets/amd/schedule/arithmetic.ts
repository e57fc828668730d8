/**
 * Fills the stalls between dependent instructions with later ones that are ready. ACO does this after
 * allocation, which has spread the values over all the registers that cost no occupancy. Our
 * allocators pack them, so here it comes first, and may use those same registers.
 */
import type { ValueId } from '../../../machine/program';
import { counterOf } from '../finish/waits';
import type { Row } from '../isa/row';
import { Clock, isVectorMemory, memoryCycles, timingOf } from '../isa/timing';
import type { BlockOrder } from './block-order';
import { type OrderNode, type PerFile } from './block-order';
import { Obstacles } from './obstacles';

/** How many instructions ahead it looks. */
const window = 16;

const isAccess = ({ row }: OrderNode): boolean =>
  counterOf[row.family] !== undefined || row.family === 'exp';

function cyclesToResult(row: Row): number {
  if (row.family === 'smem') return memoryCycles.cached;
  if (row.family === 'ds') return memoryCycles.shared;
  return isVectorMemory(row) ? memoryCycles.vector : 0;
}

export function interleaveArithmetic(order: BlockOrder, limits: PerFile, issues: number): void {
  const { nodes } = order;
  const clock = new Clock(issues);
  const readyAt = new Map<ValueId, number>();
  const sourcesReady = ({ reads }: OrderNode): number =>
    reads.reduce((cycle, value) => Math.max(cycle, readyAt.get(value) ?? 0), 0);
  const startOf = (node: OrderNode): number =>
    clock.earliest(timingOf(node.row), sourcesReady(node));

  /** Accesses stay where the load scheduler put them, so the search ends at one. */
  function soonestFrom(position: number): OrderNode {
    const passed = new Obstacles(order, limits);
    let best = nodes[position];
    for (const node of nodes.slice(position, position + window)) {
      if (isAccess(node) || startOf(best) === clock.cycle) break;
      const isBetter = startOf(node) < startOf(best) && !passed.blocks(node);
      if (isBetter && passed.hasRoomFor(passed.costOfRising(node))) best = node;
      passed.add(node);
    }
    return best;
  }

  for (let position = 0; position < nodes.length; position++) {
    const node = startOf(nodes[position]) === clock.cycle ? nodes[position] : soonestFrom(position);
    if (node.position > position) {
      order.reorder(position, [node, ...nodes.slice(position, node.position)]);
    }
    const done = clock.issue(timingOf(node.row), sourcesReady(node)) + cyclesToResult(node.row);
    for (const value of node.writes) readyAt.set(value, done);
  }
}
