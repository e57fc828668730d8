/** Names machine values after the source values that they hold. */
import { type MachineProgram, NONE, type ValueId } from '../../machine/program';
import type { Instruction, Shader } from '../../nir/shader';
import type { ValueReference } from '../result';
import type { Tracer } from './trace';

export type Namer = (value: ValueId) => ValueReference;

/**
 * Names a machine value after a source value of the line that made it; failing that, after the first
 * that it holds. The second needs every value traced, so it waits until it is needed.
 */
export function nameMachineValues(
  shader: Shader,
  program: MachineProgram,
  tracer: Tracer,
  lineCount: number,
): Namer {
  const sourceAt = new Array<Instruction | undefined>(lineCount);
  for (const source of shader.sourceValues) sourceAt[source.origin] = source;
  let firstHolders: Map<ValueId, ValueReference> | undefined;
  return (value) => {
    const line = program.values[value].origin;
    const source = sourceAt[line];
    for (let component = 0; source && component < source.components; component++) {
      if (tracer.trace(source, component).values.includes(value)) return { line, component };
    }
    firstHolders ??= findFirstHolders(shader, program, tracer);
    return firstHolders.get(value) ?? { line, component: NONE };
  };
}

/** Only for values that another line made. */
function findFirstHolders(
  shader: Shader,
  program: MachineProgram,
  tracer: Tracer,
): Map<ValueId, ValueReference> {
  const holders = new Map<ValueId, ValueReference>();
  for (const source of shader.sourceValues) {
    for (let component = 0; component < source.components; component++) {
      for (const value of tracer.trace(source, component).values) {
        if (program.values[value].origin !== source.origin && !holders.has(value)) {
          holders.set(value, { line: source.origin, component });
        }
      }
    }
  }
  return holders;
}
