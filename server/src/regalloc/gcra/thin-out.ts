/**
 * The graph has about as many edges as instructions times demand. Where that would be too many, the
 * webs that reach furthest are spilled before any graph is built.
 */
import FlatQueue from 'flatqueue';
import type { AllocationJob } from '../allocator';
import type { LiveRanges } from '../live-ranges';
import { buildPlan } from './build-plan';
import { Caution, coalesce } from './coalesce';
import { findExtents } from './interference';
import type { Spills } from './spills';
import { isCheap, type ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

const mostEdges = 8_000_000;

/** The part of the budget that constants may then hold. */
const constantsShare = 1 / 4;

export function thinOut(
  { program, budget, peakDemand }: AllocationJob,
  facts: ValueFacts,
  spills: Spills,
): void {
  // Above twice the budget, most must spill anyway.
  const tolerable = Math.max(2 * budget, mostEdges / program.values.count);
  if (peakDemand <= tolerable) return;
  const { webs } = coalesce(buildPlan(facts, true), facts, budget, Caution.Careful);
  const all = webs.all();
  const extents = findExtents(webs, all);
  const spillable = [...all].filter(
    (web) => !webs.isConstrained[web] && webs.spillableValues(web).length > 0,
  );
  // Constants need no memory, so most of them leave. A graph full of them takes dozens of rounds.
  const constants = spillable.filter((web) =>
    webs.spillableValues(web).every((value) => isCheap(facts, value)),
  );
  const remade = new Set(findExcess(constants, webs, extents, budget * constantsShare));
  const others = spillable.filter((web) => !remade.has(web));
  for (const web of [...remade, ...findExcess(others, webs, extents, tolerable)]) {
    spills.add(web, webs);
  }
}

/** As linear scan chooses (Poletto and Sarkar, 1999): what ends last leaves. */
function findExcess(
  candidates: readonly Web[],
  webs: Webs,
  extents: LiveRanges,
  tolerable: number,
): Web[] {
  const byEarliestEnd = new FlatQueue<Web>();
  const byLatestEnd = new FlatQueue<Web>();
  const live = new Set<Web>();
  const excess: Web[] = [];
  let units = 0;
  const drop = (web: Web): boolean => {
    if (live.has(web)) units -= webs.width[web];
    return live.delete(web);
  };
  for (const web of candidates) {
    while ((byEarliestEnd.peekValue() ?? Infinity) <= extents.birth(web)) {
      drop(byEarliestEnd.pop() as Web);
    }
    live.add(web);
    units += webs.width[web];
    byEarliestEnd.push(web, extents.death(web));
    byLatestEnd.push(web, -extents.death(web));
    while (units > tolerable) {
      const furthest = byLatestEnd.pop() as Web;
      if (drop(furthest)) excess.push(furthest);
    }
  }
  return excess;
}
