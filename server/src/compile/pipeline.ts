/** From NIR as built to final machine code. */
import { Unsupported } from '../base/errors';
import { checkAllocation, snapshotProgram } from '../machine/checker/check';
import { unpackProgram, withInstructions } from '../machine/create';
import { USE } from '../machine/opaque';
import { printProgram } from '../machine/print';
import type { MachineInstruction, MachineProgram, UnpackedProgram } from '../machine/program';
import type { MachineCode, RegisterLimits, TargetContext } from '../machine/target';
import type { Shader } from '../nir/shader';
import { runPasses } from '../passes/pass';
import { checkSelectorForm } from '../passes/selector-form';
import {
  allocateProgram,
  analyseForAllocation,
  type FileAnalysis,
  type ProgramAllocation,
} from './allocate';
import { machinePassesOf } from './catalogue';
import type { Observer } from './observer';
import type { ResolvedSettings } from './settings';

/** The state that one compile leaves behind, for `report/` to read. */
export interface Compilation {
  readonly settings: ResolvedSettings;
  /** After all passes. */
  readonly shader: Shader;
  readonly limits: RegisterLimits;
  /** The blocks as they were before allocation, which `analyses` describe. */
  readonly unallocated: MachineProgram;
  readonly analyses: readonly (FileAnalysis | null)[];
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
  const limits = settings.target.limits(context);
  transformNir(shader, settings, context, limits, observer, mayHoist);
  const program = selectInstructions(shader, settings, context, observer);
  const analyses = analyseForAllocation(program);
  const unallocated = {
    ...program,
    blocks: program.blocks.map((block) => withInstructions(block, block.instructions)),
  };
  const allocation = allocateChecked(program, analyses, limits, settings, observer);
  const code =
    allocation.kind === 'failed'
      ? null
      : settings.target.finish(withoutUses(program), allocation.files, context);
  if (code) observer.check('finish', () => settings.target.verify?.(code) ?? []);
  return { settings, shader, limits, unallocated, analyses, program, allocation, code };
}

/** No target can launch more, so no budget or occupancy would mean anything. */
const mostInvocations = 1024;

function refuseHugeWorkgroup({ info: { stage, workgroupSize }, entry }: Shader): void {
  const [x, y, z] = (stage === 'compute' && workgroupSize) || [1, 1, 1];
  if (x * y * z <= mostInvocations) return;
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
  const afterPass = ({ name }: { name: string }): void => observer.afterNirPass(name, shader);
  observer.afterNirPass('input', shader);
  runPasses(shader, pipeline.nirPasses, passContext, afterPass);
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
  analyses: readonly (FileAnalysis | null)[],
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
