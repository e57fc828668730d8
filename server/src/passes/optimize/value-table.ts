/** Sorts instructions into sets of equal ones, with an open-addressed hash table. */
import { dequal } from 'dequal/lite';
import { enlarged, IntList } from '../../base/int-list';
import { countInstructions, sameComponents } from '../../nir/queries';
import type { Instruction, Shader } from '../../nir/shader';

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
    this.aliases = new Int32Array(shader.valueCount);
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
    const commutes = instruction.kind === 'alu' && instruction.operation.commutative;
    let hash = mix(hashDetail(instruction) + instruction.bitSize + 128 * instruction.components);
    for (let position = 0; position < sources.length; position++) {
      const { value, swizzle } = sources[position];
      const place = commutes && position === 1 ? 0 : position;
      hash = (hash + mix((this.numberOf(value) * 16 + swizzle[0]) * 8 + place)) | 0;
    }
    return hash;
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
      if (!sameComponents(one.swizzle, other.swizzle)) return false;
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
    case 'constant': {
      let hash = 0;
      for (const bits of instruction.detail) {
        hash = mix(hash + (typeof bits === 'bigint' ? Number(bits % 0xfffffffbn) : bits));
      }
      return hash;
    }
    case 'alu':
      return instruction.operation.number << 12;
    case 'intrinsic': {
      const { base = 0, component = 0 } = instruction.detail;
      return (instruction.operation.number << 12) + mix(4 * Number(base) + Number(component));
    }
    case 'texture':
      return mix(instruction.detail.texture);
    default:
      return 0;
  }
}

/** Two rounds, because hashes of neighbouring ids are summed, and after one their low bits cancel. */
function mix(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
