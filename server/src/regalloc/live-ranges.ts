/**
 * When each value is live, for both allocators: a linked list of half-open intervals of time for each
 * owner, in ascending order. A list can be built from either end.
 */
import { IntList } from '../base/int-list';
import type { Intervals } from '../base/intervals';
import { NONE } from '../machine/program';

/** A time after all others. */
export const NEVER = 0x3fffffff;

export class LiveRanges {
  /** By owner. */
  private readonly firsts: IntList;
  private readonly lasts: IntList;
  /** By interval. */
  private readonly starts: IntList;
  private readonly ends: IntList;
  private readonly nexts: IntList;

  constructor(owners: number) {
    const capacity = owners + (owners >> 2) + 16;
    this.firsts = IntList.filled(owners, NONE, capacity);
    this.lasts = IntList.filled(owners, NONE, capacity);
    this.starts = new IntList(capacity);
    this.ends = new IntList(capacity);
    this.nexts = new IntList(capacity);
  }

  addOwner(): number {
    this.lasts.push(NONE);
    return this.firsts.push(NONE);
  }

  /** An owner's earliest interval, or `NONE`. */
  first(owner: number): number {
    return this.firsts.at(owner);
  }

  last(owner: number): number {
    return this.lasts.at(owner);
  }

  next(interval: number): number {
    return this.nexts.at(interval);
  }

  start(interval: number): number {
    return this.starts.at(interval);
  }

  end(interval: number): number {
    return this.ends.at(interval);
  }

  /** When an owner is first live. */
  birth(owner: number): number {
    return this.start(this.first(owner));
  }

  /** The time after the last at which it is live. */
  death(owner: number): number {
    return this.end(this.last(owner));
  }

  append(owner: number, start: number, end: number): void {
    const added = this.addInterval(start, end, NONE);
    if (this.first(owner) === NONE) this.firsts.set(owner, added);
    else this.nexts.set(this.last(owner), added);
    this.lasts.set(owner, added);
  }

  prepend(owner: number, start: number, end: number): void {
    const added = this.addInterval(start, end, this.first(owner));
    if (this.first(owner) === NONE) this.lasts.set(owner, added);
    this.firsts.set(owner, added);
  }

  setStart(interval: number, start: number): void {
    this.starts.set(interval, start);
  }

  /** Makes an interval last until at least `end`. */
  lengthen(interval: number, end: number): void {
    if (this.end(interval) < end) this.ends.set(interval, end);
  }

  covers(owner: number, time: number): boolean {
    if (time >= this.death(owner)) return false;
    let interval = this.first(owner);
    while (this.end(interval) <= time) interval = this.next(interval);
    return this.start(interval) <= time;
  }

  /** Whether two owners are ever live together, at the time `until` or before. */
  overlap(one: number, other: number, until = NEVER): boolean {
    if (this.birth(one) >= this.death(other) || this.birth(other) >= this.death(one)) return false;
    let ours = this.first(one);
    let theirs = this.first(other);
    while (ours !== NONE && theirs !== NONE) {
      if (this.end(ours) <= this.start(theirs)) ours = this.next(ours);
      else if (this.end(theirs) <= this.start(ours)) theirs = this.next(theirs);
      else return Math.max(this.start(ours), this.start(theirs)) <= until;
    }
    return false;
  }

  intervalsOf(owner: number): Intervals {
    const intervals: Intervals = [];
    for (let at = this.first(owner); at !== NONE; at = this.next(at)) {
      intervals.push(this.start(at), this.end(at));
    }
    return intervals;
  }

  private addInterval(start: number, end: number, next: number): number {
    this.ends.push(end);
    this.nexts.push(next);
    return this.starts.push(start);
  }
}
