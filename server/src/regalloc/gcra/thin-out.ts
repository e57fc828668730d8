/**
 * The graph has about as many edges as instructions times demand. Where that would be too many, the
 * webs that reach furthest are spilled before any graph is built.
 */
import FlatQueue from 'flatqueue';
import type { AllocationJob } from '../allocator';
import { buildPlan } from './build-plan';
import { spillableValues } from './candidates';
import { Caution, coalesce } from './coalesce';
import { extentOf } from './interference';
import type { Spills } from './spills';
import type { ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

const mostEdges = 8_000_000;

export function thinOut(
  { program, budget, peakDemand }: AllocationJob,
  facts: ValueFacts,
  spills: Spills,
): void {
  // Above twice the budget, most must spill anyway.
  const tolerable = Math.max(2 * budget, mostEdges / program.values.length);
  if (peakDemand <= tolerable) return;
  const { webs } = coalesce(buildPlan(facts, true), facts, budget, Caution.Careful);
  for (const web of findExcess(webs, facts, tolerable)) spills.add(web, webs);
}

/** As linear scan chooses (Poletto and Sarkar, 1999): what ends last leaves. */
function findExcess(webs: Webs, facts: ValueFacts, tolerable: number): Web[] {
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
