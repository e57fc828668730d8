/** Names machine values after the source values that they hold. */
import { lineOf } from '../../base/locations';
import { NONE, type ValueId } from '../../machine/program';
import type { Instruction } from '../../nir/shader';
import type { Compilation } from '../pipeline';
import type { ValueReference } from '../result';
import type { Tracer } from './trace';

export type Namer = (value: ValueId) => ValueReference;

/**
 * Names a machine value after a source value of the line that made it; failing that, after the first
 * that it holds. The second needs every value traced, so it waits until it is needed.
 */
export function nameMachineValues({ shader, program }: Compilation, tracer: Tracer): Namer {
  const { locations, sourceValues } = shader;
  const lineOfValue = (value: ValueId): number => lineOf(locations, program.values.origin(value));
  const untraced = new Map(
    sourceValues.map((source) => [lineOf(locations, source.origin), source]),
  );
  const ownNames = new Map<ValueId, ValueReference>();
  let otherNames: Map<ValueId, ValueReference> | undefined;

  /** Adds the machine values of one source value: those that its own line made, or the others. */
  const addNames = (
    names: Map<ValueId, ValueReference>,
    source: Instruction,
    own: boolean,
  ): void => {
    const line = lineOf(locations, source.origin);
    for (let component = 0; component < source.components; component++) {
      for (const { values } of tracer.trace(source, component)) {
        for (const value of values) {
          if ((lineOfValue(value) === line) === own && !names.has(value)) {
            names.set(value, { line, component });
          }
        }
      }
    }
  };
  return (value) => {
    const line = lineOfValue(value);
    const source = untraced.get(line);
    if (source) addNames(ownNames, source, true);
    untraced.delete(line);
    const own = ownNames.get(value);
    if (own) return own;
    if (!otherNames) {
      otherNames = new Map();
      for (const each of sourceValues) addNames(otherNames, each, false);
    }
    return otherNames.get(value) ?? { line, component: NONE };
  };
}
