/** At which times each unit of a file is taken: a row of bits for each unit. Ends are included. */
export class Timeline {
  private readonly wordsPerUnit: number;
  private readonly words: Int32Array;

  constructor(units: number, times: number) {
    this.wordsPerUnit = (times >> 5) + 1;
    this.words = new Int32Array(this.wordsPerUnit * units);
  }

  isFree(unit: number, first: number, last: number): boolean {
    const row = unit * this.wordsPerUnit;
    for (let word = first >> 5; word <= last >> 5; word++) {
      if (this.words[row + word] & maskOf(word, first, last)) return false;
    }
    return true;
  }

  take(unit: number, first: number, last: number): void {
    const row = unit * this.wordsPerUnit;
    for (let word = first >> 5; word <= last >> 5; word++) {
      this.words[row + word] |= maskOf(word, first, last);
    }
  }

  /** The first time from `time` on at which a unit is taken, or null. */
  nextTaken(unit: number, time: number): number | null {
    const row = unit * this.wordsPerUnit;
    for (let word = time >> 5; word < this.wordsPerUnit; word++) {
      const bits = this.words[row + word] & maskOf(word, time, 32 * this.wordsPerUnit);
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
