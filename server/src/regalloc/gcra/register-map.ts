/**
 * At which points each unit is taken. Select asks this instead of the graph, so the members of a
 * tuple block only the units that they occupy, and only while they are live.
 */
import { NONE } from '../../machine/program';
import type { LiveRanges } from '../live-ranges';
import { Timeline } from '../timeline';
import type { Web, Webs } from './webs';

export class RegisterMap {
  /** The highest unit taken, plus one. */
  unitsUsed = 0;
  private readonly timeline: Timeline;
  private readonly ranges: LiveRanges;

  constructor(
    private readonly webs: Webs,
    budget: number,
  ) {
    this.timeline = new Timeline(budget, webs.plan.origins.length);
    this.ranges = webs.plan.ranges;
  }

  fits(web: Web, register: number): boolean {
    const { lastStart, alignment } = this.webs;
    return (
      register >= 0 &&
      register <= lastStart[web] &&
      register % alignment[web] === 0 &&
      this.isFree(web, register)
    );
  }

  /** `NONE` when it fits nowhere. */
  lowestFit(web: Web): number {
    const { ranges, timeline } = this;
    const last = this.webs.lastStart[web];
    const step = this.webs.alignment[web];
    // Most places are ruled out by the first member's first interval, which is cheap to try.
    const first = ranges.first(web);
    const from = ranges.start(first);
    const to = ranges.end(first) - 1;
    for (let register = 0; register <= last; register += step) {
      if (timeline.isFree(register, from, to) && this.isFree(web, register)) return register;
    }
    return NONE;
  }

  assign(web: Web, register: number): void {
    const { webs, ranges, timeline } = this;
    webs.register[web] = register;
    this.unitsUsed = Math.max(this.unitsUsed, register + webs.width[web]);
    const occupancy = webs.occupancyOf(web);
    for (let unit = 0; unit < webs.width[web]; unit++) {
      if (occupancy) {
        const taken = occupancy[unit];
        for (let at = 0; at < taken.length; at += 2) {
          timeline.take(register + unit, taken[at], taken[at + 1] - 1);
        }
        continue;
      }
      for (let at = ranges.first(web); at !== NONE; at = ranges.next(at)) {
        timeline.take(register + unit, ranges.start(at), ranges.end(at) - 1);
      }
    }
  }

  private isFree(web: Web, register: number): boolean {
    const { webs, ranges, timeline } = this;
    const occupancy = webs.occupancyOf(web);
    for (let unit = 0; unit < webs.width[web]; unit++) {
      if (occupancy) {
        const taken = occupancy[unit];
        for (let at = 0; at < taken.length; at += 2) {
          if (!timeline.isFree(register + unit, taken[at], taken[at + 1] - 1)) return false;
        }
        continue;
      }
      for (let at = ranges.first(web); at !== NONE; at = ranges.next(at)) {
        if (!timeline.isFree(register + unit, ranges.start(at), ranges.end(at) - 1)) return false;
      }
    }
    return true;
  }
}
