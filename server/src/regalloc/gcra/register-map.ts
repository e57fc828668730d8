/**
 * At which points each unit is taken. Select asks this instead of the graph, so the members of a
 * tuple block only the lanes that they occupy, and only while they are live.
 */
import type { Ranges } from './plan';
import type { Web, Webs } from './webs';

export class RegisterMap {
  /** The highest unit taken, plus one. */
  unitsUsed = 0;
  private readonly wordsPerUnit: number;
  private readonly words: Int32Array;

  constructor(
    private readonly webs: Webs,
    budget: number,
  ) {
    this.wordsPerUnit = (webs.plan.origins.length >> 5) + 1;
    this.words = new Int32Array(this.wordsPerUnit * budget);
  }

  fits(web: Web, register: number): boolean {
    if (register < 0 || register > web.lastStart || register % web.alignment !== 0) return false;
    if (!web.lanes) {
      const ranges = this.webs.plan.ranges[web.temporaries[0]] as Ranges;
      return (
        this.isFree(register, ranges) && (web.width === 1 || this.isFree(register + 1, ranges))
      );
    }
    for (let unit = 0; unit < web.width; unit++)
      if (!this.isFree(register + unit, web.lanes[unit])) return false;
    return true;
  }

  assign(web: Web, register: number): void {
    web.register = register;
    this.unitsUsed = Math.max(this.unitsUsed, register + web.width);
    for (let unit = 0; unit < web.width; unit++) {
      this.take(
        register + unit,
        web.lanes?.[unit] ?? (this.webs.plan.ranges[web.temporaries[0]] as Ranges),
      );
    }
  }

  private isFree(unit: number, ranges: Ranges): boolean {
    const base = unit * this.wordsPerUnit;
    for (let at = 0; at < ranges.length; at += 2) {
      const last = ranges[at + 1] - 1;
      for (let word = ranges[at] >> 5; word <= last >> 5; word++) {
        if (this.words[base + word] & maskOf(word, ranges[at], last)) return false;
      }
    }
    return true;
  }

  private take(unit: number, ranges: Ranges): void {
    const base = unit * this.wordsPerUnit;
    for (let at = 0; at < ranges.length; at += 2) {
      const last = ranges[at + 1] - 1;
      for (let word = ranges[at] >> 5; word <= last >> 5; word++)
        this.words[base + word] |= maskOf(word, ranges[at], last);
    }
  }
}

/** The bits of one word that lie between two points, both included. */
function maskOf(word: number, first: number, last: number): number {
  const from = word === first >> 5 ? -1 << (first & 31) : -1;
  return word === last >> 5 ? from & (-1 >>> (31 - (last & 31))) : from;
}
