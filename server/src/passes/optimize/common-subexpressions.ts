/**
 * Merges equal instructions where the earlier dominates the later. Constants and direct
 * constant-buffer loads count as equal everywhere but are merged only within a block: making one
 * again costs at most an instruction, and keeping it costs a register.
 */
import { dequal } from 'dequal/lite';
import { wholeOf } from '../../nir/create';
import { computeDominance } from '../../nir/dominance';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { dependsOnRunningLanes } from '../../nir/guarded-operands';
import { isOperandLike, isReorderable, sameComponents } from '../../nir/queries';
import type { Instruction, Source } from '../../nir/shader';
import type { Pass } from '../pass';

export const mergeCommonSubexpressions: Pass = {
  name: 'cse',
  switch: { name: 'cse', help: 'Compute equal values once', onByDefault: true },
  run(shader) {
    const dominance = computeDominance(shader.entry);
    const count = shader.entry.blocks.reduce((sum, block) => sum + block.instructions.length, 0);
    const table = new ValueTable(count, shader.valueCount);
    return rewriteInstructions(shader, (instruction) => {
      if (!isReorderable(instruction)) return undefined;
      const slot = table.slotOf(instruction);
      const earlier = table.entries[slot];
      if (earlier?.block === instruction.block) return merge(instruction, earlier);
      if (earlier && isOperandLike(instruction)) table.equate(instruction, earlier);
      else if (earlier && dominance.dominates(earlier.block!, instruction.block!)) {
        if (!dependsOnRunningLanes(earlier)) return merge(instruction, earlier);
      }
      table.entries[slot] = instruction;
      return undefined;
    });
  },
};

function merge(later: Instruction, earlier: Instruction): Source {
  earlier.exact ||= later.exact;
  return wholeOf(earlier);
}

/** An open-addressed table that holds the latest instruction of each set of equal ones. */
class ValueTable {
  readonly entries: (Instruction | undefined)[];
  private readonly hashes: Int32Array;
  /** By id: one more than the id of the first equal instruction, if that was not merged with it. */
  private readonly aliases: Int32Array;

  constructor(capacity: number, valueCount: number) {
    const size = 2 ** Math.ceil(Math.log2(2 * capacity + 2));
    this.entries = new Array<undefined>(size);
    this.hashes = new Int32Array(size);
    this.aliases = new Int32Array(valueCount);
  }

  /** Where an equal instruction is, or else where this one belongs. */
  slotOf(instruction: Instruction): number {
    const hash = this.hash(instruction);
    const mask = this.hashes.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = this.entries[slot];
      if (!entry) this.hashes[slot] = hash;
      if (!entry || (this.hashes[slot] === hash && this.equal(entry, instruction))) return slot;
    }
  }

  equate(later: Instruction, earlier: Instruction): void {
    this.aliases[later.id] = this.numberOf(earlier);
  }

  private numberOf(value: Instruction): number {
    return this.aliases[value.id] || value.id + 1;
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
    return first.sources.every(({ value, swizzle }, position) => {
      const other = second.sources[position < 2 ? position ^ swapped : position];
      return (
        this.numberOf(value) === this.numberOf(other.value) &&
        sameComponents(swizzle, other.swizzle)
      );
    });
  }
}

function sameDetail(first: Instruction, second: Instruction): boolean {
  if (first.detail === second.detail) return true;
  if (first.kind === 'constant' && second.kind === 'constant') {
    return first.detail.every((bits, component) => bits === second.detail[component]);
  }
  return dequal(first.detail, second.detail);
}

function hashDetail(instruction: Instruction): number {
  switch (instruction.kind) {
    case 'constant': {
      let hash = 0;
      for (const bits of instruction.detail) {
        hash = mix(hash + Number(typeof bits === 'bigint' ? bits % 0xfffffffbn : bits));
      }
      return hash;
    }
    case 'alu':
      return hashText(instruction.operation.name);
    case 'intrinsic': {
      const { base = 0, component = 0 } = instruction.detail;
      return hashText(instruction.operation.name) + mix(4 * Number(base) + Number(component));
    }
    case 'texture':
      return mix(instruction.detail.texture);
    default:
      return 0;
  }
}

function hashText(text: string): number {
  return mix(text.length + (text.charCodeAt(1) << 8) + (text.charCodeAt(text.length - 1) << 16));
}

/** Two rounds, because hashes of neighbouring ids are summed, and after one their low bits cancel. */
function mix(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
