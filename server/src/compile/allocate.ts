/** Shares the budget out between the register files and runs an allocator on each. */
import { extended } from '../base/objects';
import { analyseFiles, type FileAnalyses, type FileAnalysis } from '../machine/demand';
import { type MachineProgram, MAIN_FILE, NONE, registersIn } from '../machine/program';
import { relieveFile } from '../machine/schedule/reorder';
import type { AllocatorName, FileUsage, RegisterLimits } from '../machine/target';
import type { Allocation, AllocationFailure, Allocator } from '../regalloc/allocator';
import { allocateByColouring } from '../regalloc/gcra/allocate';
import { allocateSsa } from '../regalloc/ssa/allocate';
import type { ResolvedSettings } from './settings';

const allocators: Record<AllocatorName, Allocator> = {
  gcra: allocateByColouring,
  ssa: allocateSsa,
};

export interface FileAllocation extends Allocation, FileUsage {
  /** In units. */
  readonly budget: number;
}

export interface ProgramFailure extends AllocationFailure {
  readonly file: number;
  /** Registers of the budget that its allocator could not have, which `needed` leaves out. */
  readonly setAside: number;
}

export type ProgramAllocation =
  | {
      readonly kind: 'allocated';
      readonly files: readonly FileAllocation[];
      readonly registers: number;
      readonly slotRegisters: number;
    }
  | ProgramFailure;

/** The part of the main file that the spills of another may take, leaving room for any instruction. */
const mostSlotShare = 7 / 8;

/**
 * Other files spill into main registers, and those cannot spill in turn. Where that would fill the
 * main file, the program is reordered first.
 */
export function analyseForAllocation(program: MachineProgram): FileAnalyses {
  const analyses = analyseFiles(program);
  const main = program.files[MAIN_FILE];
  const room = registersIn(main.units, main) * mostSlotShare;
  const overfull = program.files.findIndex(({ units, slotsPerMainRegister }, file) => {
    const excess = (analyses[file]?.demand.peak ?? 0) - units;
    return file !== MAIN_FILE && excess / slotsPerMainRegister > room;
  });
  if (overfull === NONE) return analyses;
  relieveFile(program, overfull);
  return analyseFiles(program);
}

/** The most registers that the shader may report. */
export function budgetOf(
  program: MachineProgram,
  limits: RegisterLimits,
  maxRegisters: number | null,
): number {
  const main = program.files[MAIN_FILE];
  return Math.min(
    limits.budget,
    registersIn(main.units, main) + limits.reserved,
    maxRegisters ?? Infinity,
  );
}

/** The main file comes last, because the spills of the others take registers from it. */
export function allocateProgram(
  program: MachineProgram,
  analyses: FileAnalyses,
  limits: RegisterLimits,
  settings: ResolvedSettings,
): ProgramAllocation {
  const main = program.files[MAIN_FILE];
  const budget = budgetOf(program, limits, settings.maxRegisters);
  if (budget < limits.minimum) return belowMinimum(program, limits);
  const allocations: (Allocation & { budget: number; slotRegistersBelow: number })[] = [];
  let slotRegisters = 0;
  for (let file = program.files.length - 1; file >= MAIN_FILE; file--) {
    const { units, slotsPerMainRegister } = program.files[file];
    const setAside = file === MAIN_FILE ? limits.reserved + slotRegisters : 0;
    const left = Math.max(0, budget - setAside) * main.unitsPerRegister;
    const fileBudget = file === MAIN_FILE ? Math.min(units, left) : units;
    const outcome = allocateFile(program, analyses[file], fileBudget, settings);
    if (outcome.kind === 'failed') return { ...outcome, file, setAside };
    allocations[file] = extended(outcome, {
      budget: fileBudget,
      slotRegistersBelow: slotRegisters,
    });
    if (file !== MAIN_FILE && outcome.slots > 0) {
      slotRegisters += Math.ceil(outcome.slots / slotsPerMainRegister);
    }
  }
  const used = registersIn(allocations[MAIN_FILE].units, main);
  return {
    kind: 'allocated',
    files: allocations.map((file) =>
      extended(file, { slotBase: (used + file.slotRegistersBelow) * main.unitsPerRegister }),
    ),
    registers: Math.max(limits.minimum, used + slotRegisters + limits.reserved),
    slotRegisters,
  };
}

function belowMinimum(
  { files, blocks }: MachineProgram,
  { minimum }: RegisterLimits,
): ProgramFailure {
  const needed = minimum * files[MAIN_FILE].unitsPerRegister;
  const { origin } = blocks[0];
  return {
    kind: 'failed',
    cause: 'minimum',
    file: MAIN_FILE,
    origin,
    needed,
    setAside: 0,
    stuck: [],
  };
}

const nothingAllocated: Allocation = {
  kind: 'allocated',
  units: 0,
  slots: 0,
  spillChoices: [],
  phiRegisters: new Int32Array(0),
  rounds: 1,
  usedLastResort: false,
};

function allocateFile(
  program: MachineProgram,
  analysis: FileAnalysis | null,
  budget: number,
  { allocator, enabled }: ResolvedSettings,
): Allocation | AllocationFailure {
  if (!analysis) return nothingAllocated;
  const { liveness } = analysis;
  return allocators[allocator]({
    program,
    file: liveness.file,
    budget,
    liveness,
    enabled,
    // Only colouring asks, and after scheduling the answer takes a walk.
    get peakDemand() {
      return analysis.demand.peak;
    },
  });
}
