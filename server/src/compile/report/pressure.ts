/** Demand by line, the peak, and the budget and occupancy to hold it against. */
import { isReached } from '../../machine/control-flow';
import { computeDemand, type Demand } from '../../machine/demand';
import { type MachineProgram, MAIN_FILE, NONE } from '../../machine/program';
import type { RegisterLimits } from '../../machine/target';
import { budgetOf, registersIn } from '../allocate';
import { tiedDemand } from '../catalogue';
import type { Compilation } from '../pipeline';
import type { Pressure } from '../result';
import type { Namer } from './names';
import { findPeakValues } from './peak-values';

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

export function reportPressure(
  compilation: Compilation,
  demand: Demand,
  lineCount: number,
  name: Namer | null,
): Pressure {
  const { unallocated: program, limits, settings, analyses, allocation } = compilation;
  const { scalarFile } = settings.target;
  const scalarDemand = scalarFile === undefined ? null : shownDemand(compilation, scalarFile);
  const liveness = analyses[MAIN_FILE]?.liveness;
  const block = program.blocks[demand.peakBlock];
  const atPeak =
    demand.peakPosition === NONE
      ? (block.phis.at(-1) ?? block)
      : block.instructions[demand.peakPosition];
  const budget = budgetOf(program, limits, settings.maxRegisters);
  const fullBudget = budgetOf(program, limits, null);
  return {
    budget,
    setAside: limits.reserved + (allocation.kind === 'allocated' ? allocation.slotRegisters : 0),
    fullBudget,
    budgetSource: budget < fullBudget ? 'max-regs' : findFullBudgetSource(compilation, fullBudget),
    demandByLine: byLine(program, demand, lineCount),
    scalarDemandByLine: scalarDemand && byLine(program, scalarDemand, lineCount),
    peak: registersIn(demand.peak, program.files[MAIN_FILE]),
    peakLine: atPeak.origin,
    peakValues: name && liveness ? findPeakValues(program, liveness, demand, name) : [],
    occupancySteps: findOccupancySteps(limits),
    ties: name ? findTies(compilation, demand) : [],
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

function byLine(program: MachineProgram, demand: Demand, lineCount: number): Int32Array {
  const file = program.files[demand.file];
  const lines = new Int32Array(lineCount).fill(NONE);
  const raise = (line: number, units: number): void => {
    lines[line] = Math.max(lines[line], registersIn(units, file));
  };
  for (const block of program.blocks) {
    if (!isReached(block, file.edges)) continue;
    const { instructions, phis, id } = block;
    for (const phi of phis) raise(phi.origin, demand.atEntry[id]);
    for (let position = 0; position < instructions.length; position++) {
      raise(instructions[position].origin, demand.atInstruction[id][position]);
    }
  }
  return lines;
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

function findTies(
  { unallocated: program, analyses }: Compilation,
  shown: Demand,
): Pressure['ties'] {
  const liveness = analyses[MAIN_FILE]?.liveness;
  const hasTies = program.blocks.some(({ instructions }) =>
    instructions.some(({ results }) => results.some(({ tiedTo }) => tiedTo !== NONE)),
  );
  if (!liveness || !hasTies) return [];
  const untied = computeDemand(program, liveness, false);
  const extraByLine = new Map<number, number>();
  for (const { id, instructions } of program.blocks) {
    instructions.forEach(({ origin }, position) => {
      const extra = registersIn(
        shown.atInstruction[id][position] - untied.atInstruction[id][position],
        program.files[MAIN_FILE],
      );
      if (extra > (extraByLine.get(origin) ?? 0)) extraByLine.set(origin, extra);
    });
  }
  return [...extraByLine].map(([line, extra]) => ({ line, extra }));
}
