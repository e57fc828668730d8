/** Whether values and conditions are the same for a whole wave, and if not, what that goes back to. */

import { lineOf } from '../../../base/locations';
import { NONE } from '../../../machine/program';
import type { Instruction, If, Loop } from '../../../nir/shader';
import type { Compilation } from '../../pipeline';
import type { Uniformity, DivergenceReport } from '../../source-result';
import type { TracedVariables } from './variables';

type Part = Instruction | If | Loop;

/** Gives the uniformity of some parts together, such as all the values of one variable. */
export type UniformityFinder = (parts: Iterable<Part>) => Uniformity;

export function uniformityFinder(
  { shader, settings }: Compilation,
  { declared }: TracedVariables,
): UniformityFinder {
  const divergence = settings.target.explainDivergence?.(shader, {
    info: shader.info,
    enabled: settings.enabled,
  });
  if (!divergence) return () => null;
  const { locations } = shader;
  const inputs = new Map<Part, number>();
  for (const { kind, instances } of declared) {
    if (kind !== 'input') continue;
    for (const { index, instructions } of instances) {
      for (const instruction of instructions) inputs.set(instruction, index);
    }
  }
  const explain = (start: Part): DivergenceReport => {
    let [root, input] = [start, NONE];
    let construct: DivergenceReport['construct'] = null;
    for (let part: Part | undefined = start; part; part = divergence.causeOf(part)) {
      root = part;
      input = inputs.get(part) ?? input;
      if (part !== start && (part.kind === 'if' || part.kind === 'loop')) {
        construct ??= { kind: part.kind, line: lineOf(locations, part.origin) };
      }
    }
    const operation = 'operation' in root ? (root.operation?.name ?? root.kind) : root.kind;
    return { operation, line: lineOf(locations, root.origin), input, construct };
  };
  return (parts) => {
    const all = [...parts];
    const divergent = all.find(divergence.isDivergent);
    return divergent ? explain(divergent) : all.length > 0 ? 'uniform' : null;
  };
}
