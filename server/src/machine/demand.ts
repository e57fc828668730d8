/**
 * Demand, defined once: the units of a file that must be in use at an instruction, whatever the
 * allocator does. It counts what is live afterwards, results that nothing reads, sources that may
 * not overlap a result, and ties. It leaves out tuple copies, padding and alignment.
 */
import type { InstructionTable } from './instruction-table';
import { computeLiveness, type Liveness } from './liveness';
import {
  type InstructionId,
  type MachineProgram,
  MAIN_FILE,
  NONE,
  PADDING,
  type ValueId,
} from './program';
import type { Values } from './values';

export interface Demand {
  readonly file: number;
  /** By instruction id. */
  readonly atInstruction: Int32Array;
  /** By block: what is live into it, with its phis' results. */
  readonly atEntry: Int32Array;
  readonly peak: number;
  /** Where the peak is first reached; `peakPosition` is `NONE` for the block's entry. */
  readonly peakBlock: number;
  readonly peakPosition: number;
}

export interface FileAnalysis {
  readonly liveness: Liveness;
  readonly demand: Demand;
}

/** By file; null for one that no value lives in. */
export type FileAnalyses = readonly (FileAnalysis | null)[];

export function analyseFiles(program: MachineProgram): FileAnalyses {
  return program.files.map((_, file) => {
    if (file !== MAIN_FILE && !program.values.anyIn(file)) return null;
    const liveness = computeLiveness(program, file);
    return { liveness, demand: computeDemand(program, liveness, true) };
  });
}

/** Its demand is worked out when first asked for, so the program's blocks must stay as they are. */
export function lazyAnalysis(program: MachineProgram, liveness: Liveness): FileAnalysis {
  let demand: Demand | undefined;
  return {
    liveness,
    get demand() {
      return (demand ??= computeDemand(program, liveness, true));
    },
  };
}

/** The values of one file that are live at a point, for walking a block from its end. */
export class LiveSet {
  /** The total size of the live values. */
  units = 0;
  /** A value is live when its stamp is the current one, so that `reset` clears nothing. */
  private readonly stamps: Int32Array;
  private stamp = 0;
  private readonly values: Values;
  private readonly table: InstructionTable;

  constructor(
    { values, table }: MachineProgram,
    readonly file: number,
  ) {
    this.values = values;
    this.table = table;
    this.stamps = new Int32Array(values.count);
  }

  reset(values: readonly ValueId[]): void {
    this.stamp++;
    this.units = 0;
    for (let at = 0; at < values.length; at++) this.add(values[at]);
  }

  has(value: ValueId): boolean {
    return this.stamps[value] === this.stamp;
  }

  add(value: ValueId): void {
    if (value === PADDING || this.has(value)) return;
    this.stamps[value] = this.stamp;
    this.units += this.values.size(value);
  }

  remove(value: ValueId): void {
    if (value === PADDING || !this.has(value)) return;
    this.stamps[value] = 0;
    this.units -= this.values.size(value);
  }

  /** Moves the point from after an instruction to before it, and returns the demand there. */
  stepBack(id: InstructionId, countTies: boolean): number {
    const { table, file } = this;
    if (!table.hasValuesOf(id, file)) return this.units;
    const firstResult = table.firstResult(id);
    const firstSource = table.firstSource(id);
    const end = table.end(id);
    const hasConstraints = table.hasConstraints(id);
    const tiedCopies = hasConstraints && countTies ? this.survivingTiedUnits(id) : 0;
    for (let cell = firstResult; cell < firstSource; cell++) this.add(table.valueIn(cell, file));
    for (let cell = firstSource; hasConstraints && cell < end; cell++) {
      if (table.isKilledLate(cell)) this.add(table.valueIn(cell, file));
    }
    const after = this.units;
    for (let cell = firstResult; cell < firstSource; cell++) this.remove(table.valueIn(cell, file));
    for (let cell = firstSource; cell < end; cell++) this.add(table.valueIn(cell, file));
    // The result overwrites its tied source, so a source that stays live is copied first.
    return tiedCopies > 0 ? Math.max(after, this.units + tiedCopies) : after;
  }

  private survivingTiedUnits(id: InstructionId): number {
    const { table } = this;
    let units = 0;
    for (let source = table.firstSource(id); source < table.end(id); source = table.next(source)) {
      if (!table.isTied(source) || !table.holdsValuesOf(source, this.file)) continue;
      for (const value of table.members(source)) {
        if (value !== PADDING && this.has(value)) units += this.values.size(value);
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
  const { file } = liveness;
  const live = new LiveSet(program, file);
  const atInstruction = new Int32Array(program.table.count);
  const atEntry = new Int32Array(program.blocks.length);
  const demand = { file, atInstruction, atEntry, peak: 0, peakBlock: 0, peakPosition: NONE };
  for (const { id, phis, instructions } of program.blocks) {
    live.reset(liveness.liveOut[id]);
    let highest = 0;
    let highestAt = NONE;
    for (let position = instructions.length - 1; position >= 0; position--) {
      const units = (atInstruction[instructions[position]] = live.stepBack(
        instructions[position],
        countTies,
      ));
      if (units < highest) continue;
      highest = units;
      highestAt = position;
    }
    for (const { result } of phis) if (program.values.file(result) === file) live.add(result);
    atEntry[id] = live.units;
    if (Math.max(highest, live.units) <= demand.peak) continue;
    demand.peak = Math.max(highest, live.units);
    demand.peakBlock = id;
    demand.peakPosition = live.units >= highest ? NONE : highestAt;
  }
  return demand;
}
