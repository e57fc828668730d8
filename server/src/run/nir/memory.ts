/** A buffer that holds only the words that were touched. */
export class Memory {
  /** By word index. */
  readonly written = new Map<number, number>();
  private readonly initial = new Map<number, number>();

  constructor(
    readonly bytes: number,
    private readonly initialWord: (index: number) => number,
  ) {}

  word(index: number): number {
    let word = this.written.get(index) ?? this.initial.get(index);
    if (word === undefined) this.initial.set(index, (word = this.initialWord(index)));
    return word;
  }

  load(offset: number, bytes: number): number {
    if (offset + bytes > this.bytes) return 0;
    if (bytes === 4 && offset % 4 === 0) return this.word(offset / 4);
    let word = 0;
    for (let byte = offset + bytes - 1; byte >= offset; byte--) {
      word = (word << 8) | ((this.word(byte >>> 2) >>> (8 * (byte & 3))) & 0xff);
    }
    return word >>> 0;
  }

  store(offset: number, bytes: number, word: number): void {
    if (offset + bytes > this.bytes) return;
    if (bytes === 4 && offset % 4 === 0) {
      this.written.set(offset / 4, word >>> 0);
      return;
    }
    for (let byte = offset; byte < offset + bytes; byte++, word >>>= 8) {
      const shift = 8 * (byte & 3);
      const others = this.word(byte >>> 2) & ~(0xff << shift);
      this.written.set(byte >>> 2, (others | ((word & 0xff) << shift)) >>> 0);
    }
  }
}
