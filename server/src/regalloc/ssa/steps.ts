/**
 * One file's view of the program, from a single walk backwards: the instructions that touch it,
 * where each value is used next, and where it is live.
 */
import type { Liveness } from '../../machine/liveness';
import { holdsValuesOf, isPinned, memberSizeOf, resultTiedTo } from '../../machine/operands';
import {
  type MachineBlock,
  type MachineInstruction,
  type MachineProgram,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { canRemake } from '../../machine/transfers';
import { Flow, NEVER, readTime, writeTime } from './flow';
import { LiveRanges } from './live-ranges';

export interface Step {
  /** Null for a block's exit, where the successor's phis read their sources. */
  readonly instruction: MachineInstruction | null;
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
  readonly flow: Flow;
  readonly ranges: LiveRanges;
  readonly byBlock: Step[][];
  /** By use: the value, the position of its next use in layout order, and whether it dies. */
  readonly used: ValueId[] = [];
  readonly usedNext: number[] = [];
  readonly dies: boolean[] = [];
  /** By value. `ceiling` is the unit that it must end at or below. */
  readonly size: Uint8Array;
  readonly ceiling: Int32Array;
  readonly firstUse: Int32Array;
  readonly definingBlock: Int32Array;
  /** The definitions that can be repeated instead of reloading their value. */
  readonly remakes = new Map<ValueId, MachineInstruction>();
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
    const count = program.values.length;
    this.flow = new Flow(program, file);
    this.ranges = new LiveRanges(count);
    this.size = new Uint8Array(count);
    this.ceiling = new Int32Array(count);
    this.firstUse = new Int32Array(count).fill(NEVER);
    this.definingBlock = new Int32Array(count);
    this.cheap = new Uint8Array(count);
    this.need = new Int32Array(program.blocks.length);
    this.claimedAt = new Int32Array(count);
    for (let id = 0; id < count; id++) {
      const value = program.values[id];
      if (value.file !== file) continue;
      this.size[id] = value.size;
      // A value with a ceiling is served early, which for an idle limit would only be in the way.
      this.ceiling[id] =
        value.limit !== null && value.limit.units < budget ? value.limit.units : NEVER;
      if (value.size > 1) this.hasWideValues = true;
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
  owns(operand: Operand): boolean {
    return holdsValuesOf(operand, this.file);
  }

  alignmentOf(operand: Operand): number {
    return Math.max(memberSizeOf(operand), this.program.files[this.file].alignment(operand.size));
  }

  private walkBlock(block: MachineBlock): Step[] {
    const { flow, ranges } = this;
    const entry = flow.entry(block.id);
    const exit = flow.exit(block.id);
    const steps: Step[] = [];
    this.liveUnits = 0;
    for (const successor of flow.successors(block.id)) {
      for (const value of this.liveness.liveIn[successor]) {
        if (ranges.extend(value, readTime(entry), writeTime(exit))) {
          this.liveUnits += this.size[value];
        }
      }
    }
    this.walkExit(block, steps);
    for (let index = block.instructions.length - 1; index >= 0; index--) {
      const step = this.walkInstruction(block.instructions[index], block.id, entry + 1 + index);
      if (step !== null) steps.push(step);
    }
    this.need[block.id] = Math.max(this.need[block.id], this.liveUnits);
    for (const { result } of flow.phis[block.id]) {
      ranges.define(result, readTime(entry), writeTime(exit));
      this.definingBlock[result] = block.id;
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

  private walkInstruction(
    instruction: MachineInstruction,
    block: number,
    position: number,
  ): Step | null {
    let constrained = false;
    let written = 0;
    for (const result of instruction.results) {
      if (!this.owns(result)) continue;
      written += result.size;
      constrained ||= isPinned(result) || result.tiedTo !== NONE;
      for (const value of result.values) if (value !== PADDING) this.define(value, block, position);
      if (!canRemake(instruction)) continue;
      this.remakes.set(result.values[0], instruction);
      this.cheap[result.values[0]] = 1;
    }
    const outliving = this.liveUnits;
    const firstUse = this.used.length;
    for (const source of instruction.sources) {
      if (!this.owns(source)) continue;
      constrained ||= isPinned(source) || source.lateKill;
      for (const value of source.values) if (value !== PADDING) this.use(value, block, position);
    }
    const endUse = this.used.length;
    if (written === 0 && endUse === firstUse) return null;
    let copies = 0;
    if (constrained) {
      copies = this.countCopies(instruction, position, firstUse);
      written += this.countLateKills(instruction, position);
      this.extendReach(instruction.results);
      this.extendReach(instruction.sources);
    }
    this.need[block] = Math.max(this.need[block], outliving + written, this.liveUnits + copies);
    return { instruction, position, firstUse, endUse, constrained, copies, written };
  }

  private define(value: ValueId, block: number, position: number): void {
    const wasLive = this.ranges.define(
      value,
      writeTime(position),
      writeTime(this.flow.exit(block)),
    );
    if (wasLive) this.liveUnits -= this.size[value];
    this.definingBlock[value] = block;
  }

  private use(value: ValueId, block: number, position: number): void {
    if (this.firstUse[value] === position) return;
    const dies = this.ranges.extend(value, readTime(this.flow.entry(block)), readTime(position));
    if (dies) this.liveUnits += this.size[value];
    this.used.push(value);
    this.usedNext.push(this.firstUse[value]);
    this.dies.push(dies);
    this.firstUse[value] = position;
  }

  private countCopies(instruction: MachineInstruction, position: number, firstUse: number): number {
    const { sources } = instruction;
    let copies = 0;
    sources.forEach((source, index) => {
      if (!this.owns(source)) return;
      const tied = resultTiedTo(instruction, source) !== null;
      if (!tied && (!isPinned(source) || repeatsEarlier(sources, index))) return;
      const memberSize = memberSizeOf(source);
      for (const value of source.values) {
        if (value === PADDING) continue;
        const survivesTie = tied && !this.dies[this.used.indexOf(value, firstUse)];
        if (survivesTie || this.claimedAt[value] === position) copies += memberSize;
        else this.claimedAt[value] = position;
      }
    });
    return copies;
  }

  private countLateKills({ sources }: MachineInstruction, position: number): number {
    let units = 0;
    for (const source of sources) {
      if (!source.lateKill || !this.owns(source)) continue;
      for (const value of source.values) {
        if (value !== PADDING && this.ranges.prolong(value, readTime(position))) {
          units += this.size[value];
        }
      }
    }
    return units;
  }

  private extendReach(operands: readonly Operand[]): void {
    for (const operand of operands) {
      if (!this.owns(operand)) continue;
      this.reach = Math.max(this.reach, Math.max(operand.fixed, 0) + operand.size);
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
function repeatsEarlier(sources: readonly Operand[], index: number): boolean {
  const { values, fixed } = sources[index];
  for (let earlier = 0; earlier < index; earlier++) {
    const other = sources[earlier];
    if (other.fixed !== fixed || other.values.length !== values.length) continue;
    if (other.values.every((value, member) => value === values[member])) return true;
  }
  return false;
}
