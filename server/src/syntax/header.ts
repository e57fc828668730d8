/** What the header lines and the `stage=` setting say. */
import { type Stage, stages } from '../ops/operation';
import type { Setting } from './statement';

export function printedStage(stage: Stage): string {
  return `MESA_SHADER_${stage.toUpperCase()}`;
}

export const printedStages: ReadonlyMap<string, Stage> = new Map([
  ...stages.map((stage): [string, Stage] => [printedStage(stage), stage]),
  ['MESA_SHADER_KERNEL', 'compute'],
]);

/** Stages that Mesa has, and that no target here compiles. */
export const otherStages =
  /^MESA_SHADER_(?:TASK|MESH|RAYGEN|ANY_HIT|CLOSEST_HIT|MISS|INTERSECTION|CALLABLE)$/;

export function stageNamed(text: string): Stage | undefined {
  return printedStages.get(text) ?? stages.find((stage) => stage === text.toLowerCase());
}

export function stageSetting(entries: readonly Setting[]): Setting | undefined {
  return entries.findLast((entry) => entry.key.text === 'stage');
}

export const workgroupKeys = ['workgroup_size', 'workgroup-size', 'local-size', 'local_size'];
export const sharedKeys = ['shared_size', 'shared-size', 'shared'];

/** Null when the text is not one to three numbers. Mesa may add `(variable)`. */
export function parseWorkgroupSize(text: string): [number, number, number] | null {
  const match =
    /^(\d{1,6})(?:\s*[,x]\s*(\d{1,6}))?(?:\s*[,x]\s*(\d{1,6}))?(?: \(variable\))?$/.exec(text);
  return match && [Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1)];
}
