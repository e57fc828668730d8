/** Writes a shader's text, and knows which values of each type dominate the current line. */
export type Type = 'float' | 'int' | 'bool';
export type Scope = Record<Type, string[]>;

export const types: Type[] = ['float', 'int', 'bool'];
export const widthOf = (type: Type) => (type === 'bool' ? '1' : '32');

/** The end of a block that leads somewhere, with what is in scope there. */
export interface Edge {
  block: string;
  scope: Scope;
}

export interface Features {
  /** Leaves out everything that a pass may round differently. */
  exact?: boolean;
  /** Leaves out gathers and cube map arrays, which Tesla lacks. */
  basicLookups?: boolean;
  /** Among them are scalar loads, which give every lane what the first running one asks for. */
  amdIntrinsics?: boolean;
  subgroups?: boolean;
}

export class Writer {
  lines: string[] = [];
  scope: Scope = { float: [], int: [], bool: [] };
  block = '';
  depth = 0;
  /** The ways out of, and back to the top of, each loop around the current line. */
  loops: { breaks: Edge[]; repeats: Edge[] }[] = [];
  /** Whether some lanes may have left the shader already. */
  mayHaveEnded = false;
  /** An integer that differs in each lane. */
  lane = '';

  private values = 0;
  private blocks = 0;
  private choices: number[] = [0];
  private taken = 0;

  constructor(
    readonly stage: 'vertex' | 'fragment' | 'compute',
    readonly features: Features,
  ) {}

  /** Later decisions come from these numbers, so that dropping a statement leaves the others alike. */
  decideBy(choices: number[]) {
    this.choices = choices;
    this.taken = 0;
  }

  below(limit: number) {
    const round = Math.floor(this.taken / this.choices.length);
    return Math.floor(this.choices[this.taken++ % this.choices.length] / (round + 1)) % limit;
  }

  oneIn(odds: number) {
    return this.below(odds) === odds - 1;
  }

  among<Item>(items: readonly Item[]) {
    return items[this.below(items.length)];
  }

  /** Prefers recent values, so that results feed each other. */
  pick(type: Type, scope = this.scope) {
    const values = scope[type];
    return values[values.length - 1 - this.below(Math.min(values.length, this.oneIn(3) ? 99 : 5))];
  }

  line(text: string) {
    return this.lines.push('  '.repeat(this.depth + 1) + text) - 1;
  }

  name() {
    return `%${this.values++}`;
  }

  define(shape: string, text: string) {
    const name = this.name();
    this.line(`${shape} ${name} = ${text}`);
    return name;
  }

  /** Defines a scalar that later lines can pick. */
  add(type: Type, text: string) {
    const name = this.define(widthOf(type), text);
    this.scope[type].push(name);
    return name;
  }

  addLanes(type: Type, lanes: number, text: string) {
    if (lanes === 1) return void this.add(type, text);
    const vector = this.define(`${widthOf(type)}x${lanes}`, text);
    const mask = 1 + this.below(2 ** lanes - 1);
    for (let lane = 0; lane < lanes; lane++) {
      if (mask & (1 << lane)) this.add(type, `mov ${vector}.${'xyzw'[lane]}`);
    }
  }

  vector(type: Type, lanes: number) {
    const parts = Array.from({ length: lanes }, () => this.pick(type));
    return lanes === 1
      ? parts[0]
      : this.define(`${widthOf(type)}x${lanes}`, `vec${lanes} ${parts.join(', ')}`);
  }

  constant(word: number) {
    return this.define('32', `load_const (0x${(word >>> 0).toString(16).padStart(8, '0')})`);
  }

  /** A computed integer with only these bits. */
  masked(mask: number) {
    return this.define('32', `iand ${this.pick('int')}, ${this.constant(mask)}`);
  }

  startBlock() {
    this.block = `b${this.blocks++}`;
    this.line(`block ${this.block}:`);
  }

  edge(): Edge {
    return { block: this.block, scope: structuredClone(this.scope) };
  }

  /** No derivative or barrier is defined where some lanes are missing. */
  get isConverged() {
    return this.depth === 0 && !this.mayHaveEnded;
  }
}
