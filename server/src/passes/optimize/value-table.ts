/** Sorts instructions into sets of equal ones, with an open-addressed hash table. */
import { dequal } from 'dequal/lite';
import { enlarged, IntList } from '../../base/int-list';
import { sameItems } from '../../base/objects';
import { countInstructions } from '../../nir/queries';
import type { Instruction, Shader, Source } from '../../nir/shader';
import { maxComponents } from '../../ops/operation';

const EMPTY = -1;

export class ValueTable {
  /** By set: the member that later instructions are compared with. */
  readonly latest: Instruction[] = [];
  /** By set. */
  private readonly hashes: IntList;
  /** Each holds a set, and at least half are empty. */
  private slots: Int32Array;
  /** By id: one more than the id of the first equal instruction, if that was not merged with it. */
  private aliases: Int32Array;

  constructor(shader: Shader) {
    const count = countInstructions(shader.entry.blocks);
    this.hashes = new IntList(count);
    this.slots = new Int32Array(2 << Math.ceil(Math.log2(count + 1))).fill(EMPTY);
    // With room for what a walk emits, so that the array seldom has to be copied.
    this.aliases = new Int32Array(shader.valueCount + (count >> 1));
  }

  /** An instruction that equals no earlier one starts a new set. */
  setOf(instruction: Instruction): number {
    const { slots, hashes, latest } = this;
    const hash = this.hash(instruction);
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (; slots[slot] !== EMPTY; slot = (slot + 1) & mask) {
      const set = slots[slot];
      if (hashes.at(set) === hash && this.equal(latest[set], instruction)) return set;
    }
    slots[slot] = hashes.push(hash);
    if (2 * latest.push(instruction) > slots.length) this.grow();
    return latest.length - 1;
  }

  /** Makes two instructions count as the same source, though both stay. */
  equate(later: Instruction, earlier: Instruction): void {
    if (later.id >= this.aliases.length) this.aliases = enlarged(this.aliases, later.id + 1);
    this.aliases[later.id] = this.numberOf(earlier);
  }

  private grow(): void {
    const slots = (this.slots = new Int32Array(2 * this.slots.length).fill(EMPTY));
    const mask = slots.length - 1;
    for (let set = 0; set < this.hashes.length; set++) {
      let slot = this.hashes.at(set) & mask;
      while (slots[slot] !== EMPTY) slot = (slot + 1) & mask;
      slots[slot] = set;
    }
  }

  private numberOf({ id }: Instruction): number {
    return (id < this.aliases.length && this.aliases[id]) || id + 1;
  }

  private hash(instruction: Instruction): number {
    const { sources } = instruction;
    let hash = hashDetail(instruction) + instruction.bitSize + 128 * instruction.components;
    let position = 0;
    if (instruction.kind === 'alu' && instruction.operation.commutative) {
      const first = this.keyOf(sources[position++]);
      const second = this.keyOf(sources[position++]);
      hash = mix(mix(hash, Math.min(first, second)), Math.max(first, second));
    }
    while (position < sources.length) hash = mix(hash, this.keyOf(sources[position++]));
    return mix(hash, 0);
  }

  private keyOf({ value, swizzle }: Source): number {
    return this.numberOf(value) * maxComponents + swizzle[0];
  }

  private equal(first: Instruction, second: Instruction): boolean {
    return (
      first.kind === second.kind &&
      first.operation === second.operation &&
      first.components === second.components &&
      first.bitSize === second.bitSize &&
      first.sources.length === second.sources.length &&
      (this.sameSources(first, second, 0) ||
        (first.kind === 'alu' &&
          first.operation.commutative &&
          this.sameSources(first, second, 1))) &&
      sameDetail(first, second)
    );
  }

  private sameSources(first: Instruction, second: Instruction, swapped: 0 | 1): boolean {
    for (let position = 0; position < first.sources.length; position++) {
      const one = first.sources[position];
      const other = second.sources[position < 2 ? position ^ swapped : position];
      if (this.numberOf(one.value) !== this.numberOf(other.value)) return false;
      if (!sameItems(one.swizzle, other.swizzle)) return false;
    }
    return true;
  }
}

function sameDetail(first: Instruction, second: Instruction): boolean {
  if (first.detail === second.detail) return true;
  if (first.kind !== 'constant' || second.kind !== 'constant') {
    return dequal(first.detail, second.detail);
  }
  for (let component = 0; component < first.components; component++) {
    if (first.detail[component] !== second.detail[component]) return false;
  }
  return true;
}

function hashDetail(instruction: Instruction): number {
  switch (instruction.kind) {
    case 'alu':
      return instruction.operation.number << 12;
    case 'constant': {
      let hash = 0;
      for (let component = 0; component < instruction.components; component++) {
        const bits = instruction.detail[component];
        hash = mix(hash, typeof bits === 'bigint' ? Number(bits % 0xfffffffbn) : bits);
      }
      return hash;
    }
    case 'intrinsic': {
      const { base = 0, component = 0 } = instruction.detail;
      return mix(instruction.operation.number << 20, 4 * Number(base) + Number(component));
    }
    case 'texture':
      return mix(0, instruction.detail.texture);
    default:
      return 0;
  }
}

/** The shift brings the well-mixed high bits of the product down to those that choose a slot. */
function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x85ebca6b);
  return product ^ (product >>> 15);
}
