/**
 * At which points each unit is taken. Select asks this instead of the graph, so the members of a
 * tuple block only the lanes that they occupy, and only while they are live.
 */
import { Timeline } from '../timeline';
import type { Ranges } from './plan';
import type { Web, Webs } from './webs';

export class RegisterMap {
  /** The highest unit taken, plus one. */
  unitsUsed = 0;
  private readonly timeline: Timeline;

  constructor(
    private readonly webs: Webs,
    budget: number,
  ) {
    this.timeline = new Timeline(budget, webs.plan.origins.length);
  }

  fits(web: Web, register: number): boolean {
    if (register < 0 || register > web.lastStart || register % web.alignment !== 0) return false;
    for (let lane = 0; lane < web.width; lane++) {
      const ranges = this.rangesOf(web, lane);
      for (let at = 0; at < ranges.length; at += 2) {
        if (!this.timeline.isFree(register + lane, ranges[at], ranges[at + 1] - 1)) return false;
      }
    }
    return true;
  }

  assign(web: Web, register: number): void {
    web.register = register;
    this.unitsUsed = Math.max(this.unitsUsed, register + web.width);
    for (let lane = 0; lane < web.width; lane++) {
      const ranges = this.rangesOf(web, lane);
      for (let at = 0; at < ranges.length; at += 2) {
        this.timeline.take(register + lane, ranges[at], ranges[at + 1] - 1);
      }
    }
  }

  private rangesOf({ lanes, temporaries }: Web, lane: number): Ranges {
    return lanes ? lanes[lane] : (this.webs.plan.ranges[temporaries[0]] as Ranges);
  }
}
