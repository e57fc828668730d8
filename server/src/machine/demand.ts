/**
 * Demand, defined once: the units of a file that must be in use at an instruction, whatever the
 * allocator does. It counts what is live afterwards, results that nothing reads, sources that may
 * not overlap a result, and ties. It leaves out tuple copies, padding and alignment.
 */
import type { Liveness } from './liveness';
import {
  type MachineBlock,
  type MachineInstruction,
  type MachineProgram,
  NONE,
  PADDING,
  type ValueId,
} from './program';

export interface Demand {
  readonly file: number;
  /** By block, then by instruction. */
  readonly atInstruction: readonly Int32Array[];
  /** By block: what is live into it, with its phis' results. */
  readonly atEntry: Int32Array;
  readonly peak: number;
  /** Where the peak is first reached; `peakPosition` is `NONE` for the block's entry. */
  readonly peakBlock: number;
  readonly peakPosition: number;
}

/** The values of one file that are live at a point, for walking a block from its end. */
export class LiveSet {
  /** The total size of the live values. */
  units = 0;
  /** A value is live when its stamp is the current one, so that `reset` clears nothing. */
  private readonly stamps: Int32Array;
  private stamp = 0;

  constructor(
    private readonly program: MachineProgram,
    readonly file: number,
  ) {
    this.stamps = new Int32Array(program.values.length);
  }

  reset(values: readonly ValueId[]): void {
    this.stamp++;
    this.units = 0;
    for (const value of values) this.add(value);
  }

  has(value: ValueId): boolean {
    return this.stamps[value] === this.stamp;
  }

  add(value: ValueId): void {
    if (value === PADDING || this.has(value)) return;
    this.stamps[value] = this.stamp;
    this.units += this.program.values[value].size;
  }

  remove(value: ValueId): void {
    if (value === PADDING || !this.has(value)) return;
    this.stamps[value] = 0;
    this.units -= this.program.values[value].size;
  }

  /** Moves the point from after an instruction to before it, and returns the demand there. */
  stepBack(instruction: MachineInstruction, countTies: boolean): number {
    const { results, sources } = instruction;
    const tiedCopies = countTies ? this.survivingTiedUnits(instruction) : 0;
    for (const result of results) if (result.file === this.file) this.addAll(result.values);
    for (const source of sources) {
      if (source.lateKill && source.file === this.file) this.addAll(source.values);
    }
    const after = this.units;
    for (const result of results) {
      if (result.file === this.file) for (const value of result.values) this.remove(value);
    }
    for (const source of sources) if (source.file === this.file) this.addAll(source.values);
    // The result overwrites its tied source, so a source that stays live is copied first.
    return tiedCopies > 0 ? Math.max(after, this.units + tiedCopies) : after;
  }

  private addAll(values: readonly ValueId[]): void {
    for (const value of values) this.add(value);
  }

  private survivingTiedUnits({ results, sources }: MachineInstruction): number {
    let units = 0;
    for (const result of results) {
      if (result.tiedTo === NONE || result.file !== this.file) continue;
      for (const value of sources[result.tiedTo].values) {
        if (value !== PADDING && this.has(value)) units += this.program.values[value].size;
      }
    }
    return units;
  }
}

export function computeDemand(
  program: MachineProgram,
  liveness: Liveness,
  countTies: boolean,
): Demand {
  const live = new LiveSet(program, liveness.file);
  const atEntry = new Int32Array(program.blocks.length);
  let peak = 0;
  let peakBlock = 0;
  let peakPosition = NONE;
  const consider = (units: number, block: MachineBlock, position: number): void => {
    if (units > peak) [peak, peakBlock, peakPosition] = [units, block.id, position];
  };
  const atInstruction = program.blocks.map((block) => {
    const demand = new Int32Array(block.instructions.length);
    live.reset(liveness.liveOut[block.id]);
    for (let position = demand.length - 1; position >= 0; position--) {
      demand[position] = live.stepBack(block.instructions[position], countTies);
    }
    for (const { result } of block.phis) {
      if (program.values[result].file === liveness.file) live.add(result);
    }
    atEntry[block.id] = live.units;
    consider(live.units, block, NONE);
    for (let position = 0; position < demand.length; position++) {
      consider(demand[position], block, position);
    }
    return demand;
  });
  return { file: liveness.file, atInstruction, atEntry, peak, peakBlock, peakPosition };
}
