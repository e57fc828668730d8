import type { Instruction } from '../shader';

const [percentSign, digitZero] = [...'%0'].map((character) => character.charCodeAt(0));

/** Values and registers by name. Most names are small numbers, which need no hashing. */
export class Scope {
  private readonly numbered: (Instruction | undefined)[] = [];
  private readonly named = new Map<string, Instruction>();

  constructor(private readonly mostNumbered: number) {}

  get(name: string): Instruction | undefined {
    const number = this.numberOf(name);
    if (number < 0) return this.named.get(name);
    return number < this.numbered.length ? this.numbered[number] : undefined;
  }

  set(name: string, value: Instruction): void {
    const number = this.numberOf(name);
    if (number < 0) {
      this.named.set(name, value);
      return;
    }
    while (this.numbered.length < number) this.numbered.push(undefined);
    this.numbered[number] = value;
  }

  names(): Iterable<string> {
    return this.named.keys();
  }

  /** -1 unless it is `%` and a small number without leading zeros. */
  private numberOf(name: string): number {
    const hasLeadingZero = name.length > 2 && name.charCodeAt(1) === digitZero;
    if (name.charCodeAt(0) !== percentSign || hasLeadingZero) return -1;
    let number = 0;
    for (let index = 1; index < name.length; index++) {
      const digit = name.charCodeAt(index) - digitZero;
      if (digit < 0 || digit > 9) return -1;
      number = number * 10 + digit;
    }
    return number <= this.mostNumbered ? number : -1;
  }
}
