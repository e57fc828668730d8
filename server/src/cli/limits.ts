/** `stats --limit`: bounds on a shader's figures, for a gate in CI. */
import { InvalidArgumentError } from 'commander';
import type { CompileResult, Stats } from '../compile/result';
import { oneOf } from '../compile/settings';
import { asArgument } from './options';

export interface Limit {
  readonly figure: string;
  readonly relation: keyof typeof relations;
  readonly bound: number;
}

const relations = {
  '<=': (value: number, bound: number) => value <= bound,
  '>=': (value: number, bound: number) => value >= bound,
  '<': (value: number, bound: number) => value < bound,
  '>': (value: number, bound: number) => value > bound,
  '==': (value: number, bound: number) => value === bound,
  '=': (value: number, bound: number) => value === bound,
};

const figures: Record<keyof Stats | 'shared', true> = {
  gpr: true,
  demand: true,
  warps: true,
  inst: true,
  bytes: true,
  local: true,
  shared: true,
  spillBytes: true,
  spills: true,
  fills: true,
  sgpr: true,
  sgprDemand: true,
  waveSize: true,
  latency: true,
  inverseThroughput: true,
};

/** For the flag, which may be given several times. */
export function addLimits(text: string, earlier: readonly Limit[] = []): Limit[] {
  const added = text.split(',').map((entry): Limit => {
    const [, name, relation, bound] = /^\s*(\w+)\s*([<>=]=?)\s*(\d+)\s*$/.exec(entry) ?? [];
    if (!name) {
      throw new InvalidArgumentError(
        "Expected limits such as 'gpr<=64,spills<=0', in quotes so that the shell leaves them alone.",
      );
    }
    // Messages about AMD's hardware say waves, where the field is `warps`.
    const figure =
      name === 'waves' ? 'warps' : asArgument(() => oneOf('figure', name, Object.keys(figures)));
    return { figure, relation: relation as Limit['relation'], bound: Number(bound) };
  });
  return [...earlier, ...added];
}

/** A limit that cannot be checked counts as broken, since a gate must not pass what it has not seen. */
export function brokenLimits(
  { stats, sharedBytes, status, target }: CompileResult,
  limits: readonly Limit[],
): string[] {
  const values: Partial<Record<string, number>> = { ...stats, shared: sharedBytes };
  return limits.flatMap(({ figure, relation, bound }) => {
    const [value, limit] = [values[figure], `${figure}${relation}${bound}`];
    if (!stats) return `cannot be held to the limit ${limit}: it has no figures (${status})`;
    if (value === undefined) {
      return `cannot be held to the limit ${limit}: ${target} has no such figure`;
    }
    return relations[relation](value, bound)
      ? []
      : `breaks the limit ${limit}: ${figure} is ${status === 'approximate' ? 'about ' : ''}${value}`;
  });
}
