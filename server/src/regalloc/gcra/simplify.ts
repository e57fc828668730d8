/**
 * Orders the webs for colouring (Chaitin, with Briggs's optimism). A web whose neighbours cannot
 * block all of its places is removed, one-register webs before wider ones; when there is none, a
 * spill candidate is.
 */
import { roundUp } from '../../ops/bits';
import { Candidates, Tier } from './candidates';
import { boundOverlaps, buildGraph, extentOf } from './interference';
import type { Plan, Ranges } from './plan';
import type { ValueFacts } from './value-facts';
import type { Web } from './webs';

export interface Choice {
  readonly score: number;
  readonly runnerUp: { readonly web: Web; readonly score: number } | null;
  readonly lastResort: boolean;
}

export interface Simplified {
  /** To be coloured from the end. */
  readonly stack: Web[];
  readonly choices: Map<Web, Choice>;
  /** What was left when no candidate remained; empty when the whole graph was removed. */
  stuck: Web[];
}

export function simplify(
  webs: readonly Web[],
  plan: Plan,
  facts: ValueFacts,
  mayUseLastResort: boolean,
): Simplified {
  const narrow = facts.program.files[facts.file].unitsPerRegister;
  const extents = webs.map((web) => extentOf(web, plan));
  const bounds = boundOverlaps(
    extents,
    webs.map(({ width }) => roundUp(width, narrow)),
    plan.origins.length,
  );
  const outcome: Simplified = { stack: [], choices: new Map(), stuck: [] };

  // Most webs are short and plainly colourable. They go at once, and the graph never holds them.
  const isPlain = (web: Web, node: number): boolean =>
    !web.fixed && web.width <= narrow && bounds[node] < degreeLimit(web);
  const contested: Web[] = [];
  const contestedExtents: Ranges[] = [];
  for (let node = webs.length - 1; node >= 0; node--) {
    if (isPlain(webs[node], node)) {
      outcome.stack.push(webs[node]);
    } else {
      contested.push(webs[node]);
      contestedExtents.push(extents[node]);
    }
  }
  removeContested(contested, contestedExtents, facts, mayUseLastResort, outcome);
  return outcome;
}

/** The units that a neighbour takes from a web: each aligned place that it can touch, whole. */
function relativeDegree(neighbour: Web, web: Web): number {
  const bothAligned = neighbour.alignment >= neighbour.width && web.alignment >= web.width;
  const reach = bothAligned ? neighbour.width : neighbour.width + web.width - 1;
  return web.alignment === 1 ? reach : roundUp(reach, web.alignment);
}

function degreeLimit({ lastStart, alignment }: Web): number {
  return (Math.floor(lastStart / alignment) + 1) * alignment;
}

function removeContested(
  webs: readonly Web[],
  extents: readonly Ranges[],
  facts: ValueFacts,
  mayUseLastResort: boolean,
  outcome: Simplified,
): void {
  const narrow = facts.program.files[facts.file].unitsPerRegister;
  const { neighbours, first, count } = buildGraph(extents);
  const degrees = new Int32Array(webs.length);
  const limits = Int32Array.from(webs.map(degreeLimit));
  const waiting = new Uint8Array(webs.length);
  const ready = [
    { nodes: [] as number[], next: 0 },
    { nodes: [] as number[], next: 0 },
  ];
  const release = (node: number): void => {
    waiting[node] = 0;
    ready[webs[node].width <= narrow ? 0 : 1].nodes.push(node);
  };
  const remove = (node: number): void => {
    const web = webs[node];
    outcome.stack.push(web);
    for (let at = first[node], end = at + count[node]; at < end; at++) {
      const other = neighbours[at];
      if (waiting[other] && (degrees[other] -= relativeDegree(web, webs[other])) < limits[other])
        release(other);
    }
  };
  webs.forEach((web, node) => {
    if (web.fixed) return;
    for (let at = first[node], end = at + count[node]; at < end; at++)
      degrees[node] += relativeDegree(webs[neighbours[at]], web);
    if (degrees[node] < limits[node]) release(node);
    else waiting[node] = 1;
  });

  let candidates: Candidates | undefined;
  for (;;) {
    const queue = ready.find(({ nodes, next }) => next < nodes.length);
    if (queue) {
      remove(queue.nodes[queue.next++]);
      continue;
    }
    candidates ??= new Candidates(webs, extents, facts, degrees, (node) => waiting[node] === 1);
    const candidate = candidates.take();
    if (!candidate) return;
    const { node, tier, score, runnerUp } = candidate;
    if (tier === Tier.LastResort && !mayUseLastResort) {
      outcome.stuck = webs.filter((web, other) => waiting[other] || web.fixed);
      return;
    }
    const rival = runnerUp && { web: webs[runnerUp.node], score: runnerUp.score };
    outcome.choices.set(webs[node], {
      score,
      runnerUp: rival,
      lastResort: tier === Tier.LastResort,
    });
    waiting[node] = 0;
    remove(node);
  }
}
