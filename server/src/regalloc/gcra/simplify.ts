/**
 * Orders the webs for colouring (Chaitin, 1982, with the optimism of Briggs and others, 1994). A web
 * whose neighbours cannot block all of its places is removed, one-register webs before wider ones;
 * when there is none, a spill candidate is.
 */
import { roundUp } from '../../ops/bits';
import { Candidates, Tier } from './candidates';
import { boundOverlaps, buildGraph, extentOf, type Graph } from './interference';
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
  if (contested.length > 0) {
    removeContested(contested, contestedExtents, facts, mayUseLastResort, outcome);
  }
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

/** The graph while its nodes are removed. A node is an index into `webs`; fixed ones stay. */
class ShrinkingGraph {
  readonly degrees: Int32Array;
  /** By node: whether its neighbours can still block all of its places. */
  readonly waiting: Uint8Array;
  private readonly graph: Graph;
  private readonly limits: Int32Array;
  /** The nodes that no longer wait, in the order in which they came to that. */
  private readonly narrowReady = { nodes: [] as number[], next: 0 };
  private readonly wideReady = { nodes: [] as number[], next: 0 };

  constructor(
    private readonly webs: readonly Web[],
    extents: readonly Ranges[],
    private readonly narrow: number,
  ) {
    const { neighbours, first, count } = (this.graph = buildGraph(extents));
    this.limits = Int32Array.from(webs.map(degreeLimit));
    this.degrees = new Int32Array(webs.length);
    this.waiting = new Uint8Array(webs.length);
    webs.forEach((web, node) => {
      if (web.fixed) return;
      for (let at = first[node], end = at + count[node]; at < end; at++) {
        this.degrees[node] += relativeDegree(webs[neighbours[at]], web);
      }
      if (this.degrees[node] < this.limits[node]) this.release(node);
      else this.waiting[node] = 1;
    });
  }

  /** Removes nodes onto `stack` until all that are left are waiting. */
  removeReady(stack: Web[]): void {
    const { narrowReady, wideReady } = this;
    for (;;) {
      const ready = narrowReady.next < narrowReady.nodes.length ? narrowReady : wideReady;
      if (ready.next === ready.nodes.length) return;
      this.remove(ready.nodes[ready.next++], stack);
    }
  }

  remove(node: number, stack: Web[]): void {
    const { webs, waiting, degrees, limits } = this;
    const { neighbours, first, count } = this.graph;
    const web = webs[node];
    waiting[node] = 0;
    stack.push(web);
    for (let at = first[node], end = at + count[node]; at < end; at++) {
      const other = neighbours[at];
      if (!waiting[other]) continue;
      degrees[other] -= relativeDegree(web, webs[other]);
      if (degrees[other] < limits[other]) this.release(other);
    }
  }

  private release(node: number): void {
    this.waiting[node] = 0;
    (this.webs[node].width <= this.narrow ? this.narrowReady : this.wideReady).nodes.push(node);
  }
}

function removeContested(
  webs: readonly Web[],
  extents: readonly Ranges[],
  facts: ValueFacts,
  mayUseLastResort: boolean,
  outcome: Simplified,
): void {
  const graph = new ShrinkingGraph(webs, extents, facts.program.files[facts.file].unitsPerRegister);
  const isWaiting = (node: number): boolean => graph.waiting[node] === 1;
  graph.removeReady(outcome.stack);
  const candidates = new Candidates(webs, extents, facts, graph.degrees, isWaiting);
  for (let candidate = candidates.take(); candidate; candidate = candidates.take()) {
    const { node, tier, score, runnerUp } = candidate;
    const lastResort = tier === Tier.LastResort;
    if (lastResort && !mayUseLastResort) {
      outcome.stuck = webs.filter((web, other) => isWaiting(other) || web.fixed);
      return;
    }
    const rival = runnerUp && { web: webs[runnerUp.node], score: runnerUp.score };
    outcome.choices.set(webs[node], { score, runnerUp: rival, lastResort });
    graph.remove(node, outcome.stack);
    graph.removeReady(outcome.stack);
  }
}
