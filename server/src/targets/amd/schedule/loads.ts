/**
 * Puts independent work between each load and its first use, as ACO's scheduler does: from above the
 * load to below it, and from below the use to above it. Like loads end up side by side.
 */
import { longestClause } from '../finish/clauses';
import { isVectorMemory } from '../isa/timing';
import type { BlockOrder } from './block-order';
import { type OrderNode, type PerFile } from './block-order';
import { Obstacles } from './obstacles';

/** How far the search for work goes from a load, and how many instructions it moves. */
interface Reach {
  readonly window: number;
  readonly moves: number;
  /** Whether the search above the load ends at a node. */
  readonly stopsAt: (node: OrderNode, load: OrderNode) => boolean;
}

const isMemory = ({ row }: OrderNode): boolean => row.family === 'smem' || isVectorMemory(row);
const isVectorLoad = ({ row, writes }: OrderNode): boolean =>
  isVectorMemory(row) && writes.length > 0;

/** With more waves to cover its stalls, a wave needs less distance to its loads. */
function reachFor({ row, writes }: OrderNode, waves: number): Reach | null {
  if (writes.length === 0 || row.effect === 'barrier') return null;
  if (isVectorMemory(row)) {
    return { window: 1024 - 32 * waves, moves: 256 - 8 * waves, stopsAt: () => false };
  }
  if (row.family === 'ds') return { window: 64, moves: 32, stopsAt: isMemory };
  if (row.family !== 'smem') return null;
  // A descriptor may pass the vector loads just above it, so that its own reader can join them.
  const stopsAt = (node: OrderNode, load: OrderNode): boolean =>
    load.clause === 'smem'
      ? isVectorMemory(node.row) && load.position - node.position > 2 * waves
      : isVectorMemory(node.row) || node.clause === 'smem';
  return { window: 256 - 8 * waves, moves: 128 - 4 * waves, stopsAt };
}

export class LoadScheduler {
  constructor(
    private readonly order: BlockOrder,
    private readonly limits: PerFile,
    private readonly waves: number,
  ) {}

  run(): void {
    for (const node of [...this.order.nodes]) {
      const reach = reachFor(node, this.waves);
      if (reach) this.delayUse(node, reach, this.startEarly(node, reach));
    }
  }

  /** Returns how many instructions it moved. */
  private startEarly(load: OrderNode, { window, moves, stopsAt }: Reach): number {
    const { nodes } = this.order;
    const kept = new Obstacles(this.order, this.limits);
    kept.add(load);
    const sunk: OrderNode[] = [];
    let start = load.position;
    let clause: OrderNode[] = [];
    while (start > 0 && sunk.length < moves && load.position - start < window) {
      const node = nodes[start - 1];
      if (stopsAt(node, load)) break;
      if (node.clause !== null && node.clause === load.clause) {
        clause = this.joinClause(node, kept.nodes.slice(1), sunk.length);
        break;
      }
      // Moving an earlier load below this one would delay it by as much as this one gains.
      const keepsPlace = isVectorLoad(load) ? isVectorLoad(node) : node.row.family === 'ds';
      if (!keepsPlace && !kept.blocks(node) && kept.letSink([node])) sunk.push(node);
      else kept.add(node);
      start--;
    }
    if (sunk.length + clause.length === 0) return 0;
    this.order.reorder(start - clause.length, [
      ...kept.nodes.slice(1).reverse(),
      ...clause,
      load,
      ...sunk.reverse(),
    ]);
    return sunk.length;
  }

  /** The run of like loads that ends at `last`, if it can move down across `between`; otherwise nothing. */
  private joinClause(last: OrderNode, between: readonly OrderNode[], gained: number): OrderNode[] {
    if (between.length >= this.waves + gained) return [];
    const { nodes } = this.order;
    let first = last.position;
    while (
      first > 0 &&
      nodes[first - 1].clause === last.clause &&
      last.position - first < longestClause
    ) {
      first--;
    }
    const clause = nodes.slice(first, last.position + 1);
    const crossed = new Obstacles(this.order, this.limits);
    for (const node of between) crossed.add(node);
    const feedsLoad = clause.some((node) => crossed.blocks(node));
    return !feedsLoad && crossed.letSink(clause) ? clause : [];
  }

  private delayUse(load: OrderNode, { window, moves }: Reach, moved: number): void {
    const { nodes } = this.order;
    const end = Math.min(nodes.length, load.position + window);
    let position = load.position + 1 + moved;
    const isUse = ({ reads }: OrderNode): boolean =>
      reads.some((value) => load.writes.includes(value));
    while (position < end && position - load.position <= moves && !isUse(nodes[position])) {
      position++;
    }
    const firstUse = position;
    const kept = new Obstacles(this.order, this.limits);
    const risen: OrderNode[] = [];
    for (; position < end && firstUse - load.position + risen.length <= moves; position++) {
      const node = nodes[position];
      // Stop at the next access, since the instructions beyond it are needed to cover its own
      // latency.
      if (
        !isVectorLoad(load) &&
        isMemory(node) &&
        (load.row.family === 'ds' || kept.blocks(node) || isUse(node))
      ) {
        break;
      }
      if (isUse(node) || kept.blocks(node)) kept.add(node);
      else if (kept.take(kept.costOfRising(node))) risen.push(node);
      else break;
    }
    if (risen.length > 0) this.order.reorder(firstUse, [...risen, ...kept.nodes]);
  }
}
