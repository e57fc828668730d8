/** Which units are promised to some value at which times: a row of bits for each unit. */
import { NEVER } from './steps';

export class Timeline {
  private readonly rows: (Int32Array | null)[];
  /** By unit: the last answer of `nextPromise`, which holds until that time has passed. */
  private readonly upcoming: Int32Array;
  private readonly words: number;

  constructor(units: number, times: number) {
    this.rows = new Array<Int32Array | null>(units).fill(null);
    this.upcoming = new Int32Array(units).fill(-1);
    this.words = (times >> 5) + 1;
  }

  isFree(unit: number, from: number, to: number): boolean {
    const row = this.rows[unit];
    if (row === null) return true;
    for (let word = from >> 5; word <= to >> 5; word++) {
      if ((row[word] & maskOf(word, from, to)) !== 0) return false;
    }
    return true;
  }

  promise(unit: number, from: number, to: number): void {
    const row = (this.rows[unit] ??= new Int32Array(this.words));
    for (let word = from >> 5; word <= to >> 5; word++) row[word] |= maskOf(word, from, to);
  }

  /** The first promised time from `time` on. The times asked about must not go back. */
  nextPromise(unit: number, time: number): number {
    if (this.upcoming[unit] < time) this.upcoming[unit] = this.search(unit, time);
    return this.upcoming[unit];
  }

  private search(unit: number, time: number): number {
    const row = this.rows[unit];
    if (row === null) return NEVER;
    for (let word = time >> 5; word < row.length; word++) {
      const bits = row[word] & maskOf(word, time, NEVER);
      if (bits !== 0) return word * 32 + 31 - Math.clz32(bits & -bits);
    }
    return NEVER;
  }
}

function maskOf(word: number, from: number, to: number): number {
  const low = word === from >> 5 ? -1 << (from & 31) : -1;
  return word === to >> 5 ? low & (-1 >>> (31 - (to & 31))) : low;
}
