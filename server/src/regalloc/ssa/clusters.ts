/**
 * Gathers values into clusters. A cluster fixes each member's offset from one base register, so
 * that the tuples, ties and phis between its members need no copies.
 */
import { memberSizeOf } from '../../machine/operands';
import { NONE, PADDING, type ValueId } from '../../machine/program';
import type { Affinities, Tuple } from './affinities';
import { positionAt, writeTime } from './flow';
import type { Steps } from './steps';

export interface Piece {
  /**
   * A `life` takes registers for a value's whole live range. A `moment` takes them only at `time`,
   * for a copy that a tuple needs of a value that lives elsewhere. A `wish` takes none: it only
   * draws the cluster towards a partner that was placed earlier.
   */
  readonly kind: 'life' | 'moment' | 'wish';
  readonly value: ValueId;
  readonly offset: number;
  readonly size: number;
  readonly time: number;
}

export interface Cluster {
  readonly pieces: Piece[];
  /** Offset 0 must fall on a unit that is `residue` modulo `modulus`, or on `fixed`. */
  modulus: number;
  residue: number;
  fixed: number;
  /** The offsets that it spans, `high` excluded. */
  low: number;
  high: number;
}

/** A longer chain goes on in another cluster, which keeps the comparisons of pieces linear. */
const mostPieces = 32;

export class ClusterBuilder {
  private cluster = emptyCluster();

  constructor(
    private readonly steps: Steps,
    private readonly affinities: Affinities,
    /** By value: the time at which it first leaves its register. */
    private readonly leaves: (value: ValueId) => number,
    private readonly homes: Int32Array,
    private readonly bound: number,
  ) {}

  fromTuple(tuple: Tuple): Cluster {
    this.cluster = emptyCluster();
    this.addTuple(tuple, 0);
    return this.grow();
  }

  fromValue(value: ValueId): Cluster {
    this.cluster = emptyCluster();
    this.cluster.modulus = this.steps.size[value];
    this.add('life', value, 0, this.steps.size[value], 0);
    return this.grow();
  }

  private grow(): Cluster {
    const { pieces } = this.cluster;
    for (const piece of pieces) {
      if (piece.kind !== 'life') continue;
      const { value, offset, size } = piece;
      const until = this.leaves(value);
      for (let wish = this.affinities.of[value]; wish !== null; wish = wish.next) {
        if (pieces.length >= mostPieces) return this.cluster;
        const { tuple, partner, time } = wish;
        if (time > until) continue;
        if (tuple === null) this.addPartner(partner, offset, time);
        else if (!tuple.settled) {
          this.addTuple(tuple, offset - tuple.operand.values.indexOf(value) * size);
        }
      }
    }
    return this.cluster;
  }

  private addPartner(value: ValueId, offset: number, time: number): void {
    const size = this.steps.size[value];
    if (time > this.leaves(value)) return;
    if (this.homes[value] !== NONE) this.add('wish', value, offset, size, time);
    else if (this.canLive(value, offset)) this.add('life', value, offset, size, time);
  }

  private addTuple(tuple: Tuple, start: number): void {
    const { operand, time } = tuple;
    const size = memberSizeOf(operand);
    const isResult = time === writeTime(positionAt(time));
    const hasRoom = operand.values.every(
      (value, member) =>
        (value === PADDING && !isResult) || this.isVacant(start + member * size, size, time, value),
    );
    if (!hasRoom || !this.constrain(tuple, start)) return;
    tuple.settled = true;
    operand.values.forEach((value, member) => {
      const offset = start + member * size;
      if (value === PADDING) {
        if (isResult) this.add('moment', value, offset, size, time);
        return;
      }
      const present = time <= this.leaves(value);
      if (present && this.lifeOf(value)?.offset === offset) return;
      const lives = present && this.homes[value] === NONE && this.canLive(value, offset);
      this.add(lives ? 'life' : 'moment', value, offset, size, time);
    });
  }

  /** Adds a tuple's alignment and extent, unless the cluster could then lie nowhere. */
  private constrain({ operand, alignment }: Tuple, start: number): boolean {
    const { cluster } = this;
    const common = Math.min(alignment, cluster.modulus);
    if (((cluster.residue + start) & (common - 1)) !== 0) return false;
    const modulus = Math.max(alignment, cluster.modulus);
    const residue = alignment > cluster.modulus ? -start & (alignment - 1) : cluster.residue;
    const low = Math.min(cluster.low, start);
    const high = Math.max(cluster.high, start + operand.size);
    const fixed = operand.fixed === NONE ? cluster.fixed : operand.fixed - start;
    if (cluster.pieces.length > 0) {
      if (fixed !== cluster.fixed) return false;
      const base = fixed === NONE ? lowestBase(low, modulus, residue) : fixed;
      if (base + low < 0 || base + high > this.bound) return false;
      if (((base - residue) & (modulus - 1)) !== 0) return false;
    }
    Object.assign(cluster, { modulus, residue, low, high, fixed });
    return true;
  }

  private lifeOf(value: ValueId): Piece | undefined {
    return this.cluster.pieces.find((piece) => piece.kind === 'life' && piece.value === value);
  }

  private isVacant(offset: number, size: number, time: number, value: ValueId): boolean {
    return this.cluster.pieces.every(
      (piece) =>
        !shareUnits(piece, offset, size) ||
        (piece.value === value && value !== PADDING) ||
        (piece.kind === 'life' ? !this.holds(piece.value, time) : piece.time !== time),
    );
  }

  private canLive(value: ValueId, offset: number): boolean {
    const { ranges, size } = this.steps;
    return this.cluster.pieces.every((piece) => {
      if (piece.value === value) return piece.kind !== 'life';
      if (!shareUnits(piece, offset, size[value])) return true;
      if (piece.kind === 'moment') return !this.holds(value, piece.time);
      const until = Math.min(this.leaves(value), this.leaves(piece.value));
      return !ranges.overlap(value, piece.value, until);
    });
  }

  private holds(value: ValueId, time: number): boolean {
    return time <= this.leaves(value) && this.steps.ranges.covers(value, time);
  }

  private add(
    kind: Piece['kind'],
    value: ValueId,
    offset: number,
    size: number,
    time: number,
  ): void {
    this.cluster.pieces.push({ kind, value, offset, size, time });
    this.cluster.high = Math.max(this.cluster.high, offset + size);
  }
}

/** The lowest unit for offset 0 that is aligned and keeps offset `low` inside the file. */
export function lowestBase(low: number, modulus: number, residue: number): number {
  return ((residue + low) & (modulus - 1)) - low;
}

function emptyCluster(): Cluster {
  return { pieces: [], modulus: 1, residue: 0, fixed: NONE, low: 0, high: 0 };
}

function shareUnits(piece: Piece, offset: number, size: number): boolean {
  return (
    piece.kind !== 'wish' && piece.offset < offset + size && offset < piece.offset + piece.size
  );
}
