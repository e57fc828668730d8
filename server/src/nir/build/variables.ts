import type { VariableStatement } from '../../syntax/statement';
import type { Origin, Variable } from '../shader';

export function createVariable(
  statement: VariableStatement,
  temporaryMode: string,
  origin: Origin,
): Variable {
  const { type, qualifiers, location, component, driverLocation, binding, initializer } = statement;
  const mode = statement.mode ?? temporaryMode;
  const name = statement.name.text;
  return {
    name,
    mode,
    type,
    qualifiers,
    location,
    component,
    driverLocation,
    binding,
    initializer,
    origin,
  };
}
