/** The names that settings can use: targets, allocators, switches and passes. */
import { schedule } from '../machine/schedule/schedule';
import type { AllocatorName, MachinePass, Target } from '../machine/target';
import type { ShaderInfo } from '../nir/shader';
import { type Pass, passesOf, type Switch } from '../passes/pass';
import { retry, softSpill } from '../regalloc/gcra/allocate';
import { targets } from '../targets';
import { nirPasses } from './nir-pipeline';

export { targets };

export const defaultTargetName = 'gm107';

export const allocatorNames: readonly AllocatorName[] = ['gcra', 'ssa'];

export const tiedDemand: Switch = {
  name: 'tied-demand',
  help: 'Count the copy that a result needs when it is tied to a source that stays live',
  onByDefault: true,
};

export function findTarget(name: string): Target | undefined {
  return targets.find((target) => target.name === name);
}

function nirPassesOf(target: Target): Pass[] {
  return [...passesOf(nirPasses), ...target.nirPasses];
}

export function machinePassesOf(target: Target): MachinePass[] {
  return [...target.machinePasses, schedule];
}

/** The switches that mean something on a target, in the order in which they take effect. */
export function switchesOf(target: Target): Switch[] {
  return uniqueByName([
    ...nirPassesOf(target).flatMap((pass) => pass.switch ?? []),
    ...target.switches,
    ...machinePassesOf(target).flatMap((pass) => pass.switch ?? []),
    tiedDemand,
    softSpill,
    retry,
  ]);
}

/** Any of them may be named on any target, so that one setting can serve several. */
export const switches: readonly Switch[] = uniqueByName(targets.flatMap(switchesOf));

/** What `--print-after` takes on a target, in order. */
function passNamesOf(target: Target): string[] {
  const nir = nirPassesOf(target).map((pass) => pass.name);
  const machine = machinePassesOf(target).map((pass) => pass.name);
  return ['input', ...nir, 'select', ...machine, 'allocate'];
}

export const passNames: readonly string[] = [...new Set(targets.flatMap(passNamesOf))];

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
