/**
 * Records when each unit of a file is taken, with one bit for each unit and time. A range of times
 * includes both its ends.
 */
export class Timeline {
  /** The words of all units for one stretch of time lie together, as a search for a free unit reads them. */
  private readonly words: Int32Array;
  private readonly wordsPerUnit: number;

  constructor(
    private readonly units: number,
    times: number,
  ) {
    this.wordsPerUnit = (times >> 5) + 1;
    this.words = new Int32Array(this.wordsPerUnit * units);
  }

  isFree(unit: number, first: number, last: number): boolean {
    if (unit < 0 || unit >= this.units) return true;
    for (let word = first >> 5; word <= last >> 5; word++) {
      if (this.words[word * this.units + unit] & maskOf(word, first, last)) return false;
    }
    return true;
  }

  /** A unit outside the file, where a fixed operand may lie, stays free. */
  take(unit: number, first: number, last: number): void {
    if (unit < 0 || unit >= this.units) return;
    for (let word = first >> 5; word <= last >> 5; word++) {
      this.words[word * this.units + unit] |= maskOf(word, first, last);
    }
  }

  /** The first time from `time` on at which a unit is taken, or null. */
  nextTaken(unit: number, time: number): number | null {
    for (let word = time >> 5; word < this.wordsPerUnit; word++) {
      const bits =
        this.words[word * this.units + unit] & maskOf(word, time, 32 * this.wordsPerUnit);
      if (bits !== 0) return 32 * word + 31 - Math.clz32(bits & -bits);
    }
    return null;
  }
}

/** The bits of one word that lie between two times. */
function maskOf(word: number, first: number, last: number): number {
  const fromFirst = word === first >> 5 ? -1 << (first & 31) : -1;
  return word === last >> 5 ? fromFirst & (-1 >>> (31 - (last & 31))) : fromFirst;
}
