/** The nodes of the graph: temporaries that were joined, each at its offset in a run of registers. */
import { NONE, PADDING, type RegisterFile } from '../../machine/program';
import {
  firstEndingAfter,
  overlap,
  type Plan,
  type Ranges,
  type Temporary,
  type Tuple,
} from './plan';
import type { ValueFacts } from './value-facts';

export interface Web {
  readonly temporaries: Temporary[];
  /** In units. */
  width: number;
  alignment: number;
  /** The highest unit that it may start at: the budget, or the smallest limit of a member. */
  lastStart: number;
  /** Holds the result of a merge or a union that needed a copy. */
  constrained: boolean;
  fixed: boolean;
  register: number;
  /** By unit: when it is occupied. Made at the first join, since most webs never have one. */
  lanes: Ranges[] | null;
}

export class Webs {
  private readonly webs: Web[];
  private readonly offsets: Int32Array;
  private readonly file: RegisterFile;

  constructor(
    readonly plan: Plan,
    { program, file }: ValueFacts,
    budget: number,
  ) {
    this.file = program.files[file];
    this.webs = new Array<Web>(plan.values.length);
    this.offsets = new Int32Array(plan.values.length);
    for (const temporary of plan.inRegisters) {
      const value = plan.values[temporary];
      const width = plan.sizes[temporary];
      const limit = value === PADDING ? null : program.values[value].limit;
      const lastStart = (limit ? Math.min(budget, limit.units) : budget) - width;
      this.webs[temporary] = {
        temporaries: [temporary],
        width,
        alignment: this.file.alignment(width),
        lastStart,
        constrained: false,
        fixed: false,
        register: NONE,
        lanes: null,
      };
    }
  }

  of(temporary: Temporary): Web {
    return this.webs[temporary];
  }

  offsetOf(temporary: Temporary): number {
    return this.offsets[temporary];
  }

  registerOf(temporary: Temporary): number {
    return this.webs[temporary].register + this.offsets[temporary];
  }

  /** Each once, in the order in which they become live. */
  all(): Web[] {
    const listed = new Uint8Array(this.webs.length);
    const all: Web[] = [];
    for (const temporary of this.plan.inRegisters) {
      const web = this.webs[temporary];
      if (!listed[web.temporaries[0]]) all.push(web);
      listed[web.temporaries[0]] = 1;
    }
    return all;
  }

  /** Lines up temporaries that have not been joined to anything yet. */
  formTuple({ members, fixed, constrained }: Tuple): void {
    const web = this.webs[members[0]];
    const size = web.width;
    const lanes = this.lanesOf(web);
    web.width = size * members.length;
    web.alignment = this.file.alignment(web.width);
    web.constrained = constrained;
    while (lanes.length < web.width) lanes.push([]);
    for (let position = 1; position < members.length; position++) {
      this.absorb(web, this.webs[members[position]], position * size);
    }
    web.fixed = fixed !== NONE;
    web.register = fixed;
  }

  /** Puts two temporaries in one register, if no lane of their webs would be occupied twice. */
  tryJoin(first: Temporary, second: Temporary): boolean {
    const [one, other] = [this.webs[first], this.webs[second]];
    if (one === other) return this.offsets[first] === this.offsets[second];
    const wider = one.width - other.width || one.temporaries.length - other.temporaries.length;
    if (wider < 0) return this.tryJoin(second, first);
    const offset = this.offsets[first] - this.offsets[second];
    const liesInside = offset >= 0 && offset + other.width <= one.width;
    if (!liesInside || offset % other.alignment !== 0 || other.lastStart < offset) return false;
    const lanes = this.lanesOf(one);
    if (this.lanesOf(other).some((lane, unit) => overlap(lane, lanes[offset + unit]))) return false;
    this.absorb(one, other, offset);
    return true;
  }

  private absorb(web: Web, other: Web, offset: number): void {
    const lanes = this.lanesOf(web);
    this.lanesOf(other).forEach((lane, unit) => insertAll(lanes[offset + unit], lane));
    for (const temporary of other.temporaries) {
      this.webs[temporary] = web;
      this.offsets[temporary] += offset;
      web.temporaries.push(temporary);
    }
    web.alignment = Math.max(web.alignment, other.alignment);
    web.lastStart = Math.min(web.lastStart, other.lastStart - offset);
    web.constrained ||= other.constrained;
    if (other.fixed) [web.fixed, web.register] = [true, other.register - offset];
  }

  private lanesOf(web: Web): Ranges[] {
    const ranges = this.plan.ranges[web.temporaries[0]] as Ranges;
    return (web.lanes ??= web.width === 1 ? [ranges.slice()] : [ranges.slice(), ranges.slice()]);
  }
}

/** Joins mostly follow the program's order, so the ranges land near the end. */
function insertAll(into: Ranges, added: Ranges): void {
  for (let at = 0; at < added.length; at += 2) {
    const index = firstEndingAfter(into, added[at]);
    if (index === into.length) into.push(added[at], added[at + 1]);
    else into.splice(index, 0, added[at], added[at + 1]);
  }
}
