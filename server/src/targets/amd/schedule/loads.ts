/**
 * Puts independent work between each load and its first use, as ACO's scheduler does: from above the
 * load to below it, and from below the use to above it. Like loads end up side by side.
 */
import { longestClause } from '../finish/clauses';
import { isMemory, isVectorMemory } from '../isa/timing';
import type { BlockOrder } from './block-order';
import { hasResults, type OrderNode, type PerFile, type ValueNotes } from './nodes';
import { Obstacles } from './obstacles';

/** How far the search for work goes from a load, and how many instructions it moves. */
interface Reach {
  readonly window: number;
  readonly moves: number;
}

const isVectorLoad = (node: OrderNode): boolean => isVectorMemory(node) && hasResults(node);
const isLoad = (node: OrderNode): boolean =>
  (isMemory(node) || node.family === 'ds') && hasResults(node) && node.effect !== 'barrier';

/** With more waves to cover its stalls, a wave needs less distance to its loads. */
function reachFor(load: OrderNode, waves: number): Reach {
  if (isVectorMemory(load)) return { window: 1024 - 32 * waves, moves: 256 - 8 * waves };
  if (load.family === 'ds') return { window: 64, moves: 32 };
  return { window: 256 - 8 * waves, moves: 128 - 4 * waves };
}

/** Whether the search above a load ends at a node. */
function stopsAt(node: OrderNode, load: OrderNode, waves: number): boolean {
  if (isVectorMemory(load)) return false;
  if (load.family === 'ds') return isMemory(node);
  // A descriptor may pass the vector loads just above it, so that its own reader can join them.
  return load.clause === 'smem'
    ? isVectorMemory(node) && load.position - node.position > 2 * waves
    : isVectorMemory(node) || node.clause === 'smem';
}

export class LoadScheduler {
  private readonly obstacles: Obstacles;

  constructor(
    private readonly notes: ValueNotes,
    limits: PerFile,
    private readonly waves: number,
  ) {
    this.obstacles = new Obstacles(notes, limits);
  }

  /** The order must be the one that was entered last. */
  run(order: BlockOrder): void {
    for (const load of order.nodes.filter(isLoad)) {
      const reach = reachFor(load, this.waves);
      this.delayUse(order, load, reach, this.startEarly(order, load, reach));
    }
  }

  /** Returns how many instructions it moved. */
  private startEarly(order: BlockOrder, load: OrderNode, { window, moves }: Reach): number {
    const { nodes } = order;
    const obstacles = this.obstacles.clear();
    obstacles.add(load);
    const kept: OrderNode[] = [];
    const sunk: OrderNode[] = [];
    let start = load.position;
    let clause: OrderNode[] = [];
    while (start > 0 && sunk.length < moves && load.position - start < window) {
      const node = nodes[start - 1];
      if (stopsAt(node, load, this.waves)) break;
      if (node.clause !== null && node.clause === load.clause) {
        if (kept.length < this.waves + sunk.length) clause = this.joinClause(nodes, node, kept);
        break;
      }
      // Moving an earlier load below this one would delay it by as much as this one gains.
      const keepsPlace = isVectorLoad(load) ? isVectorLoad(node) : node.family === 'ds';
      if (!keepsPlace && !obstacles.blocks(node) && obstacles.letSink([node])) sunk.push(node);
      else {
        obstacles.add(node);
        kept.push(node);
      }
      start--;
    }
    if (sunk.length + clause.length === 0) return 0;
    order.reorder(start - clause.length, kept.reverse().concat(clause, [load], sunk.reverse()));
    return sunk.length;
  }

  /** The run of like loads that ends at `last`, if it can move down across `between`; otherwise nothing. */
  private joinClause(
    nodes: readonly OrderNode[],
    last: OrderNode,
    between: readonly OrderNode[],
  ): OrderNode[] {
    let first = last.position;
    while (
      first > 0 &&
      nodes[first - 1].clause === last.clause &&
      last.position - first < longestClause
    ) {
      first--;
    }
    const clause = nodes.slice(first, last.position + 1);
    const crossed = this.obstacles.clear();
    for (const node of between) crossed.add(node);
    const feedsLoad = clause.some((node) => crossed.blocks(node));
    return !feedsLoad && crossed.letSink(clause) ? clause : [];
  }

  private delayUse(
    order: BlockOrder,
    load: OrderNode,
    { window, moves }: Reach,
    moved: number,
  ): void {
    const { notes } = this;
    const { nodes } = order;
    const end = Math.min(nodes.length, load.position + window);
    let position = load.position + 1 + moved;
    while (
      position < end &&
      position - load.position <= moves &&
      !notes.readsResultOf(load, nodes[position])
    ) {
      position++;
    }
    const firstUse = position;
    const obstacles = this.obstacles.clear();
    const kept: OrderNode[] = [];
    const risen: OrderNode[] = [];
    for (; position < end && firstUse - load.position + risen.length <= moves; position++) {
      const node = nodes[position];
      const mustStay = obstacles.blocks(node) || notes.readsResultOf(load, node);
      // Stop at the next access, since the instructions beyond it are needed to cover its own
      // latency.
      if (!isVectorLoad(load) && isMemory(node) && (load.family === 'ds' || mustStay)) break;
      if (mustStay) {
        obstacles.add(node);
        kept.push(node);
      } else if (obstacles.letRise(node)) risen.push(node);
      else break;
    }
    if (risen.length > 0) order.reorder(firstUse, risen.concat(kept));
  }
}
