/**
 * Shares the difference between demand and registers out among its causes. Each cause in turn
 * raises a level that starts at the demand, and is charged what it adds below the registers used.
 * Causes can overlap, so this is an attribution: the order decides who is charged.
 */
import { LiveSet } from '../../machine/demand';
import type { Cell } from '../../machine/instruction-table';
import type { Liveness } from '../../machine/liveness';
import { resultsIn, sourcesIn } from '../../machine/operands';
import {
  type MachineProgram,
  MAIN_FILE,
  NONE,
  type Operand,
  PADDING,
  registersIn,
} from '../../machine/program';
import { roundUp } from '../../ops/bits';
import type { Compilation } from '../pipeline';
import type { Gap } from '../result';
import type { MachineValues } from './machine-values';

/** In units. */
interface Levels {
  withCopies: number;
  withPadding: number;
  /** The widest alignment among the tuples that reach into the last registers used. */
  topAlignment: number;
  fixedEnd: number;
}

export function itemiseGap(
  { scheduled: { program, analyses }, analyses: unscheduled, allocation, limits }: Compilation,
  machine: MachineValues,
  peakUnits: number,
): Gap | null {
  const liveness = analyses[MAIN_FILE]?.liveness;
  if (allocation.kind === 'failed' || !liveness) return null;
  const file = program.files[MAIN_FILE];
  const { units } = allocation.files[MAIN_FILE];
  const demand = registersIn(peakUnits, file);
  const used = registersIn(units, file);
  const levels = measureLevels(program, liveness, machine, units);

  const latencyHiding = analyses[MAIN_FILE]!.demand.peak - unscheduled[MAIN_FILE]!.demand.peak;
  let level = Math.min(demand + latencyHiding, used);
  const spilled = demand + latencyHiding - level;
  const charge = (raisedUnits: number): number => {
    const added = Math.max(0, Math.min(used, registersIn(raisedUnits, file)) - level);
    level += added;
    return added;
  };
  const tupleCopies = charge(levels.withCopies);
  const texturePadding = charge(levels.withPadding);
  const fixedOutputs = charge(levels.fixedEnd);
  const alignment = charge(roundUp(level * file.unitsPerRegister, levels.topAlignment));
  const colouring = charge(units);
  const { slotRegisters: spillRegisters, registers } = allocation;
  const minimum = registers - used - spillRegisters - limits.reserved;
  return {
    spilled,
    latencyHiding,
    tupleCopies,
    texturePadding,
    alignment,
    fixedOutputs,
    colouring,
    spillRegisters,
    reserved: limits.reserved,
    minimum,
  };
}

function measureLevels(
  program: MachineProgram,
  liveness: Liveness,
  machine: MachineValues,
  units: number,
): Levels {
  const levels = { withCopies: 0, withPadding: 0, topAlignment: 1, fixedEnd: 0 };
  const live = new LiveSet(program, MAIN_FILE);
  const { alignment } = program.files[MAIN_FILE];
  const { table } = program;
  const pinnedAmong = (operands: Cell[]): Operand[] =>
    operands.filter((operand) => table.isPinned(operand)).map((operand) => table.describe(operand));
  const notePlace = ({ register, size, fixed }: Operand): void => {
    if (fixed !== NONE) levels.fixedEnd = Math.max(levels.fixedEnd, fixed + size);
    else if (register + alignment(size) >= units) {
      levels.topAlignment = Math.max(levels.topAlignment, alignment(size));
    }
  };
  for (const { id, instructions } of program.blocks) {
    const first = instructions.findIndex((instruction) => table.hasConstraints(instruction));
    if (first < 0) continue;
    live.reset(liveness.liveOut[id]);
    for (let position = instructions.length - 1; position >= first; position--) {
      const instruction = instructions[position];
      const sources = table.hasConstraints(instruction)
        ? pinnedAmong(sourcesIn(table, instruction, MAIN_FILE))
        : [];
      const results = table.hasConstraints(instruction)
        ? pinnedAmong(resultsIn(table, instruction, MAIN_FILE))
        : [];
      if (sources.length + results.length === 0) {
        live.stepBack(instruction, false);
        continue;
      }
      const copies = copiedUnits(sources, live, machine);
      live.stepBack(instruction, false);
      const withCopies = live.units + copies;
      levels.withCopies = Math.max(levels.withCopies, withCopies);
      levels.withPadding = Math.max(levels.withPadding, withCopies + paddingUnits(sources));
      sources.forEach(notePlace);
      results.forEach(notePlace);
    }
  }
  return levels;
}

/** Members that are in the tuple and somewhere else as well. */
function copiedUnits(
  sources: readonly Operand[],
  liveAfter: LiveSet,
  machine: MachineValues,
): number {
  const seen: number[] = [];
  let units = 0;
  for (const { values, size, register } of sources) {
    const memberSize = size / values.length;
    values.forEach((value, position) => {
      if (value === PADDING) return;
      const moved = machine.register[value] !== register + position * memberSize;
      if (seen.includes(value) || (moved && liveAfter.has(value))) units += memberSize;
      seen.push(value);
    });
  }
  return units;
}

function paddingUnits(sources: readonly Operand[]): number {
  const padding = ({ values, size }: Operand): number =>
    (values.filter((value) => value === PADDING).length * size) / values.length;
  return sources.reduce((sum, source) => sum + padding(source), 0);
}
