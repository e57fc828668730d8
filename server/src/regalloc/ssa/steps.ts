/**
 * One file's view of the program, from a single walk backwards: the instructions that touch it,
 * where each value is used next, and where it is live.
 */
import { IntList } from '../../base/int-list';
import type { Cell, InstructionTable } from '../../machine/instruction-table';
import type { Liveness } from '../../machine/liveness';
import { isConstrained, resultsIn, sourcesIn } from '../../machine/operands';
import {
  type InstructionId,
  type MachineBlock,
  type MachineProgram,
  NONE,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { canRemake } from '../../machine/transfers';
import { LiveRanges, NEVER } from '../live-ranges';
import { Flow, readTime, writeTime } from './flow';

export interface Step {
  /** Null for a block's exit, where the successor's phis read their sources. */
  readonly instruction: InstructionId | null;
  readonly position: number;
  /** The distinct values that it reads, as indices into `Steps.used`. */
  readonly firstUse: number;
  readonly endUse: number;
  /** Whether an operand is a tuple, fixed, tied or killed late. */
  readonly constrained: boolean;
  /** The units for second copies of sources: in a tuple, or to be overwritten. */
  readonly copies: number;
  /** The units in use while it writes, beside the values that outlive it. */
  readonly written: number;
}

export class Steps {
  readonly table: InstructionTable;
  readonly flow: Flow;
  readonly ranges: LiveRanges;
  readonly byBlock: Step[][];
  /** By use: the value, the position of its next use in layout order, and whether it dies. */
  readonly used: IntList<ValueId>;
  readonly usedNext: IntList;
  readonly dies: IntList;
  /** By value. `ceiling` is the unit that it must end at or below. */
  readonly size: Uint8Array;
  readonly ceiling: Int32Array;
  readonly firstUse: Int32Array;
  readonly definingBlock: Int32Array;
  /** The definitions that can be repeated instead of reloading their value. */
  readonly remakes = new Map<ValueId, InstructionId>();
  readonly cheap: Uint8Array;
  /** By block: its peak demand with the copies and padding that its operands call for. */
  readonly need: Int32Array;
  /** The least number of units in which every operand has a legal place. */
  reach = 0;
  hasWideValues = false;

  private liveUnits = 0;
  /** By value: the last position seen to have it in a constrained operand. */
  private readonly claimedAt: Int32Array;

  constructor(
    readonly program: MachineProgram,
    readonly file: number,
    readonly liveness: Liveness,
    budget: number,
  ) {
    const { values, table } = program;
    const { count } = values;
    this.table = table;
    this.used = new IntList(2 * count);
    this.usedNext = new IntList(2 * count);
    this.dies = new IntList(2 * count);
    this.flow = new Flow(program, file);
    this.ranges = new LiveRanges(count);
    this.size = new Uint8Array(count);
    this.ceiling = new Int32Array(count);
    this.firstUse = new Int32Array(count).fill(NEVER);
    this.definingBlock = new Int32Array(count);
    this.cheap = new Uint8Array(count);
    this.need = new Int32Array(program.blocks.length);
    this.claimedAt = new Int32Array(count);
    for (let value = 0 as ValueId; value < count; value++) {
      if (values.file(value) !== file) continue;
      this.size[value] = values.size(value);
      this.ceiling[value] = NEVER;
      if (this.size[value] > 1) this.hasWideValues = true;
    }
    for (const [value, { units }] of values.limits) {
      // A value with a ceiling is placed before others. A limit that the budget already ensures
      // would only disturb that order, so it is ignored.
      if (values.file(value) === file && units < budget) this.ceiling[value] = units;
    }
    this.byBlock = program.blocks
      .toReversed()
      .map((block) => (this.flow.reachable[block.id] ? this.walkBlock(block) : []))
      .reverse();
    this.keepSoleSources();
  }

  isRead(value: ValueId): boolean {
    return this.firstUse[value] !== NEVER;
  }

  /** Whether an operand is one of this file's. */
  owns(operand: Cell): boolean {
    return this.table.holdsValuesOf(operand, this.file);
  }

  alignmentOf(operand: Cell): number {
    const { table, program, file } = this;
    return Math.max(table.memberSize(operand), program.files[file].alignment(table.size(operand)));
  }

  /** The last time at which a value is live. */
  lastLive(value: ValueId): number {
    return this.ranges.death(value) - 1;
  }

  private walkBlock(block: MachineBlock): Step[] {
    const { flow } = this;
    const entry = flow.entry(block.id);
    const exit = flow.exit(block.id);
    const steps: Step[] = [];
    this.liveUnits = 0;
    for (const successor of flow.successors(block.id)) {
      for (const value of this.liveness.liveIn[successor]) {
        if (this.makeLive(value, readTime(entry), writeTime(exit))) {
          this.liveUnits += this.size[value];
        }
      }
    }
    this.walkExit(block, steps);
    for (let index = block.instructions.length - 1; index >= 0; index--) {
      const id = block.instructions[index];
      if (this.table.hasValuesOf(id, this.file)) {
        steps.push(this.walkInstruction(id, block.id, entry + 1 + index));
      }
    }
    this.need[block.id] = Math.max(this.need[block.id], this.liveUnits);
    for (const { result } of flow.phis[block.id]) {
      this.define(result, block.id, readTime(entry));
    }
    return steps.reverse();
  }

  private walkExit(block: MachineBlock, steps: Step[]): void {
    const { flow } = this;
    const position = flow.exit(block.id);
    const firstUse = this.used.length;
    const edge = flow.phiSource[block.id];
    for (const successor of flow.successors(block.id)) {
      for (const { sources } of flow.phis[successor]) this.use(sources[edge], block.id, position);
    }
    const endUse = this.used.length;
    if (endUse === firstUse) return;
    steps.push({
      instruction: null,
      position,
      firstUse,
      endUse,
      constrained: false,
      copies: 0,
      written: 0,
    });
  }

  private walkInstruction(instruction: InstructionId, block: number, position: number): Step {
    const { table, file } = this;
    const firstSource = table.firstSource(instruction);
    let written = 0;
    for (let cell = table.firstResult(instruction); cell < firstSource; cell++) {
      if (!this.owns(cell)) continue;
      written += table.memberSize(cell);
      if (table.value(cell) !== PADDING) this.define(table.value(cell), block, writeTime(position));
    }
    if (canRemake(table, instruction)) {
      this.remakes.set(table.soleResult(instruction), instruction);
      this.cheap[table.soleResult(instruction)] = 1;
    }
    const outliving = this.liveUnits;
    const firstUse = this.used.length;
    for (let cell = firstSource, end = table.end(instruction); cell < end; cell++) {
      const value = table.valueIn(cell, file);
      if (value !== PADDING) this.use(value, block, position);
    }
    const endUse = this.used.length;
    const constrained = table.hasConstraints(instruction) && this.isConstrained(instruction);
    let copies = 0;
    if (constrained) {
      const sources = sourcesIn(table, instruction, file);
      copies = this.countCopies(sources, position, firstUse);
      written += this.countLateKills(sources, position);
      this.extendReach(resultsIn(table, instruction, file));
      this.extendReach(sources);
    }
    this.need[block] = Math.max(this.need[block], outliving + written, this.liveUnits + copies);
    return { instruction, position, firstUse, endUse, constrained, copies, written };
  }

  /** Whether the constraints of an instruction concern this file. */
  private isConstrained(id: InstructionId): boolean {
    const { table } = this;
    for (let cell = table.firstResult(id); cell < table.end(id); cell++) {
      if (this.owns(cell) && (isConstrained(table, cell) || table.isKilledLate(cell))) return true;
    }
    return false;
  }

  /** Starts a value's live range at `time`. */
  private define(value: ValueId, block: number, time: number): void {
    const { ranges } = this;
    const first = ranges.first(value);
    if (first !== NONE && ranges.start(first) <= writeTime(this.flow.exit(block))) {
      ranges.setStart(first, time);
      this.liveUnits -= this.size[value];
    } else {
      ranges.prepend(value, time, time + 1);
    }
    this.definingBlock[value] = block;
  }

  /** Makes a value live from its block's start until the time `last`. Returns false if it already was. */
  private makeLive(value: ValueId, blockStart: number, last: number): boolean {
    const { ranges } = this;
    const first = ranges.first(value);
    if (first !== NONE && ranges.start(first) === blockStart) return false;
    if (first !== NONE && ranges.start(first) === last + 1) ranges.setStart(first, blockStart);
    else ranges.prepend(value, blockStart, last + 1);
    return true;
  }

  private use(value: ValueId, block: number, position: number): void {
    if (this.firstUse[value] === position) return;
    const dies = this.makeLive(value, readTime(this.flow.entry(block)), readTime(position));
    if (dies) this.liveUnits += this.size[value];
    this.used.push(value);
    this.usedNext.push(this.firstUse[value]);
    this.dies.push(dies ? 1 : 0);
    this.firstUse[value] = position;
  }

  private countCopies(sources: readonly Cell[], position: number, firstUse: number): number {
    const { table } = this;
    let copies = 0;
    sources.forEach((source, index) => {
      const tied = table.isTied(source);
      if (!tied && (!table.isPinned(source) || repeatsEarlier(table, sources, index))) return;
      for (const value of table.members(source)) {
        if (value === PADDING) continue;
        const survivesTie = tied && !this.diesHere(value, firstUse);
        if (survivesTie || this.claimedAt[value] === position) copies += table.memberSize(source);
        else this.claimedAt[value] = position;
      }
    });
    return copies;
  }

  private diesHere(value: ValueId, firstUse: number): boolean {
    let use = firstUse;
    while (this.used.at(use) !== value) use++;
    return this.dies.at(use) === 1;
  }

  /**
   * A source that is killed late may not overlap a result, so its live range is extended over the
   * write. Returns the units that this adds.
   */
  private countLateKills(sources: readonly Cell[], position: number): number {
    const { table, ranges } = this;
    let units = 0;
    for (const source of sources) {
      if (!table.isKilledLate(source)) continue;
      for (const value of table.members(source)) {
        if (value === PADDING || ranges.end(ranges.first(value)) !== writeTime(position)) continue;
        ranges.lengthen(ranges.first(value), writeTime(position) + 1);
        units += this.size[value];
      }
    }
    return units;
  }

  private extendReach(operands: readonly Cell[]): void {
    for (const operand of operands) {
      this.reach = Math.max(
        this.reach,
        Math.max(this.table.fixed(operand), 0) + this.table.size(operand),
      );
    }
  }

  /** The code for a block's only edge comes after the phis, too late to remake a source. */
  private keepSoleSources(): void {
    for (const { id } of this.program.blocks) {
      if (!this.flow.hasOneWayIn(id)) continue;
      for (const { sources } of this.flow.phis[id]) this.cheap[sources[0]] = 0;
    }
  }
}

/** Two sources with the same members can share their registers. */
function repeatsEarlier(table: InstructionTable, sources: readonly Cell[], index: number): boolean {
  const source = sources[index];
  const isSame = (other: Cell): boolean =>
    table.fixed(other) === table.fixed(source) &&
    table.memberCount(other) === table.memberCount(source) &&
    table.members(other).every((value, member) => value === table.member(source, member));
  return sources.slice(0, index).some(isSame);
}
