/** From NIR as built to final machine code. */
import { Unsupported } from '../base/errors';
import { checkAllocation, snapshotProgram } from '../machine/checker/check';
import { unpackProgram, withInstructions } from '../machine/create';
import { type FileAnalyses, lazyAnalysis } from '../machine/demand';
import { USE } from '../machine/opaque';
import { printProgram } from '../machine/print';
import type { MachineInstruction, MachineProgram, UnpackedProgram } from '../machine/program';
import type { MachineCode, RegisterLimits, TargetContext } from '../machine/target';
import type { Shader } from '../nir/shader';
import { invocationsOf } from '../nir/workgroups';
import { isOn, partsOf, type Pass } from '../passes/pass';
import { runPasses } from '../passes/run-passes';
import { checkSelectorForm } from '../passes/selector-form';
import {
  allocateProgram,
  analyseForAllocation,
  budgetOf,
  type ProgramAllocation,
} from './allocate';
import { commonStepsOf, machinePassesOf } from './catalogue';
import type { Observer } from './observer';
import type { ResolvedSettings } from './settings';

/** The blocks of a program in SSA, as they stood at one point. */
export interface AnalysedProgram {
  readonly program: MachineProgram;
  readonly analyses: FileAnalyses;
}

/** The state that one compile leaves behind, for `report/` to read. */
export interface Compilation {
  readonly settings: ResolvedSettings;
  /** After all passes. */
  readonly shader: Shader;
  readonly limits: RegisterLimits;
  /** The blocks as they were before any scheduling for latency, which `analyses` describe. */
  readonly unallocated: MachineProgram;
  readonly analyses: FileAnalyses;
  /** What the allocator was given. */
  readonly scheduled: AnalysedProgram;
  readonly program: MachineProgram;
  readonly allocation: ProgramAllocation;
  /** Null when allocation failed. */
  readonly code: MachineCode | null;
}

export function runPipeline(
  shader: Shader,
  settings: ResolvedSettings,
  observer: Observer,
  mayHoist: boolean,
): Compilation {
  const context = { info: shader.info, enabled: settings.enabled };
  refuseHugeWorkgroup(shader);
  const shaderLimits = settings.target.limits(context);
  transformNir(shader, settings, context, shaderLimits, observer, mayHoist);
  const program = selectInstructions(shader, settings, context, observer);
  const limits = { ...shaderLimits, reserved: shaderLimits.reserved + program.reservedRegisters };
  const analyses = analyseForAllocation(program);
  const measured = { program: keep(program), analyses };
  const scheduled = scheduleForLatency(program, measured, limits, settings, context, observer);
  const allocation = allocateChecked(program, scheduled.analyses, limits, settings, observer);
  const code =
    allocation.kind === 'failed'
      ? null
      : settings.target.finish(withoutUses(program), allocation.files, context);
  if (code) observer.check('finish', () => settings.target.verify?.(code) ?? []);
  const unallocated = measured.program;
  return { settings, shader, limits, unallocated, analyses, scheduled, program, allocation, code };
}

/** Later steps give a block a new list of instructions, so the lists need no copy. */
function keep(program: MachineProgram): MachineProgram {
  const blocks = program.blocks.map((block) => withInstructions(block, block.instructions));
  return { ...program, blocks };
}

function scheduleForLatency(
  program: MachineProgram,
  measured: AnalysedProgram,
  limits: RegisterLimits,
  { target, enabled, maxRegisters }: ResolvedSettings,
  context: TargetContext,
  observer: Observer,
): AnalysedProgram {
  const scheduler = target.latencyScheduler;
  if (!scheduler || !enabled.has(scheduler.switch.name)) return measured;
  const budget = budgetOf(program, limits, maxRegisters);
  scheduler.run(program, measured.analyses, { ...limits, budget }, context);
  observer.afterMachinePass(scheduler.name, program);
  // Nothing has left its block, so the same values are live between blocks.
  const scheduled = keep(program);
  const analyses = measured.analyses.map(
    (analysis) => analysis && lazyAnalysis(scheduled, analysis.liveness),
  );
  return { program: scheduled, analyses };
}

/** No target can launch more, so no budget or occupancy would mean anything. */
const mostInvocations = 1024;

function refuseHugeWorkgroup({ info, entry }: Shader): void {
  if (invocationsOf(info) <= mostInvocations) return;
  throw new Unsupported(`workgroups of more than ${mostInvocations} invocations`, entry.origin);
}

function withoutUses(program: MachineProgram): UnpackedProgram {
  const unpacked = unpackProgram(program);
  const isUse = ({ operation }: MachineInstruction): boolean => operation === USE;
  for (const block of unpacked.blocks) {
    if (block.instructions.some(isUse)) {
      block.instructions = block.instructions.filter((instruction) => !isUse(instruction));
    }
  }
  return unpacked;
}

function transformNir(
  shader: Shader,
  { pipeline, target, enabled, maxRegisters }: ResolvedSettings,
  context: TargetContext,
  { budget, warps }: RegisterLimits,
  observer: Observer,
  mayHoist: boolean,
): void {
  const capabilities = target.capabilities(context);

  const roomAround = (registers: number): number => {
    let room = Math.min(budget, maxRegisters ?? budget);
    while (room > registers && warps(room) < warps(registers)) room--;
    return room;
  };
  const passContext = { capabilities, enabled, mayHoist, roomAround };
  const afterPass = (pass: Pass): void => {
    const parts = partsOf(pass).filter((part) => isOn(part, passContext));
    observer.afterNirPasses(
      parts.map(({ name }) => name),
      shader,
    );
  };
  observer.afterNirPasses(['input'], shader);
  runPasses(shader, commonStepsOf(pipeline, target), passContext, afterPass);
  observer.check('the common passes', () => checkSelectorForm(shader, capabilities));
  runPasses(shader, target.nirPasses, passContext, afterPass);
}

function selectInstructions(
  shader: Shader,
  { pipeline, target, enabled }: ResolvedSettings,
  context: TargetContext,
  observer: Observer,
): MachineProgram {
  const program = target.select(shader, context);
  observer.afterMachinePass('select', program);
  for (const pass of machinePassesOf(pipeline, target)) {
    if (pass.switch && !enabled.has(pass.switch.name)) continue;
    pass.run(program, context);
    observer.afterMachinePass(pass.name, program);
  }
  return program;
}

function allocateChecked(
  program: MachineProgram,
  analyses: FileAnalyses,
  limits: RegisterLimits,
  settings: ResolvedSettings,
  observer: Observer,
): ProgramAllocation {
  const snapshot = observer.verifies ? snapshotProgram(program) : null;
  const allocation = allocateProgram(program, analyses, limits, settings);
  if (allocation.kind === 'failed') return allocation;
  observer.dump('allocate', () => printProgram(program));
  if (snapshot) {
    observer.check('allocate', () => checkAllocation(program, snapshot, allocation.files));
  }
  return allocation;
}
