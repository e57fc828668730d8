/** The interference graph, which simplify needs for degrees and nothing else. */
import type { Intervals } from '../../base/intervals';
import { NONE } from '../../machine/program';
import { roundUp } from '../../ops/bits';
import { LiveRanges, NEVER } from '../live-ranges';
import type { Web, Webs } from './webs';

/**
 * Shorter holes in a live range are closed. That can only raise a degree, and it stops each small
 * block from making all the edges between the values around it again.
 */
const smallestHole = 16;

export interface Graph {
  /** The neighbours of node `n` run from `first[n]` for `count[n]` entries. */
  readonly neighbours: Int32Array;
  readonly first: Int32Array;
  readonly count: Int32Array;
}

/** By web: when any of its units is occupied. */
export function findExtents(webs: Webs, all: Int32Array): LiveRanges {
  const { ranges, values } = webs.plan;
  const extents = new LiveRanges(values.length);
  for (let at = 0; at < all.length; at++) {
    const web = all[at];
    const occupancy = webs.occupancyOf(web);
    if (occupancy) {
      addOccupancy(extents, web, occupancy);
      continue;
    }
    for (let interval = ranges.first(web); interval !== NONE; interval = ranges.next(interval)) {
      addToExtent(extents, web, ranges.start(interval), ranges.end(interval));
    }
  }
  return extents;
}

/** Merges the units' lists, each of which is in order. */
function addOccupancy(extents: LiveRanges, web: Web, occupancy: readonly Intervals[]): void {
  const taken = occupancy.map(() => 0);
  for (;;) {
    let earliest = NONE;
    let start = NEVER;
    for (let unit = 0; unit < occupancy.length; unit++) {
      if (taken[unit] === occupancy[unit].length || occupancy[unit][taken[unit]] >= start) continue;
      earliest = unit;
      start = occupancy[unit][taken[unit]];
    }
    if (earliest === NONE) return;
    addToExtent(extents, web, start, occupancy[earliest][taken[earliest] + 1]);
    taken[earliest] += 2;
  }
}

function addToExtent(extents: LiveRanges, web: Web, start: number, end: number): void {
  const last = extents.last(web);
  if (last !== NONE && start < extents.end(last) + smallestHole) extents.lengthen(last, end);
  else extents.append(web, start, end);
}

/** An upper bound on each web's degree, without a graph. A neighbour that overlaps it twice counts twice. */
export class DegreeBounds {
  /** By point: the total size of the intervals that start before it, and of those that end by it. */
  private readonly startedBefore: Int32Array;
  private readonly endedBy: Int32Array;

  /** A web takes whole registers, which have `unitsPerRegister` units. */
  constructor(
    private readonly webs: Webs,
    all: Int32Array,
    private readonly extents: LiveRanges,
    private readonly unitsPerRegister: number,
  ) {
    const points = webs.plan.origins.length + 2;
    const startedBefore = (this.startedBefore = new Int32Array(points));
    const endedBy = (this.endedBy = new Int32Array(points));
    for (let at = 0; at < all.length; at++) {
      const size = this.sizeOf(all[at]);
      for (
        let interval = extents.first(all[at]);
        interval !== NONE;
        interval = extents.next(interval)
      ) {
        startedBefore[extents.start(interval) + 1] += size;
        endedBy[extents.end(interval)] += size;
      }
    }
    for (let point = 1; point < points; point++) {
      startedBefore[point] += startedBefore[point - 1];
      endedBy[point] += endedBy[point - 1];
    }
  }

  of(web: Web): number {
    const { extents } = this;
    let bound = 0;
    for (let interval = extents.first(web); interval !== NONE; interval = extents.next(interval)) {
      bound +=
        this.startedBefore[extents.end(interval)] -
        this.endedBy[extents.start(interval)] -
        this.sizeOf(web);
    }
    return bound;
  }

  private sizeOf(web: Web): number {
    return roundUp(this.webs.width[web], this.unitsPerRegister);
  }
}

/** The intervals of all nodes by their start. Each overlaps the later ones up to before its `runEnds`. */
interface Pieces {
  readonly nodes: Int32Array;
  readonly runEnds: Int32Array;
}

function sortPieces(webs: readonly Web[], extents: LiveRanges, pointCount: number): Pieces {
  /** By point: how many pieces start before it. */
  const before = new Int32Array(pointCount + 2);
  for (const web of webs) {
    for (let interval = extents.first(web); interval !== NONE; interval = extents.next(interval)) {
      before[extents.start(interval) + 1]++;
    }
  }
  for (let point = 1; point < before.length; point++) before[point] += before[point - 1];
  const nextPlace = before.slice();
  const nodes = new Int32Array(before[before.length - 1]);
  const runEnds = new Int32Array(nodes.length);
  webs.forEach((web, node) => {
    for (let interval = extents.first(web); interval !== NONE; interval = extents.next(interval)) {
      const place = nextPlace[extents.start(interval)]++;
      nodes[place] = node;
      runEnds[place] = before[extents.end(interval)];
    }
  });
  return { nodes, runEnds };
}

/** A node is an index into `webs`. */
export function buildGraph(webs: readonly Web[], extents: LiveRanges, pointCount: number): Graph {
  const { nodes, runEnds } = sortPieces(webs, extents, pointCount);
  const first = new Int32Array(webs.length + 1);
  const runsEnding = new Int32Array(nodes.length + 1);
  for (let piece = 0, openRuns = 0; piece < nodes.length; piece++, openRuns++) {
    openRuns -= runsEnding[piece];
    first[nodes[piece] + 1] += openRuns + runEnds[piece] - piece - 1;
    runsEnding[runEnds[piece]]++;
  }
  for (let node = 0; node < webs.length; node++) first[node + 1] += first[node];
  const neighbours = new Int32Array(first[webs.length]);
  const next = first.slice();
  for (let piece = 0; piece < nodes.length; piece++) {
    const node = nodes[piece];
    for (let other = piece + 1, end = runEnds[piece]; other < end; other++) {
      neighbours[next[node]++] = nodes[other];
      neighbours[next[nodes[other]]++] = node;
    }
  }
  return { neighbours, first, count: removeRepeats(neighbours, first) };
}

function removeRepeats(neighbours: Int32Array, first: Int32Array): Int32Array {
  const count = new Int32Array(first.length - 1);
  const seenFor = new Int32Array(count.length).fill(-1);
  for (let node = 0; node < count.length; node++) {
    let kept = first[node];
    for (let at = first[node]; at < first[node + 1]; at++) {
      const neighbour = neighbours[at];
      if (seenFor[neighbour] === node) continue;
      seenFor[neighbour] = node;
      neighbours[kept++] = neighbour;
    }
    count[node] = kept - first[node];
  }
  return count;
}
