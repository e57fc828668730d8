/**
 * Coalescing, as a preference. Before assignment, each cluster of related values has registers
 * reserved for its live ranges, the most constrained first. These are the values' homes, and a
 * reservation is called a promise. Assignment gives a value its home when that is free, and fits
 * all other values into the gaps between the promises.
 */
import { NONE, PADDING, type ValueId } from '../../machine/program';
import { NEVER } from '../live-ranges';
import { Timeline } from '../timeline';
import { Affinities, type Tuple } from './affinities';
import { type Cluster, ClusterBuilder, lowestBase, type Piece } from './clusters';
import { readTime } from './flow';
import type { SpillPlan } from './spill-plan';
import type { Steps } from './steps';

/**
 * A poor choice of register tends to cost a copy later. These estimate how many: for a value that
 * is not in its home, and for one that is still live when its register is promised to another.
 */
const awayFromHome = 0.9;
const inTheWay = 0.5;
/**
 * Long gaps between promises should be kept for long live ranges, so among equal choices the
 * tightest fit wins. The penalty grows with the unused part of the gap, towards `looseFit`, and is
 * half of that when `halfLoose` time steps are unused.
 */
const looseFit = 0.1;
const halfLoose = 64;

export class Homes {
  /** By value: a unit, or `NONE`. */
  readonly of: Int32Array;
  /** The highest unit that is ever promised, plus one. */
  reach = 0;
  private readonly timeline: Timeline;
  /** By unit: the last answer of `nextPromise`, which holds until that time has passed. */
  private readonly upcoming: Int32Array;
  private readonly affinities: Affinities;

  constructor(
    private readonly steps: Steps,
    private readonly plan: SpillPlan,
    private readonly bound: number,
  ) {
    this.of = new Int32Array(steps.program.values.count).fill(NONE);
    this.timeline = new Timeline(bound, 2 * steps.flow.positions);
    this.upcoming = new Int32Array(bound).fill(NONE);
    const affinities = (this.affinities = new Affinities(steps));
    const leaves = (value: ValueId): number => this.leaves(value);
    const builder = new ClusterBuilder(steps, affinities, leaves, this.of, bound);
    for (const tuple of affinities.tuples.sort(hardestFirst)) {
      if (!tuple.settled) this.place(builder.fromTuple(tuple));
    }
    for (const phis of steps.flow.phis) {
      for (const { result } of phis) {
        if (this.of[result] !== NONE || !steps.isRead(result)) continue;
        if (leaves(result) > steps.ranges.birth(result)) this.place(builder.fromValue(result));
      }
    }
  }

  /** The copies that it is likely to cost to put a value at `unit` from `time` on. */
  misfit(value: ValueId, unit: number, time: number): number {
    const home = this.of[value];
    if (home === unit) return 0;
    const cost = this.misfitUntil(unit, this.steps.size[value], time, this.stays(value, time));
    return (home === NONE ? 0 : awayFromHome) + cost;
  }

  /** The part of that which comes from the promises to others. */
  misfitUntil(unit: number, size: number, time: number, until: number): number {
    let promised = this.nextPromise(unit, time);
    if (size > 1) promised = Math.min(promised, this.nextPromise(unit + 1, time));
    const gap = promised - until;
    const looseness = looseFit * (1 - halfLoose / (halfLoose + Math.abs(gap)));
    return (gap > 0 ? 0 : inTheWay) + looseness;
  }

  /** Until when a value keeps the register that it gets at `time`. */
  stays(value: ValueId, time: number): number {
    const leaves = this.leaves(value);
    return leaves < time ? time : Math.min(leaves, this.steps.lastLive(value));
  }

  /** The answer is cached, so callers must ask in order of time. */
  private nextPromise(unit: number, time: number): number {
    if (unit >= this.bound) return NEVER;
    if (this.upcoming[unit] < time) {
      this.upcoming[unit] = this.timeline.nextTaken(unit, time) ?? NEVER;
    }
    return this.upcoming[unit];
  }

