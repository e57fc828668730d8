/** Gives a result its name, or writes it to a register. */
import { counted } from '../../../base/wording';
import type { Instruction, Width } from '../../../nir/shader';
import { intrinsicOperation } from '../../../ops/intrinsics';
import { maskOf } from '../line/indices';
import { quote } from '../line/scanner';
import type { Definition, RegisterStatement, Token } from '../statement';
import type { BuildContext } from './context';
import { elementSources, lookUp, registerWidth } from './sources';

/** Where a line puts its result. `components` counts those that are written. */
export interface Destination extends Width {
  readonly register?: { readonly handle: Instruction; readonly written: readonly number[] };
}

export const noDestination: Destination = { components: 0, bitSize: 32 };

/** Null when it is a register that cannot be written. */
export function destinationOf(
  context: BuildContext,
  definition: Definition | null,
): Destination | null {
  if (!definition) return noDestination;
  if (definition.kind === 'value') return definition;
  const handle = lookUp(context, definition);
  if (!handle) return null;
  const { components, bitSize } = registerWidth(handle);
  const { suffix } = definition;
  const mask = suffix ? maskOf(suffix.text) : 2 ** components - 1;
  const written = Array.from({ length: components }, (_, component) => component).filter(
    (component) => (mask ?? 0) & (1 << component),
  );
  if (suffix && written.length !== suffix.text.length) {
    const has = `${definition.text} has ${counted(components, 'lane')}`;
    context.error(suffix, `${has}, so ${quote(suffix.text)} is not a write mask for it`);
    return null;
  }
  return { components: written.length, bitSize, register: { handle, written } };
}

export function define(
  context: BuildContext,
  definition: Definition,
  destination: Destination,
  value: Instruction,
): void {
  if (!destination.register) return bindName(context, definition, value);
  const { handle, written } = destination.register;
  const { subscript } = definition;
  // A component-by-component operation computed only the written components, so they are spread out again.
  const packed = value.components === written.length;
  const swizzle = Array.from({ length: registerWidth(handle).components }, (_, component) =>
    packed ? Math.max(0, written.indexOf(component)) : written.includes(component) ? component : 0,
  );
  const indices = {
    base: subscript?.base ?? 0,
    wrmask: written.reduce((mask, component) => mask | (1 << component), 0),
  };
  const sources = [{ value, swizzle }, ...elementSources(context, handle, subscript)];
  const operation = intrinsicOperation(subscript?.indirect ? 'store_reg_indirect' : 'store_reg');
  context.emit('intrinsic', operation, indices, sources, noDestination);
  recordName(context, definition.text, value);
}

export function defineRegister(context: BuildContext, statement: RegisterStatement): void {
  const indices = {
    num_components: statement.components,
    num_array_elems: statement.elements,
    bit_size: statement.bitSize,
    divergent: statement.divergence === 'con' ? 0 : 1,
  };
  const handle =
    statement.components > 0
      ? context.emit('intrinsic', intrinsicOperation('decl_reg'), indices, [], {
          components: 1,
          bitSize: 32,
        })
      : context.placeholder(0);
  bindName(context, statement.name, handle);
}

function bindName(context: BuildContext, name: Token, value: Instruction): void {
  const earlier = context.scope.get(name.text);
  if (earlier) {
    context.errorAbout(
      name,
      `${name.text} is already defined`,
      earlier.origin,
      'first defined here',
    );
    // Which of the two a later use means is not known.
    const isAlike =
      earlier.components === value.components &&
      earlier.bitSize === value.bitSize &&
      earlier.block === value.block;
    context.scope.set(name.text, isAlike ? earlier : context.placeholder(0));
    return;
  }
  context.scope.set(name.text, value);
  recordName(context, name.text, value);
}

function recordName({ shader }: BuildContext, name: string, value: Instruction): void {
  while (shader.names.length < value.id) shader.names.push(undefined);
  shader.names[value.id] = name;
  shader.sourceValues.push(value);
}
