/** Declares variables, and finds the one that a name means. */
import type { Origin } from '../../../base/locations';
import { closestAmongFew } from '../../../base/wording';
import type { Variable } from '../../../nir/shader';
import { builtInLocations } from '../../../ops/locations';
import { quote } from '../line/scanner';
import {
  type DerefStatement,
  isNumberedValue,
  type Token,
  type VariableStatement,
} from '../statement';
import { type BuildContext, originOfLine } from './context';
import type { TypeNames } from './type-names';

export function createVariable(
  statement: VariableStatement,
  types: TypeNames,
  temporaryMode: string,
  origin: Origin,
): Variable {
  const { type, qualifiers, location, component, driverLocation, binding, initializer } = statement;
  const mode = statement.mode ?? temporaryMode;
  const name = statement.name.text;
  return {
    name,
    mode,
    type: types.typeOf(type),
    qualifiers,
    location,
    component,
    driverLocation,
    binding,
    initializer,
    origin,
  };
}

export function findVariable({ locals, outer }: BuildContext, name: string): Variable | undefined {
  return locals.get(name) ?? outer.globals.get(name);
}

/** The variable of a `deref_var`. Null after an error. */
export function variableOf(
  context: BuildContext,
  deref: DerefStatement,
  name: Token,
): Variable | null {
  const variable = findVariable(context, name.text) ?? implyVariable(context, deref, name);
  if (variable) return variable;
  const meant =
    closestAmongFew(name.text, context.locals) ?? closestAmongFew(name.text, context.outer.globals);
  context.error(name, `no decl_var declares ${quote(name.text)}`, meant, 'undefined-value');
  return null;
}

const impliedModes = /^(?:shader_in|shader_out|uniform|ubo|ssbo|shared|push_const|image|\w+_temp)$/;

/**
 * A function is often quoted without the declarations above it, and each deref repeats the mode and
 * the type. In typed text, or beside declarations of that mode, the name is more likely misspelt.
 */
function implyVariable(
  context: BuildContext,
  { definition, detail: { mode, type } }: DerefStatement,
  name: Token,
): Variable | null {
  const { outer, line } = context;
  const isPrinted = isNumberedValue(definition?.text ?? '');
  if (!isPrinted || !impliedModes.test(mode) || outer.declaredModes.has(mode)) return null;
  const location = builtInLocations.get(name.text) ?? null;
  const place = { location, component: 0, driverLocation: 0, binding: 0 };
  const variable = {
    name: name.text,
    mode,
    type: outer.types.typeOf(type),
    qualifiers: [],
    ...place,
    initializer: null,
    origin: originOfLine(line),
  };
  outer.shader.variables.push(variable);
  outer.globals.set(name.text, variable);
  context.report(name, {
    severity: 'information',
    code: 'undeclared-variable',
    message: `no decl_var declares ${quote(name.text)}, so it is taken to have no qualifiers, and ${location ?? 'the next free place'}`,
  });
  return variable;
}
