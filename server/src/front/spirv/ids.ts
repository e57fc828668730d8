/** Tables by a module's ids. */
import type { Value } from './values';

/**
 * Ids are dense in what compilers write, so this is an array. A higher id than it has room for is safe
 * too, since an array with wide gaps takes memory only for its entries.
 */
export class ById<Entry> {
  private readonly entries: (Entry | undefined)[];

  constructor(room: number) {
    this.entries = new Array<Entry | undefined>(room);
  }

  get(id: number): Entry | undefined {
    return this.entries[id];
  }

  has(id: number): boolean {
    return this.entries[id] !== undefined;
  }

  set(id: number, entry: Entry): void {
    this.entries[id] = entry;
  }
}

const GLOBAL = 0;

/** What ids stand for. Each call of a function is a scope, which sees its own values and the global ones. */
export class Scopes {
  private readonly values: ById<Value>;
  private readonly owners: ById<number>;
  private current = GLOBAL;
  private opened = 0;

  constructor(room: number) {
    this.values = new ById(room);
    this.owners = new ById(room);
  }

  /** Returns the scope to go back to. Nothing is recursive, so no two open scopes define the same id. */
  open(): number {
    const outer = this.current;
    this.current = ++this.opened;
    return outer;
  }

  close(outer: number): void {
    this.current = outer;
  }

  get(id: number): Value | undefined {
    const owner = this.owners.get(id);
    return owner === this.current || owner === GLOBAL ? this.values.get(id) : undefined;
  }

  set(id: number, value: Value): void {
    this.values.set(id, value);
    this.owners.set(id, this.current);
  }

  setGlobal(id: number, value: Value): void {
    this.values.set(id, value);
    this.owners.set(id, GLOBAL);
  }
}
