/** What a compile can choose from: targets, passes and their switches. A caller may bring its own. */
import { schedule } from '../machine/schedule/schedule';
import type { AllocatorName, MachinePass, Target } from '../machine/target';
import type { ShaderInfo } from '../nir/shader';
import { targetsMiddleEnd } from '../passes/optimize/middle-end';
import { type Pass, passesOf, type PassStep, type Switch, switchesIn } from '../passes/pass';
import { retry, softSpill, valueLimits } from '../regalloc/gcra/allocate';
import { targets } from '../targets';
import { nirPassesWith } from './nir-pipeline';

export interface PipelineParts {
  readonly targets: readonly Target[];
  /** For every target, before its own. */
  readonly nirPasses: readonly PassStep[];
  /** For every target, after its own. */
  readonly machinePasses: readonly MachinePass[];
}

export interface Pipeline extends PipelineParts {
  /** Any of them may be named on any target, so that one setting can serve several. */
  readonly switches: readonly Switch[];
  /** What `--print-after` takes. */
  readonly passNames: readonly string[];
}

export const defaultTargetName = 'gm107';

/** For GLSL and SPIR-V: the one chip of ours that is still sold. */
export const defaultSourceTargetName = 'navi21';

export const allocatorNames: readonly AllocatorName[] = ['gcra', 'ssa'];

export const tiedDemand: Switch = {
  name: 'tied-demand',
  help: 'Count the copy that a result needs when it is tied to a source that stays live',
  onByDefault: true,
};

export function createPipeline(parts: PipelineParts): Pipeline {
  return {
    ...parts,
    switches: uniqueByName(parts.targets.flatMap((target) => switchesOf(parts, target))),
    passNames: [...new Set(parts.targets.flatMap((target) => passNamesOf(parts, target)))],
  };
}

export const standardPipeline = createPipeline({
  targets,
  nirPasses: nirPassesWith([], []),
  machinePasses: [schedule],
});

let pipelineInUse = standardPipeline;

/** The standard one, with the passes of the plug-ins that this thread has loaded. */
export function currentPipeline(): Pipeline {
  return pipelineInUse;
}

export function usePluginPasses(early: readonly Pass[], late: readonly Pass[]): void {
  pipelineInUse = createPipeline({ ...standardPipeline, nirPasses: nirPassesWith(early, late) });
}

export function findTarget(pipeline: PipelineParts, name: string): Target | undefined {
  return pipeline.targets.find((target) => target.name === name);
}

/** The steps that bring a shader to the form that a selector takes. */
export function commonStepsOf(
  { nirPasses }: PipelineParts,
  { middleEndPasses = [] }: Target,
): PassStep[] {
  return nirPasses.map((step) =>
    step === targetsMiddleEnd ? { ...step, steps: middleEndPasses } : step,
  );
}

function nirPassesOf(pipeline: PipelineParts, target: Target): Pass[] {
  return passesOf([...commonStepsOf(pipeline, target), ...target.nirPasses]);
}

export function machinePassesOf(pipeline: PipelineParts, target: Target): MachinePass[] {
  return [...target.machinePasses, ...pipeline.machinePasses];
}

/** The switches that mean something on a target, in the order in which they take effect. */
export function switchesOf(pipeline: PipelineParts, target: Target): Switch[] {
  return uniqueByName([
    ...switchesIn([...commonStepsOf(pipeline, target), ...target.nirPasses]),
    ...target.switches,
    ...machinePassesOf(pipeline, target).flatMap((pass) => pass.switch ?? []),
    ...(target.latencyScheduler ? [target.latencyScheduler.switch] : []),
    tiedDemand,
    valueLimits,
    softSpill,
    retry,
  ]);
}

function passNamesOf(pipeline: PipelineParts, target: Target): string[] {
  const nir = nirPassesOf(pipeline, target).map((pass) => pass.name);
  const machine = [...machinePassesOf(pipeline, target), target.latencyScheduler].flatMap(
    (pass) => pass?.name ?? [],
  );
  return ['input', ...nir, 'select', ...machine, 'allocate'];
}

function uniqueByName(all: readonly Switch[]): Switch[] {
  return [...new Map(all.map((entry) => [entry.name, entry])).values()];
}

/** The budget of a shader that has no workgroup to share the registers with. */
export function registersOf(target: Target): number {
  const info: ShaderInfo = {
    name: '',
    stage: 'vertex',
    workgroupSize: null,
    sharedBytes: 0,
    scratchBytes: 0,
    header: new Map(),
  };
  return target.limits({ info, enabled: new Set() }).budget;
}
