/** When each value is live, as ascending lists of closed intervals of time, built backwards. */
import { NONE, type ValueId } from '../../machine/program';

export class LiveRanges {
  /** By value: its earliest interval, and the last time at which it is live. */
  readonly first: Int32Array;
  readonly end: Int32Array;
  /** By interval. */
  readonly from: number[] = [];
  readonly to: number[] = [];
  readonly next: number[] = [];

  constructor(values: number) {
    this.first = new Int32Array(values).fill(NONE);
    this.end = new Int32Array(values);
  }

  /** Makes a value live from its block's start until `to`. Returns false if it already was. */
  extend(value: ValueId, blockStart: number, to: number): boolean {
    const first = this.first[value];
    if (first !== NONE && this.from[first] === blockStart) return false;
    if (first !== NONE && this.from[first] === to + 1) this.from[first] = blockStart;
    else this.prepend(value, blockStart, to);
    return true;
  }

  /** Starts a value at `time`. Returns false for one that nothing reads. */
  define(value: ValueId, time: number, blockEnd: number): boolean {
    const first = this.first[value];
    const live = first !== NONE && this.from[first] <= blockEnd;
    if (live) this.from[first] = time;
    else this.prepend(value, time, time);
    return live;
  }

  /** Keeps a value that dies at `time` for one moment more. Returns whether it did die there. */
  prolong(value: ValueId, time: number): boolean {
    const first = this.first[value];
    if (this.to[first] !== time) return false;
    this.to[first]++;
    this.end[value] = Math.max(this.end[value], time + 1);
    return true;
  }

  start(value: ValueId): number {
    return this.from[this.first[value]];
  }

  covers(value: ValueId, time: number): boolean {
    if (time > this.end[value]) return false;
    let range = this.first[value];
    while (this.to[range] < time) range = this.next[range];
    return this.from[range] <= time;
  }

  /** Whether two values are ever live together, up to the time `until`. */
  overlap(one: ValueId, other: ValueId, until: number): boolean {
    const { from, to, next } = this;
    let a = this.first[one];
    let b = this.first[other];
    if (from[a] > this.end[other] || from[b] > this.end[one]) return false;
    while (a !== NONE && b !== NONE) {
      if (to[a] < from[b]) a = next[a];
      else if (to[b] < from[a]) b = next[b];
      else return Math.max(from[a], from[b]) <= until;
    }
    return false;
  }

  private prepend(value: ValueId, from: number, to: number): void {
    if (this.first[value] === NONE) this.end[value] = to;
    this.next.push(this.first[value]);
    this.first[value] = this.from.push(from) - 1;
    this.to.push(to);
  }
}
