/** The names that settings can use: targets, allocators, switches and passes. */
import { scheduleSwitch } from '../machine/schedule/schedule';
import type { AllocatorName, Target } from '../machine/target';
import type { Switch } from '../passes/pass';
import { passesOf } from '../passes/run-passes';
import { retry, softSpill } from '../regalloc/gcra/switches';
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

/** The switches that mean something on a target, in the order in which they take effect. */
export function switchesOf(target: Target): Switch[] {
  const passes = [...passesOf(nirPasses), ...target.nirPasses, ...target.machinePasses];
  const ofPasses = passes.flatMap((pass) => pass.switch ?? []);
  return uniqueByName([
    ...ofPasses,
    ...target.switches,
    scheduleSwitch,
    tiedDemand,
    softSpill,
    retry,
  ]);
}

/** Any of them may be named on any target, so that one setting can serve several. */
export const switches: readonly Switch[] = uniqueByName(targets.flatMap(switchesOf));

/** What `--print-after` takes on a target, in order. */
export function passNamesOf(target: Target): string[] {
  const nir = [...passesOf(nirPasses), ...target.nirPasses].map((pass) => pass.name);
  const machine = target.machinePasses.map((pass) => pass.name);
  return [...new Set(['input', ...nir, 'select', ...machine, 'schedule', 'allocate'])];
}

export const passNames: readonly string[] = [...new Set(targets.flatMap(passNamesOf))];

function uniqueByName(all: readonly Switch[]): Switch[] {
  return [...new Map(all.map((entry) => [entry.name, entry])).values()];
}
