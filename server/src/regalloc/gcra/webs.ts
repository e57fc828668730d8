/** The nodes of the graph: temporaries that were joined, each at its offset in a run of registers. */
import { insertAll, type Intervals, overlap } from '../../base/intervals';
import { NONE, type RegisterFile, type ValueId } from '../../machine/program';
import type { Plan, Temporary, Tuple } from './plan';
import type { ValueFacts } from './value-facts';

/** A web goes by the first of its temporaries. */
export type Web = number;

export class Webs {
  /** By web, in units. */
  readonly width: Uint8Array;
  readonly alignment: Uint8Array;
  /** The highest unit that it may start at: the budget, or the smallest limit of a member. */
  readonly lastStart: Int32Array;
  readonly register: Int32Array;
  /** It holds the result of a merge or a union that needed a copy. */
  readonly isConstrained: Uint8Array;
  readonly isFixed: Uint8Array;

  /** By temporary. The members of a web form a list. */
  private readonly webs: Int32Array;
  private readonly offsets: Uint8Array;
  private readonly nextMember: Int32Array;
  /** By web: what the first join makes, since most webs never have one. */
  private readonly unions: (Union | undefined)[];
  private readonly file: RegisterFile;

  constructor(
    readonly plan: Plan,
    private readonly facts: ValueFacts,
    budget: number,
  ) {
    const count = plan.values.length;
    this.file = facts.program.files[facts.file];
    this.width = new Uint8Array(count);
    this.alignment = new Uint8Array(count);
    this.lastStart = new Int32Array(count);
    this.register = new Int32Array(count).fill(NONE);
    this.isConstrained = new Uint8Array(count);
    this.isFixed = new Uint8Array(count);
    this.webs = new Int32Array(count);
    this.offsets = new Uint8Array(count);
    this.nextMember = new Int32Array(count).fill(NONE);
    this.unions = new Array<Union | undefined>(count);
    const { limits } = facts.program.values;
    for (let at = 0; at < plan.inRegisters.length; at++) {
      const temporary = plan.inRegisters.at(at);
      const width = plan.sizes.at(temporary);
      const limit = limits.size > 0 ? limits.get(plan.values.at(temporary)) : undefined;
      this.webs[temporary] = temporary;
      this.width[temporary] = width;
      this.alignment[temporary] = this.file.alignment(width);
      this.lastStart[temporary] = (limit ? Math.min(budget, limit.units) : budget) - width;
    }
  }

  of(temporary: Temporary): Web {
    return this.webs[temporary];
  }

  offsetOf(temporary: Temporary): number {
    return this.offsets[temporary];
  }

  registerOf(temporary: Temporary): number {
    return this.register[this.webs[temporary]] + this.offsets[temporary];
  }

  temporariesOf(web: Web): Temporary[] {
    const temporaries = [];
    for (let member = web; member !== NONE; member = this.nextMember[member]) {
      temporaries.push(member);
    }
    return temporaries;
  }

  /** The values in it, without the copies that last for one instruction. */
  spillableValues(web: Web): ValueId[] {
    const { count } = this.facts.program.values;
    return this.temporariesOf(web).filter((temporary) => temporary < count) as ValueId[];
  }

  /** By unit: when it is occupied. Undefined for a lone temporary, whose live range says it all. */
  occupancyOf(web: Web): readonly Intervals[] | undefined {
    return this.unions[web]?.occupancy;
  }

  /** Each once, in the order in which they become live. */
  all(): Int32Array {
    const { inRegisters } = this.plan;
    const listed = new Uint8Array(this.webs.length);
    const all = new Int32Array(inRegisters.length);
    let count = 0;
    for (let at = 0; at < inRegisters.length; at++) {
      const web = this.webs[inRegisters.at(at)];
      if (!listed[web]) all[count++] = web;
      listed[web] = 1;
    }
    return all.subarray(0, count);
  }

  /** Lines up temporaries that have not been joined to anything yet. */
  formTuple({ members, fixed, constrained }: Tuple): void {
    const web = this.webs[members[0]];
    const size = this.width[web];
    const { occupancy } = this.unionOf(web);
    this.width[web] = size * members.length;
    this.alignment[web] = this.file.alignment(this.width[web]);
    this.isConstrained[web] = Number(constrained);
    while (occupancy.length < this.width[web]) occupancy.push([]);
    for (let position = 1; position < members.length; position++) {
      this.absorb(web, this.webs[members[position]], position * size);
    }
    this.isFixed[web] = Number(fixed !== NONE);
    this.register[web] = fixed;
  }

  /** Puts two temporaries in one register, if no unit of their webs would be occupied twice. */
  tryJoin(first: Temporary, second: Temporary): boolean {
    const one = this.webs[first];
    const other = this.webs[second];
    if (one === other) return this.offsets[first] === this.offsets[second];
    const wider =
      this.width[one] - this.width[other] || this.memberCount(one) - this.memberCount(other);
    if (wider < 0) return this.tryJoin(second, first);
    const offset = this.offsets[first] - this.offsets[second];
    const liesInside = offset >= 0 && offset + this.width[other] <= this.width[one];
    if (!liesInside || offset % this.alignment[other] !== 0 || this.lastStart[other] < offset) {
      return false;
    }
    const { occupancy } = this.unionOf(one);
    if (
      this.unionOf(other).occupancy.some((taken, unit) => overlap(taken, occupancy[offset + unit]))
    ) {
      return false;
    }
    this.absorb(one, other, offset);
    return true;
  }

  private memberCount(web: Web): number {
    return this.unions[web]?.memberCount ?? 1;
  }

  private absorb(web: Web, other: Web, offset: number): void {
    const union = this.unionOf(web);
    const added = this.unionOf(other);
    added.occupancy.forEach((taken, unit) => insertAll(union.occupancy[offset + unit], taken));
    for (let member = other; member !== NONE; member = this.nextMember[member]) {
      this.webs[member] = web;
      this.offsets[member] += offset;
    }
    this.nextMember[union.lastMember] = other;
    union.lastMember = added.lastMember;
    union.memberCount += added.memberCount;
    this.unions[other] = undefined;
    this.alignment[web] = Math.max(this.alignment[web], this.alignment[other]);
    this.lastStart[web] = Math.min(this.lastStart[web], this.lastStart[other] - offset);
    this.isConstrained[web] |= this.isConstrained[other];
    if (!this.isFixed[other]) return;
    this.isFixed[web] = 1;
    this.register[web] = this.register[other] - offset;
  }

  private unionOf(web: Web): Union {
    const known = this.unions[web];
    if (known) return known;
    const live = this.plan.ranges.intervalsOf(web);
    const occupancy = this.width[web] === 1 ? [live] : [live, live.slice()];
    return (this.unions[web] = { occupancy, lastMember: web, memberCount: 1 });
  }
}

interface Union {
  readonly occupancy: Intervals[];
  lastMember: Temporary;
  memberCount: number;
}
