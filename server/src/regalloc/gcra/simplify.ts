/**
 * Orders the webs for colouring (Chaitin, 1982, with the optimism of Briggs and others, 1994). A web
 * whose neighbours cannot block all of its places is removed, one-register webs before wider ones;
 * when there is none, a spill candidate is.
 */
import { IntList } from '../../base/int-list';
import { roundUp } from '../../ops/bits';
import { Candidates, type Contest, Tier } from './candidates';
import { buildGraph, DegreeBounds, findExtents, type Graph } from './interference';
import type { ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

export interface Choice {
  readonly score: number;
  readonly runnerUp: { readonly web: Web; readonly score: number } | null;
  readonly lastResort: boolean;
}

export interface Simplified {
  /** To be coloured from the end. */
  readonly stack: IntList<Web>;
  readonly choices: Map<Web, Choice>;
  /** What was left when no candidate remained; empty when the whole graph was removed. */
  stuck: Web[];
}

export interface SimplifyRules {
  readonly mayUseLastResort: boolean;
  readonly ordersByLimit: boolean;
}

export function simplify(webs: Webs, facts: ValueFacts, rules: SimplifyRules): Simplified {
  const narrow = facts.program.files[facts.file].unitsPerRegister;
  const all = webs.all();
  const extents = findExtents(webs, all);
  const bounds = new DegreeBounds(webs, all, extents, narrow);
  const outcome: Simplified = { stack: new IntList(all.length), choices: new Map(), stuck: [] };

  // Most webs are short and plainly colourable. They go at once, and the graph never holds them.
  const contested: Web[] = [];
  for (let at = all.length - 1; at >= 0; at--) {
    const web = all[at];
    const isPlain =
      !webs.isFixed[web] && webs.width[web] <= narrow && bounds.of(web) < degreeLimit(webs, web);
    if (isPlain) outcome.stack.push(web);
    else contested.push(web);
  }
  if (contested.some((web) => !webs.isFixed[web])) {
    removeContested({ webs, contested, extents, facts }, rules, outcome);
  }
  return outcome;
}

/** The units that a neighbour takes from a web: each aligned place that it can touch, whole. */
function relativeDegree({ width, alignment }: Webs, neighbour: Web, web: Web): number {
  const bothAligned = alignment[neighbour] >= width[neighbour] && alignment[web] >= width[web];
  const reach = bothAligned ? width[neighbour] : width[neighbour] + width[web] - 1;
  return alignment[web] === 1 ? reach : roundUp(reach, alignment[web]);
}

function degreeLimit({ lastStart, alignment }: Webs, web: Web): number {
  return (Math.floor(lastStart[web] / alignment[web]) + 1) * alignment[web];
}

/** The graph while its nodes are removed. Fixed ones stay. */
class ShrinkingGraph {
  readonly degrees: Int32Array;
  /** By node: whether its neighbours can still block all of its places. */
  readonly waiting: Uint8Array;
  private readonly webs: Webs;
  private readonly contested: readonly Web[];
  /** The width of a web that takes one register. */
  private readonly narrow: number;
  private readonly graph: Graph;
  private readonly limits: Int32Array;
  /** The nodes that no longer wait, in the order in which they came to that. */
  private readonly narrowReady = { nodes: [] as number[], next: 0 };
  private readonly wideReady = { nodes: [] as number[], next: 0 };

  constructor({ webs, contested, extents, facts }: Contest) {
    this.webs = webs;
    this.contested = contested;
    this.narrow = facts.program.files[facts.file].unitsPerRegister;
    const { neighbours, first, count } = (this.graph = buildGraph(
      contested,
      extents,
      webs.plan.origins.length,
    ));
    this.limits = new Int32Array(contested.length);
    this.degrees = new Int32Array(contested.length);
    this.waiting = new Uint8Array(contested.length);
    contested.forEach((web, node) => {
      if (webs.isFixed[web]) return;
      let degree = 0;
      for (let at = first[node], end = at + count[node]; at < end; at++) {
        degree += relativeDegree(webs, contested[neighbours[at]], web);
      }
      this.degrees[node] = degree;
      this.limits[node] = degreeLimit(webs, web);
      if (degree < this.limits[node]) this.release(node);
      else this.waiting[node] = 1;
    });
  }

  /** Removes nodes onto `stack` until all that are left are waiting. */
  removeReady(stack: IntList<Web>): void {
    const { narrowReady, wideReady } = this;
    for (;;) {
      const ready = narrowReady.next < narrowReady.nodes.length ? narrowReady : wideReady;
      if (ready.next === ready.nodes.length) return;
      this.remove(ready.nodes[ready.next++], stack);
    }
  }

  remove(node: number, stack: IntList<Web>): void {
    const { webs, contested, waiting, degrees, limits } = this;
    const { neighbours, first, count } = this.graph;
    const web = contested[node];
    waiting[node] = 0;
    stack.push(web);
    for (let at = first[node], end = at + count[node]; at < end; at++) {
      const other = neighbours[at];
      if (!waiting[other]) continue;
      degrees[other] -= relativeDegree(webs, web, contested[other]);
      if (degrees[other] < limits[other]) this.release(other);
    }
  }

  private release(node: number): void {
    this.waiting[node] = 0;
    (this.webs.width[this.contested[node]] <= this.narrow
      ? this.narrowReady
      : this.wideReady
    ).nodes.push(node);
  }
}

function removeContested(
  contest: Contest,
  { mayUseLastResort, ordersByLimit }: SimplifyRules,
  outcome: Simplified,
): void {
  const { webs, contested } = contest;
  const graph = new ShrinkingGraph(contest);
  const isWaiting = (node: number): boolean => graph.waiting[node] === 1;
  graph.removeReady(outcome.stack);
  const candidates = new Candidates(contest, graph.degrees, isWaiting, ordersByLimit);
  for (let candidate = candidates.take(); candidate; candidate = candidates.take()) {
    const { node, tier, score, runnerUp } = candidate;
    const lastResort = tier === Tier.LastResort;
    if (lastResort && !mayUseLastResort) {
      outcome.stuck = contested.filter((web, other) => isWaiting(other) || webs.isFixed[web]);
      return;
    }
    const rival = runnerUp && { web: contested[runnerUp.node], score: runnerUp.score };
    outcome.choices.set(contested[node], { score, runnerUp: rival, lastResort });
    graph.remove(node, outcome.stack);
    graph.removeReady(outcome.stack);
  }
}
