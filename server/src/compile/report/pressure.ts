/** Demand by line, the peak, and the budget and occupancy to hold it against. */
import {
  callOf,
  callsTo,
  lineOf,
  type Locations,
  NO_ORIGIN,
  type Origin,
} from '../../base/locations';
import { isReached } from '../../machine/control-flow';
import { computeDemand, type Demand, type FileAnalysis } from '../../machine/demand';
import { type MachineProgram, MAIN_FILE, NONE, registersIn } from '../../machine/program';
import type { RegisterLimits } from '../../machine/target';
import { budgetOf } from '../allocate';
import { tiedDemand } from '../catalogue';
import type { Compilation } from '../pipeline';
import type { Details, OccupancyStep, Pressure } from '../result';
import { findOtherLimit } from './other-limit';

/** Allocation always counts ties. The switch only changes the figure that is shown. */
export function shownDemand(
  { unallocated, analyses, settings }: Compilation,
  file: number,
): Demand | null {
  const analysis = analyses[file];
  if (!analysis) return null;
  return settings.enabled.has(tiedDemand.name)
    ? analysis.demand
    : computeDemand(unallocated, analysis.liveness, false);
}

export function peakOriginOf(
  { blocks, table }: MachineProgram,
  { peakBlock, peakPosition }: Demand,
): Origin {
  const block = blocks[peakBlock];
  return peakPosition === NONE
    ? (block.phis.at(-1) ?? block).origin
    : table.origin(block.instructions[peakPosition]);
}

export function reportPressure(
  compilation: Compilation,
  demand: Demand,
  lineCount: number,
): Pressure {
  const { unallocated: program, limits, settings, allocation, shader } = compilation;
  const { scalarFile } = settings.target;
  const scalarDemand = scalarFile === undefined ? null : shownDemand(compilation, scalarFile);
  const peakOrigin = peakOriginOf(program, demand);
  const budget = budgetOf(program, limits, settings.maxRegisters);
  const fullBudget = budgetOf(program, limits, null);
  return {
    budget,
    setAside: limits.reserved + (allocation.kind === 'allocated' ? allocation.slotRegisters : 0),
    fullBudget,
    budgetSource: budget < fullBudget ? 'max-regs' : findFullBudgetSource(compilation, fullBudget),
    demandByLine: byLine(compilation, demand, lineCount),
    scalarDemandByLine: scalarDemand && byLine(compilation, scalarDemand, lineCount),
    peak: registersIn(demand.peak, program.files[MAIN_FILE]),
    peakLine: lineOf(shader.locations, peakOrigin),
    peakCalls: callsTo(shader.locations, peakOrigin).map((call) => lineOf(shader.locations, call)),
    occupancySteps: findOccupancySteps(limits).map((step) => withKeptDemand(compilation, step)),
    otherLimit: findOtherLimit(compilation),
  };
}

function findFullBudgetSource(
  { unallocated, settings, shader }: Compilation,
  fullBudget: number,
): 'workgroup' | 'target' {
  const info = { ...shader.info, stage: 'vertex' as const, workgroupSize: null };
  const withoutWorkgroup = settings.target.limits({ info, enabled: settings.enabled });
  return fullBudget < budgetOf(unallocated, withoutWorkgroup, null) ? 'workgroup' : 'target';
}

function byLine(
  { unallocated: program, shader: { locations } }: Compilation,
  demand: Demand,
  lineCount: number,
): Int32Array {
  const byOrigin = demandByOrigin(program, demand, locations);
  const lines = new Int32Array(lineCount).fill(NONE);
  // A call comes before what was inlined at it, so going backwards hands each call the peak inside it.
  for (let origin = (locations.count - 1) as Origin; origin >= 0; origin--) {
    if (byOrigin[origin] === NONE) continue;
    const call = callOf(locations, origin);
    if (call !== NO_ORIGIN) byOrigin[call] = Math.max(byOrigin[call], byOrigin[origin]);
    const line = lineOf(locations, origin);
    lines[line] = Math.max(lines[line], registersIn(byOrigin[origin], program.files[demand.file]));
  }
  return lines;
}

/** In units. */
function demandByOrigin(
  { blocks, files, table }: MachineProgram,
  demand: Demand,
  locations: Locations,
): Int32Array {
  const highest = new Int32Array(locations.count).fill(NONE);
  for (const block of blocks) {
    if (!isReached(block, files[demand.file].edges)) continue;
    const { instructions, phis, id } = block;
    for (const { origin } of phis) highest[origin] = Math.max(highest[origin], demand.atEntry[id]);
    for (let position = 0; position < instructions.length; position++) {
      const origin = table.origin(instructions[position]);
      highest[origin] = Math.max(highest[origin], demand.atInstruction[instructions[position]]);
    }
  }
  return highest;
}

function findOccupancySteps({
  minimum,
  budget,
  warps,
}: RegisterLimits): Pressure['occupancySteps'] {
  const steps: { registers: number; warps: number }[] = [];
  for (let registers = minimum; registers <= budget; registers++) {
    const occupancy = warps(registers);
    const last = steps.at(-1);
    if (last?.warps === occupancy) last.registers = registers;
    else steps.push({ registers, warps: occupancy });
  }
  return steps;
}

function withKeptDemand(
  { settings: { target, enabled }, shader: { info }, limits }: Compilation,
  step: OccupancyStep,
): OccupancyStep {
  const scheduler = target.latencyScheduler;
  if (!scheduler || !enabled.has(scheduler.switch.name)) return step;
  let demand = step.registers;
  while (demand > 0 && scheduler.warpsKept(demand, limits, { info, enabled }) < step.warps) {
    demand--;
  }
  return demand > 0 && demand < step.registers ? { ...step, demand } : step;
}

export function findTies(
  { unallocated: program, analyses, shader }: Compilation,
  shown: Demand,
): Details['ties'] {
  const untied = computeDemand(program, (analyses[MAIN_FILE] as FileAnalysis).liveness, false);
  const extraByLine = new Map<number, number>();
  for (const { instructions } of program.blocks) {
    for (const id of instructions) {
      const extra = registersIn(
        shown.atInstruction[id] - untied.atInstruction[id],
        program.files[MAIN_FILE],
      );
      const line = lineOf(shader.locations, program.table.origin(id));
      if (extra > 0 && extra > (extraByLine.get(line) ?? 0)) extraByLine.set(line, extra);
    }
  }
  return [...extraByLine].map(([line, extra]) => ({ line, extra }));
}