  private leaves(value: ValueId): number {
    return readTime(this.plan.firstEviction[value]);
  }

  private place(cluster: Cluster): void {
    const base = this.chooseBase(cluster);
    if (base === null) return;
    const fitting = cluster.pieces.filter((piece) => this.fits(piece, base + piece.offset));
    for (const piece of fitting) this.promise(piece, base + piece.offset);
    this.spread(fitting.filter(({ kind }) => kind === 'life'));
  }

  /** Offers each value's home to its partners in phis and ties, past the end of its cluster. */
  private spread(homed: Piece[]): void {
    for (const { value, size } of homed) {
      for (let wish = this.affinities.of[value]; wish !== null; wish = wish.next) {
        const { tuple, partner, time } = wish;
        if (tuple !== null || this.of[partner] !== NONE) continue;
        if (time > Math.min(this.leaves(value), this.leaves(partner))) continue;
        const piece: Piece = { kind: 'life', value: partner, offset: 0, size, time };
        if (!this.fits(piece, this.of[value])) continue;
        this.promise(piece, this.of[value]);
        homed.push(piece);
      }
    }
  }

  private promise(piece: Piece, unit: number): void {
    if (piece.kind === 'life') this.of[piece.value] = unit;
    this.reach = Math.max(this.reach, unit + piece.size);
    this.everyInterval(piece, unit, take);
  }

  private chooseBase({ pieces, fixed, low, high, modulus, residue }: Cluster): number | null {
    if (fixed !== NONE) return fixed + high <= this.bound ? fixed : null;
    const anchors = pieces.filter((piece) => this.isAnchor(piece));
    let best: number | null = null;
    let least = Infinity;
    const first = lowestBase(low, modulus, residue);
    for (let base = first; base + high <= this.bound && least > 0; base += modulus) {
      let cost = 0;
      for (const { value, offset } of anchors) if (this.of[value] !== base + offset) cost++;
      for (let index = 0; index < pieces.length && cost < least; index++) {
        if (!this.fits(pieces[index], base + pieces[index].offset)) cost++;
      }
      if (cost >= least) continue;
      best = base;
      least = cost;
    }
    return best;
  }

  /** Whether a piece stands for a value that already has a home at its time. */
  private isAnchor({ kind, value, time }: Piece): boolean {
    if (kind === 'life' || value === PADDING) return false;
    return this.of[value] !== NONE && time <= this.leaves(value);
  }

  private fits(piece: Piece, unit: number): boolean {
    const { value, size } = piece;
    if (this.isAnchor(piece) && this.of[value] === unit) return true;
    if (value !== PADDING && unit + size > this.steps.ceiling[value]) return false;
    return this.everyInterval(piece, unit, isFree);
  }

  private everyInterval(piece: Piece, unit: number, test: IntervalTest): boolean {
    const { kind, value, size, time } = piece;
    const { timeline } = this;
    if (kind !== 'life') return kind === 'wish' || test(timeline, unit, size, time, time);
    const { ranges } = this.steps;
    const until = this.leaves(value);
    for (let at = ranges.first(value); at !== NONE; at = ranges.next(at)) {
      if (ranges.start(at) > until) break;
      const last = Math.min(ranges.end(at) - 1, until);
      if (!test(timeline, unit, size, ranges.start(at), last)) return false;
    }
    return true;
  }
}

type IntervalTest = (
  timeline: Timeline,
  unit: number,
  size: number,
  from: number,
  to: number,
) => boolean;

const isFree: IntervalTest = (timeline, unit, size, from, to) =>
  timeline.isFree(unit, from, to) && (size === 1 || timeline.isFree(unit + 1, from, to));

const take: IntervalTest = (timeline, unit, size, from, to) => {
  for (let part = 0; part < size; part++) timeline.take(unit + part, from, to);
  return true;
};

function hardestFirst(a: Tuple, b: Tuple): number {
  const isFixed = ({ operand }: Tuple): number => Number(operand.fixed !== NONE);
  return isFixed(b) - isFixed(a) || b.operand.size - a.operand.size || a.time - b.time;
}
