/**
 * The graph has about as many edges as instructions times demand. Where that would be too many, the
 * webs that reach furthest are spilled before any graph is built.
 */
import FlatQueue from 'flatqueue';
import { spillableValues } from './candidates';
import { extentOf } from './interference';
import type { ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

const mostEdges = 8_000_000;

/** The demand up to which the graph is built as it is. Above twice the budget, most must spill anyway. */
export function tolerableDemand(budget: number, valueCount: number): number {
  return Math.max(2 * budget, mostEdges / valueCount);
}

export function findExcess(webs: Webs, facts: ValueFacts, tolerable: number): Web[] {
  const byEarliestEnd = new FlatQueue<Web>();
  const byLatestEnd = new FlatQueue<Web>();
  const live = new Set<Web>();
  const excess: Web[] = [];
  let units = 0;
  const drop = (web: Web): boolean => {
    if (live.has(web)) units -= web.width;
    return live.delete(web);
  };
  for (const web of webs.all()) {
    if (web.constrained || spillableValues(web, facts).length === 0) continue;
    const extent = extentOf(web, webs.plan);
    while ((byEarliestEnd.peekValue() ?? Infinity) <= extent[0]) drop(byEarliestEnd.pop() as Web);
    live.add(web);
    units += web.width;
    byEarliestEnd.push(web, extent[extent.length - 1]);
    byLatestEnd.push(web, -extent[extent.length - 1]);
    while (units > tolerable) {
      const furthest = byLatestEnd.pop() as Web;
      if (drop(furthest)) excess.push(furthest);
    }
  }
  return excess;
}
