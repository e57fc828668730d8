/**
 * Cheap values are first made anew for every reader, so that they hold no register while the code
 * is reordered. Afterwards a copy stands in for the next one wherever there is room to keep it.
 */
import { addValue } from '../create';
import type { Demand } from '../demand';
import { isPinned, valuesOf } from '../operands';
import {
  type MachineInstruction,
  type MachineProgram,
  MAIN_FILE,
  NONE,
  type Operand,
  type ValueId,
} from '../program';
import { canRemake, createRemake } from '../transfers';
import type { BlockTree } from './block-tree';

/** A value is not kept for longer than this many instructions just to save one. */
const longestWait = 1000;

/** The stretch of code over which an earlier copy must be kept, if it is to stand in for `value`. */
interface Wait {
  readonly value: ValueId;
  readonly earlier: ValueId;
  readonly from: number;
  readonly to: number;
}

export class Remakes {
  /** By value: the one that it is a copy of. An original that has copies maps to itself. */
  private readonly originals = new Map<ValueId, ValueId>();
  private readonly renamed: { operand: Operand; values: readonly ValueId[] }[] = [];
  private readonly valueCount: number;

  constructor(
    private readonly program: MachineProgram,
    private readonly tree: BlockTree,
  ) {
    this.valueCount = program.values.length;
  }

  /** Gives each reader a copy of its own, and drops the originals that lose all readers. */
  split(): void {
    const { program, tree } = this;
    const cheap = new Map<ValueId, { instruction: MachineInstruction; block: number }>();
    const kept = new Set(
      program.blocks.flatMap(({ phis }) => phis.flatMap(({ sources }) => sources)),
    );
    for (const block of program.blocks) {
      const code: MachineInstruction[] = [];
      for (const instruction of block.instructions) {
        const copies = new Map<ValueId, ValueId>();
        this.rename(instruction, (value, operand) => {
          const definition = cheap.get(value);
          if (definition === undefined) return value;
          // A member of a tuple would be copied into place anyway. Any other value is not made
          // inside a loop that it was outside of, where it would cost on every trip.
          const inTuple = isPinned(operand);
          if (!inTuple && !tree.isWithin(definition.block, tree.loop[block.id])) {
            kept.add(value);
            return value;
          }
          const copy =
            (inTuple ? undefined : copies.get(value)) ?? this.addCopy(definition.instruction, code);
          if (!inTuple) copies.set(value, copy);
          return copy;
        });
        code.push(instruction);
        if (canRemake(instruction) && instruction.results[0].file === MAIN_FILE) {
          cheap.set(instruction.results[0].values[0], { instruction, block: block.id });
        }
      }
      block.instructions = code;
    }
    this.removeDefinitions((value) => this.originals.get(value) === value && !kept.has(value));
  }

  /** Lets copies share a register wherever the demand then stays within `limit`. */
  merge(demand: Demand, limit: number): void {
    const { program } = this;
    const demands = Int32Array.from(demand.atInstruction.flatMap((block) => [...block]));
    const standIn = new Map<ValueId, ValueId>();
    const waits = this.findWaits().sort((a, b) => a.to - a.from - (b.to - b.from));
    for (const { value, earlier, from, to } of waits) {
      const { size } = program.values[value];
      const span = demands.subarray(from, to);
      if (span.some((units) => units + size > limit)) continue;
      for (let index = 0; index < span.length; index++) span[index] += size;
      standIn.set(value, earlier);
    }
    this.applyStandIns(standIn);
  }

  undo(): void {
    for (const { operand, values } of this.renamed.toReversed()) operand.values = values;
    this.program.values.length = this.valueCount;
  }

  /** Points each value that is no longer made at the first of its copies. */
  recordReplacements(): void {
    const firstMade = new Map<ValueId, ValueId>();
    for (const instruction of this.program.blocks.flatMap(({ instructions }) => instructions)) {
      const value = this.cheapResult(instruction);
      if (value === undefined) continue;
      const original = this.originals.get(value) as ValueId;
      if (value === original || !firstMade.has(original)) firstMade.set(original, value);
    }
    for (const [original, value] of firstMade) {
      if (value !== original) this.program.values[original].replacement = value;
    }
  }

  private addCopy(definition: MachineInstruction, code: MachineInstruction[]): ValueId {
    const { program } = this;
    const [value] = definition.results[0].values;
    const { file, size, origin, limit } = program.values[value];
    const copy = addValue(program, file, size, origin);
    program.values[copy].limit = limit;
    this.originals.set(value, value).set(copy, value);
    const remake = createRemake(definition, NONE, definition.origin);
    remake.results[0].values = [copy];
    code.push(remake);
    return copy;
  }

  private findWaits(): Wait[] {
    const { program, tree, originals } = this;
    const waits: Wait[] = [];
    const latest = new Map<ValueId, { value: ValueId; block: number; position: number }>();
    let position = 0;
    for (const { id, instructions } of program.blocks) {
      for (const instruction of instructions) {
        for (const value of valuesOf(instruction.sources)) {
          const previous = latest.get(originals.get(value) as ValueId);
          if (previous?.value === value) previous.position = position;
        }
        const value = this.cheapResult(instruction);
        if (value !== undefined) {
          const original = originals.get(value) as ValueId;
          const earlier = latest.get(original);
          const mayShare =
            earlier !== undefined &&
            value !== original &&
            position - earlier.position <= longestWait &&
            tree.loop[earlier.block] === tree.loop[id] &&
            tree.dominates(earlier.block, id);
          if (mayShare) {
            waits.push({ value, earlier: earlier.value, from: earlier.position, to: position });
          }
          latest.set(original, { value, block: id, position });
        }
        position++;
      }
    }
    return waits;
  }

  private applyStandIns(standIn: Map<ValueId, ValueId>): void {
    for (const { instructions } of this.program.blocks) {
      for (const instruction of instructions) {
        this.rename(instruction, (value) => standIn.get(value) ?? value);
        // Layout order meets the start of a chain first, so one step reaches the survivor.
        const made = this.cheapResult(instruction);
        const earlier = made === undefined ? undefined : standIn.get(made);
        if (earlier !== undefined) standIn.set(made as ValueId, standIn.get(earlier) ?? earlier);
      }
    }
    this.removeDefinitions((value) => standIn.has(value));
  }

  private cheapResult(instruction: MachineInstruction): ValueId | undefined {
    if (!canRemake(instruction)) return undefined;
    const [value] = instruction.results[0].values;
    return this.originals.has(value) ? value : undefined;
  }

  private rename(
    { sources }: MachineInstruction,
    name: (value: ValueId, operand: Operand) => ValueId,
  ): void {
    for (const operand of sources) {
      const { values } = operand;
      const names = values.map((value) => name(value, operand));
      if (names.every((value, member) => value === values[member])) continue;
      this.renamed.push({ operand, values });
      operand.values = names;
    }
  }

  private removeDefinitions(isUnwanted: (value: ValueId) => boolean): void {
    for (const block of this.program.blocks) {
      block.instructions = block.instructions.filter((instruction) => {
        const value = this.cheapResult(instruction);
        return value === undefined || !isUnwanted(value);
      });
    }
  }
}
