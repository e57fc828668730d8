/** Gives an array with room for at least `length` numbers, which starts with those of `full`. */
export function enlarged(full: Int32Array, length: number): Int32Array {
  const larger = new Int32Array(Math.max(length, 2 * full.length));
  larger.set(full);
  return larger;
}

/** A growing list of integers. Unlike an array, it gives the garbage collector nothing to copy. */
export class IntList<Item extends number = number> {
  length = 0;
  private items: Int32Array;

  constructor(capacity: number) {
    this.items = new Int32Array(capacity);
  }

  static filled<Item extends number>(length: number, item: Item, capacity: number): IntList<Item> {
    const list = new IntList<Item>(Math.max(length, capacity));
    list.items.fill(item, 0, length);
    list.length = length;
    return list;
  }

  at(index: number): Item {
    return this.items[index] as Item;
  }

  set(index: number, item: Item): void {
    this.items[index] = item;
  }

  /** Returns the item's index. */
  push(item: Item): number {
    if (this.length === this.items.length) this.items = enlarged(this.items, this.length + 1);
    this.items[this.length] = item;
    return this.length++;
  }

  equals(list: readonly Item[]): boolean {
    let same = list.length === this.length;
    for (let index = 0; same && index < list.length; index++) {
      same = list[index] === this.items[index];
    }
    return same;
  }

  toList(): Item[] {
    const list: Item[] = [];
    for (let index = 0; index < this.length; index++) list.push(this.at(index));
    return list;
  }

  /** A copy without the spare room. */
  toArray(): Int32Array {
    return this.items.slice(0, this.length);
  }
}
