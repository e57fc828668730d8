/**
 * Cheap values are first made anew for every reader, so that they hold no register while the code
 * is reordered. Afterwards a copy stands in for the next one wherever there is room to keep it.
 */
import type { Demand } from '../demand';
import type { Cell, InstructionTable } from '../instruction-table';
import { valuesRead } from '../operands';
import {
  type InstructionId,
  type MachineProgram,
  MAIN_FILE,
  NONE,
  PADDING,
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
  private readonly renamed: { cell: Cell; value: ValueId }[] = [];
  private readonly table: InstructionTable;
  private readonly valueCount: number;

  constructor(
    private readonly program: MachineProgram,
    private readonly tree: BlockTree,
  ) {
    this.valueCount = program.values.count;
    this.table = program.table;
  }

  /** Gives each reader a copy of its own, and drops the originals that lose all readers. */
  split(): void {
    const { program, table, tree } = this;
    const cheap = new Map<ValueId, { instruction: InstructionId; block: number }>();
    const kept = new Set(
      program.blocks.flatMap(({ phis }) => phis.flatMap(({ sources }) => sources)),
    );
    for (const block of program.blocks) {
      const code: InstructionId[] = [];
      for (const instruction of block.instructions) {
        const copies = new Map<ValueId, ValueId>();
        this.rename(instruction, (value, cell) => {
          const definition = cheap.get(value);
          if (definition === undefined) return value;
          // A member of a tuple would be copied into place anyway. Any other value is not made
          // inside a loop that it was outside of, where it would cost on every trip.
          const inTuple = table.isPinned(cell);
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
        if (canRemake(table, instruction) && table.hasValuesOf(instruction, MAIN_FILE)) {
          cheap.set(table.soleResult(instruction), { instruction, block: block.id });
        }
      }
      block.instructions = code;
    }
    this.removeDefinitions((value) => this.originals.get(value) === value && !kept.has(value));
  }

  /** Lets copies share a register wherever the demand then stays within `limit`. */
  merge(demand: Demand, limit: number): void {
    const { program } = this;
    const demands = Int32Array.from(
      program.blocks.flatMap(({ instructions }) =>
        instructions.map((id) => demand.atInstruction[id]),
      ),
    );
    const standIn = new Map<ValueId, ValueId>();
    const waits = this.findWaits().sort((a, b) => a.to - a.from - (b.to - b.from));
    for (const { value, earlier, from, to } of waits) {
      const size = program.values.size(value);
      const span = demands.subarray(from, to);
      if (span.some((units) => units + size > limit)) continue;
      for (let index = 0; index < span.length; index++) span[index] += size;
      standIn.set(value, earlier);
    }
    this.applyStandIns(standIn);
  }

  undo(): void {
    for (const { cell, value } of this.renamed.toReversed()) this.table.setValue(cell, value);
    this.program.values.truncate(this.valueCount);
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
      if (value !== original) this.program.values.replace(original, value);
    }
  }

  private addCopy(definition: InstructionId, code: InstructionId[]): ValueId {
    const { table, values } = this.program;
    const value = table.soleResult(definition);
    const copy = values.add(values.file(value), values.size(value), values.origin(value));
    const limit = values.limits.get(value);
    if (limit) values.limits.set(copy, limit);
    this.originals.set(value, value).set(copy, value);
    const remake = createRemake(table, definition, NONE, table.origin(definition));
    remake.results[0].values = [copy];
    code.push(table.pack(remake));
    return copy;
  }

  private findWaits(): Wait[] {
    const { program, table, tree, originals } = this;
    const waits: Wait[] = [];
    const latest = new Map<ValueId, { value: ValueId; block: number; position: number }>();
    let position = 0;
    for (const { id, instructions } of program.blocks) {
      for (const instruction of instructions) {
        for (const value of valuesRead(table, instruction)) {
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

  private cheapResult(instruction: InstructionId): ValueId | undefined {
    if (!canRemake(this.table, instruction)) return undefined;
    const value = this.table.soleResult(instruction);
    return this.originals.has(value) ? value : undefined;
  }

  private rename(id: InstructionId, name: (value: ValueId, cell: Cell) => ValueId): void {
    const { table } = this;
    for (let cell = table.firstSource(id); cell < table.end(id); cell++) {
      const value = table.value(cell);
      const renamed = value === PADDING ? value : name(value, cell);
      if (renamed === value) continue;
      this.renamed.push({ cell, value });
      table.setValue(cell, renamed);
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
