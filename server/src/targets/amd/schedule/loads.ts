/**
 * Puts independent work between each load and its first use, as ACO's scheduler does: from above the
 * load to below it, and from below the use to above it. Like loads end up side by side.
 */
import { longestClause } from '../finish/clauses';
import { isMemory, isVectorMemory } from '../isa/timing';
import type { BlockOrder, OrderNode, PerFile } from './block-order';
import { Obstacles } from './obstacles';

/** How far the search for work goes from a load, and how many instructions it moves. */
interface Reach {
  readonly window: number;
  readonly moves: number;
  /** Whether the search above the load ends at a node. */
  readonly stopsAt: (node: OrderNode) => boolean;
}

const isVectorLoad = (node: OrderNode): boolean => isVectorMemory(node) && node.writes.length > 0;
const isLoad = (node: OrderNode): boolean =>
  (isMemory(node) || node.family === 'ds') && node.writes.length > 0 && node.effect !== 'barrier';

function readsResultOf(load: OrderNode, { reads }: OrderNode): boolean {
  for (const result of load.writes) for (const value of reads) if (value === result) return true;
  return false;
}

/** With more waves to cover its stalls, a wave needs less distance to its loads. */
function reachFor(load: OrderNode, waves: number): Reach {
  if (isVectorMemory(load)) {
    return { window: 1024 - 32 * waves, moves: 256 - 8 * waves, stopsAt: () => false };
  }
  if (load.family === 'ds') return { window: 64, moves: 32, stopsAt: isMemory };
  // A descriptor may pass the vector loads just above it, so that its own reader can join them.
  const stopsAt = (node: OrderNode): boolean =>
    load.clause === 'smem'
      ? isVectorMemory(node) && load.position - node.position > 2 * waves
      : isVectorMemory(node) || node.clause === 'smem';
  return { window: 256 - 8 * waves, moves: 128 - 4 * waves, stopsAt };
}

export class LoadScheduler {
  constructor(
    private readonly order: BlockOrder,
    private readonly limits: PerFile,
    private readonly waves: number,
  ) {}

  run(): void {
    for (const load of this.order.nodes.filter(isLoad)) {
      const reach = reachFor(load, this.waves);
      this.delayUse(load, reach, this.startEarly(load, reach));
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
      if (stopsAt(node)) break;
      if (node.clause !== null && node.clause === load.clause) {
        clause = this.joinClause(node, kept.nodes.slice(1), sunk.length);
        break;
      }
      // Moving an earlier load below this one would delay it by as much as this one gains.
      const keepsPlace = isVectorLoad(load) ? isVectorLoad(node) : node.family === 'ds';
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
    const isUse = (node: OrderNode): boolean => readsResultOf(load, node);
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
        (load.family === 'ds' || kept.blocks(node) || isUse(node))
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
