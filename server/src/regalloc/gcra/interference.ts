/** The interference graph, which simplify needs for degrees and nothing else. */
import type { Plan, Ranges } from './plan';
import type { Web } from './webs';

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

/** When any lane of a web is live. */
export function extentOf(web: Web, plan: Plan): Ranges {
  const lanes = web.lanes ?? [plan.ranges[web.temporaries[0]] as Ranges];
  if (lanes.length === 1 && lanes[0].length === 2) return lanes[0];
  const all: [number, number][] = [];
  for (const lane of lanes) {
    for (let at = 0; at < lane.length; at += 2) all.push([lane[at], lane[at + 1]]);
  }
  if (lanes.length > 1) all.sort((first, second) => first[0] - second[0]);
  const extent: Ranges = [];
  for (const [start, end] of all) {
    const last = extent.length - 1;
    if (last > 0 && start < extent[last] + smallestHole) extent[last] = Math.max(extent[last], end);
    else extent.push(start, end);
  }
  return extent;
}

/** For each extent, the total size of those that overlap it. One that does so twice counts twice. */
export function boundOverlaps(
  extents: readonly Ranges[],
  sizes: readonly number[],
  pointCount: number,
): Float64Array {
  const startedBefore = new Float64Array(pointCount + 2);
  const endedBy = new Float64Array(pointCount + 2);
  extents.forEach((extent, node) => {
    for (let at = 0; at < extent.length; at += 2) {
      startedBefore[extent[at] + 1] += sizes[node];
      endedBy[extent[at + 1]] += sizes[node];
    }
  });
  for (let point = 1; point < startedBefore.length; point++) {
    startedBefore[point] += startedBefore[point - 1];
    endedBy[point] += endedBy[point - 1];
  }
  const bounds = new Float64Array(extents.length);
  extents.forEach((extent, node) => {
    for (let at = 0; at < extent.length; at += 2) {
      bounds[node] += startedBefore[extent[at + 1]] - endedBy[extent[at]] - sizes[node];
    }
  });
  return bounds;
}

export function buildGraph(extents: readonly Ranges[]): Graph {
  const pieces: { node: number; start: number; end: number }[] = [];
  extents.forEach((extent, node) => {
    for (let at = 0; at < extent.length; at += 2) {
      pieces.push({ node, start: extent[at], end: extent[at + 1] });
    }
  });
  pieces.sort((first, second) => first.start - second.start);
  const nodes = Int32Array.from(pieces.map(({ node }) => node));
  // A piece overlaps the later ones that start before it ends, and those come in one run.
  const runEnds = pieces.map(({ end }, index) => {
    let stop = index + 1;
    while (stop < pieces.length && pieces[stop].start < end) stop++;
    return stop;
  });

  const first = new Int32Array(extents.length + 1);
  runEnds.forEach((stop, index) => {
    first[nodes[index] + 1] += stop - index - 1;
    for (let other = index + 1; other < stop; other++) first[nodes[other] + 1]++;
  });
  for (let node = 0; node < extents.length; node++) first[node + 1] += first[node];
  const neighbours = new Int32Array(first[extents.length]);
  const next = first.slice();
  runEnds.forEach((stop, index) => {
    const node = nodes[index];
    for (let other = index + 1; other < stop; other++) {
      neighbours[next[node]++] = nodes[other];
      neighbours[next[nodes[other]]++] = node;
    }
  });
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
