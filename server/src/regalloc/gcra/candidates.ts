/** Which web to give up on when none is sure to find a register. */
import FlatQueue from 'flatqueue';
import { NONE, type ValueId } from '../../machine/program';
import type { LiveRanges } from '../live-ranges';
import type { ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

/** In the order in which they are drawn on. */
export enum Tier {
  Ordinary,
  /** Holds a constrained merge or union. The driver never spills these. */
  LastResort,
  /** Only copies that last for one instruction: spilling gains nothing. */
  Unspillable,
}

export interface Candidate {
  readonly node: number;
  readonly tier: Tier;
  readonly score: number;
  readonly runnerUp: { readonly node: number; readonly score: number } | null;
}

/** The webs that are not plainly colourable. A node is an index into `contested`. */
export interface Contest {
  readonly webs: Webs;
  readonly contested: readonly Web[];
  readonly extents: LiveRanges;
  readonly facts: ValueFacts;
}

/** Uses squared over the length of the live range in instructions, with no term for loop depth. */
function weightOf(web: Web, values: readonly ValueId[], { extents, facts }: Contest): number {
  const uses = values.reduce((sum, value) => sum + facts.uses[value], 0);
  let points = 0;
  for (let at = extents.first(web); at !== NONE; at = extents.next(at)) {
    points += extents.end(at) - extents.start(at);
  }
  return (uses * uses) / (points / 2);
}

interface Shelf {
  readonly tier: Tier;
  readonly limit: number;
  readonly queue: FlatQueue<number>;
}

/**
 * Lowest weight over degree first, but within a tier the highest register limit before that: what
 * is removed last is coloured first, and so gets the low registers that it needs. Tiers come before
 * limits, so an unspillable web is never chosen while a spillable one remains.
 */
export class Candidates {
  private readonly shelves: Shelf[] = [];
  private readonly weights: Float64Array;

  constructor(
    contest: Contest,
    private readonly degrees: Int32Array,
    private readonly isWaiting: (node: number) => boolean,
    ordersByLimit: boolean,
  ) {
    const { webs, contested } = contest;
    this.weights = new Float64Array(contested.length);
    contested.forEach((web, node) => {
      if (!isWaiting(node)) return;
      const values = webs.spillableValues(web);
      const spillable = webs.isConstrained[web] ? Tier.LastResort : Tier.Ordinary;
      const tier = values.length === 0 ? Tier.Unspillable : spillable;
      // Among unspillable webs the narrow ones go first, since they are the easier to place late.
      this.weights[node] =
        tier === Tier.Unspillable ? webs.width[web] ** 2 : weightOf(web, values, contest);
      this.shelfFor(tier, ordersByLimit ? webs.lastStart[web] + webs.width[web] : 0).queue.push(
        node,
        this.scoreOf(node),
      );
    });
    this.shelves.sort((first, second) => first.tier - second.tier || second.limit - first.limit);
  }

  take(): Candidate | null {
    for (const { tier, queue } of this.shelves) {
      const node = this.peek(queue);
      if (node === undefined) continue;
      queue.pop();
      const next = this.peek(queue);
      return {
        node,
        tier,
        score: this.scoreOf(node),
        runnerUp: next === undefined ? null : { node: next, score: this.scoreOf(next) },
      };
    }
    return null;
  }

  private scoreOf(node: number): number {
    // A web that is wider than the budget waits even when it has no neighbours.
    return this.weights[node] / Math.max(1, this.degrees[node]);
  }

  /** Degrees only fall, so scores only rise, and an entry can be corrected when it comes to the top. */
  private peek(queue: FlatQueue<number>): number | undefined {
    for (let node = queue.peek(); node !== undefined; node = queue.peek()) {
      const waiting = this.isWaiting(node);
      if (waiting && queue.peekValue() === this.scoreOf(node)) return node;
      queue.pop();
      if (waiting) queue.push(node, this.scoreOf(node));
    }
    return undefined;
  }

  private shelfFor(tier: Tier, limit: number): Shelf {
    const found = this.shelves.find((shelf) => shelf.tier === tier && shelf.limit === limit);
    return (
      found ?? this.shelves[this.shelves.push({ tier, limit, queue: new FlatQueue<number>() }) - 1]
    );
  }
}
