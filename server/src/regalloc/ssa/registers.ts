/** What is in the registers of one file at one point of the program. */
import { NONE, PADDING, type ValueId } from '../../machine/program';
import { roundUp } from '../../ops/bits';
import type { Homes } from './homes';
import type { Steps } from './steps';

export const FREE = PADDING;

export interface Resident {
  readonly value: ValueId;
  readonly register: number;
  /** Its spill slot holds it too, so evicting it needs no store. */
  readonly stored: boolean;
}

/** A small penalty for splitting a free aligned pair, which a value of two units may need. */
const breaksAPair = 0.05;

const EVEN_UNITS = 0x55555555;

export class Registers {
  /** By unit. */
  readonly content: ValueId[];
  /** By unit: the value last put there in this block, which a tuple can read again after it is freed. */
  readonly held: ValueId[];
  /** By value: its first unit, or `NONE`. */
  readonly of: Int32Array;
  readonly stored: Uint8Array;
  /** The highest unit used so far, plus one. */
  used = 0;
  /** By unit. Most values stay put from block to block, so their records are shared. */
  private readonly lastResident: (Resident | undefined)[];
  private lastResidents: readonly Resident[] = [];
  /** A bit for each unit that `content` has a value in. */
  private readonly taken: Int32Array;

  constructor(
    private readonly steps: Steps,
    private readonly homes: Homes,
    /** Only units below it are handed out. It starts at the demand and grows when it has to. */
    public bound: number,
    budget: number,
  ) {
    this.content = new Array<ValueId>(budget).fill(FREE);
    this.held = this.content.slice();
    this.lastResident = new Array<Resident | undefined>(budget).fill(undefined);
    this.taken = new Int32Array((budget >> 5) + 1);
    this.of = new Int32Array(steps.program.values.count).fill(NONE);
    this.stored = new Uint8Array(steps.program.values.count);
  }

  occupy(value: ValueId, register: number): void {
    const end = register + this.steps.size[value];
    this.of[value] = register;
    this.content[register] = this.content[end - 1] = value;
    this.held[register] = this.held[end - 1] = value;
    this.taken[register >> 5] |= 1 << register;
    this.taken[(end - 1) >> 5] |= 1 << (end - 1);
    this.touch(end);
  }

  release(value: ValueId): void {
    const register = this.of[value];
    if (register === NONE) return;
    this.of[value] = NONE;
    const last = register + this.steps.size[value] - 1;
    this.content[register] = this.content[last] = FREE;
    this.taken[register >> 5] &= ~(1 << register);
    this.taken[last >> 5] &= ~(1 << last);
  }

  holds(register: number, value: ValueId): boolean {
    const last = register + this.steps.size[value] - 1;
    return this.held[register] === value && this.held[last] === value;
  }

  /** Forgets what the free units hold. */
  forgetCopies(): void {
    for (let unit = 0; unit < this.used; unit++) this.held[unit] = this.content[unit];
  }

  touch(end: number): void {
    if (end > this.used) this.used = end;
  }

  isFree(start: number, size: number): boolean {
    if (start < 0 || start + size > this.bound) return false;
    for (let unit = start; unit < start + size; unit++) {
      if (this.content[unit] !== FREE) return false;
    }
    return true;
  }

  accepts(value: ValueId, register: number): boolean {
    const size = this.steps.size[value];
    return register + size <= this.steps.ceiling[value] && this.isFree(register, size);
  }

  /** The best free place for a value from `time` on, or `NONE`. */
  choose(value: ValueId, time: number): number {
    const { homes, steps } = this;
    if (this.accepts(value, homes.of[value])) return homes.of[value];
    const size = steps.size[value];
    const sparesPairs = size === 1 && steps.hasWideValues;
    // The pairs above all that is used or promised are alike, so the first stands for the rest.
    const isAlike = !sparesPairs || this.bound % 2 === 0;
    const end = isAlike ? roundUp(Math.max(this.used, homes.reach), 2) + 2 : this.bound;
    const last = Math.min(end, this.bound, steps.ceiling[value]) - size;
    const until = homes.stays(value, time);
    let best = NONE;
    let least = Infinity;
    for (let first = 0; first <= last; first += 32) {
      const free = ~this.taken[first >> 5] & lowBits(this.bound - first);
      const freePairs = free & (free >>> 1) & EVEN_UNITS;
      const spared = sparesPairs ? freePairs | (freePairs << 1) : 0;
      let left = (size === 1 ? free : freePairs) & lowBits(last + 1 - first);
      for (let bit = left & -left; bit !== 0; left ^= bit, bit = left & -left) {
        const unit = first + 31 - Math.clz32(bit);
        const cost = homes.misfitUntil(unit, size, time, until) + (spared & bit ? breaksAPair : 0);
        if (cost >= least) continue;
        best = unit;
        least = cost;
      }
    }
    return best;
  }

  /** The same list as the last time, if nothing has changed since. */
  residents(): readonly Resident[] {
    const before = this.lastResidents;
    let residents: Resident[] | null = null;
    let count = 0;
    for (let register = 0; register < this.used; register++) {
      const value = this.content[register];
      if (value === FREE || this.of[value] !== register) continue;
      const resident = this.residentAt(register, value);
      if (!residents && count < before.length && before[count] === resident) count++;
      else (residents ??= before.slice(0, count)).push(resident);
    }
    return (this.lastResidents =
      residents ?? (count < before.length ? before.slice(0, count) : before));
  }

  clear(): void {
    for (let unit = 0; unit < this.used; unit++) {
      if (this.content[unit] !== FREE) this.release(this.content[unit]);
    }
  }

  private residentAt(register: number, value: ValueId): Resident {
    const stored = this.stored[value] === 1;
    const known = this.lastResident[register];
    if (known?.value === value && known.stored === stored) return known;
    return (this.lastResident[register] = { value, register, stored });
  }
}

function lowBits(count: number): number {
  return count >= 32 ? -1 : ~(-1 << count);
}
