/** Gives a result its name, or writes it to a register. */
import { intrinsicOperation } from '../../ops/intrinsics';
import { counted } from '../../syntax/counted';
import { maskOf } from '../../syntax/line/indices';
import { quote } from '../../syntax/line/scanner';
import type { Definition, RegisterStatement, Word } from '../../syntax/statement';
import type { Instruction, Width } from '../shader';
import type { BuildContext } from './context';
import { elementSources, lookUp, registerWidth } from './sources';

/** Where a line puts its result. `lanes` counts those that are written. */
export interface Destination extends Width {
  readonly register?: { readonly handle: Instruction; readonly written: readonly number[] };
}

export const noDestination: Destination = { lanes: 0, bitSize: 32 };

/** Null when it is a register that cannot be written. */
export function destinationOf(
  context: BuildContext,
  definition: Definition | null,
): Destination | null {
  if (!definition) return noDestination;
  if (definition.kind === 'value') return definition;
  const handle = lookUp(context, definition);
  if (!handle) return null;
  const { lanes, bitSize } = registerWidth(handle);
  const { suffix } = definition;
  const mask = suffix ? maskOf(suffix.text) : 2 ** lanes - 1;
  const written = Array.from({ length: lanes }, (_, lane) => lane).filter(
    (lane) => (mask ?? 0) & (1 << lane),
  );
  if (suffix && written.length !== suffix.text.length) {
    const has = `${definition.text} has ${counted(lanes, 'lane')}`;
    context.error(suffix, `${has}, so ${quote(suffix.text)} is not a write mask for it`);
    return null;
  }
  return { lanes: written.length, bitSize, register: { handle, written } };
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
  // A lane-by-lane operation computed only the written lanes, so they are spread out again.
  const packed = value.lanes === written.length;
  const swizzle = Array.from({ length: registerWidth(handle).lanes }, (_, lane) =>
    packed ? Math.max(0, written.indexOf(lane)) : written.includes(lane) ? lane : 0,
  );
  const indices = {
    base: subscript?.base ?? 0,
    wrmask: written.reduce((mask, lane) => mask | (1 << lane), 0),
  };
  const sources = [{ value, swizzle }, ...elementSources(context, handle, subscript)];
  const operation = intrinsicOperation(subscript?.indirect ? 'store_reg_indirect' : 'store_reg');
  context.emit('intrinsic', operation, indices, sources, noDestination);
  recordName(context, definition.text, value);
}

export function defineRegister(context: BuildContext, statement: RegisterStatement): void {
  const indices = {
    num_components: statement.lanes,
    num_array_elems: statement.elements,
    bit_size: statement.bitSize,
    divergent: statement.divergence === 'con' ? 0 : 1,
  };
  const handle =
    statement.lanes > 0
      ? context.emit('intrinsic', intrinsicOperation('decl_reg'), indices, [], {
          lanes: 1,
          bitSize: 32,
        })
      : context.placeholder(0);
  bindName(context, statement.name, handle);
}

function bindName(context: BuildContext, name: Word, value: Instruction): void {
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
      earlier.lanes === value.lanes &&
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
