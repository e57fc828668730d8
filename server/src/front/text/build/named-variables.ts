/** Until 2018, intrinsics and lookups named their variables. They get the derefs of today. */
import { wholeOf } from '../../../nir/create';
import type { Instruction, Source } from '../../../nir/shader';
import type { ArrayType, GlslType } from '../../../nir/types';
import { intrinsicOperation } from '../../../ops/intrinsics';
import type { IntrinsicStatement } from '../statement';
import type { BuildContext } from './context';
import type { Destination } from './definitions';
import { anyWord } from './literals';
import { readSource } from './sources';
import { findVariable } from './variables';

const pointerWidth = { components: 1, bitSize: 32 } as const;

/** Null unless the path is a declared variable, followed by nothing but constant array indices. */
export function derefOfPath(context: BuildContext, path: string): Source | null {
  const subscripts = findVariable(context, path) ? '' : /(?:\[\d+\])*$/.exec(path.slice(-80))![0];
  const variable = findVariable(context, path.slice(0, path.length - subscripts.length));
  const indices = subscripts.match(/\d+/g)?.map(Number) ?? [];
  if (!variable || dimensionsOf(variable.type) < indices.length) return null;
  let { type } = variable;
  const link = { variable: null, field: null, mode: variable.mode };
  let deref = context.emit(
    'deref',
    null,
    { ...link, step: 'var', variable, type },
    [],
    pointerWidth,
  );
  for (const index of indices) {
    type = (type as ArrayType).element;
    const sources = [wholeOf(deref), wholeOf(context.constant(index, 32))];
    deref = context.emit('deref', null, { ...link, step: 'array', type }, sources, pointerWidth);
  }
  return wholeOf(deref);
}

function dimensionsOf(type: GlslType): number {
  let count = 0;
  for (; type.kind === 'array'; type = type.element) count++;
  return count;
}

/** Null for any other intrinsic than `load_var` and `store_var`, and for a path that is not read. */
export function buildVariableAccess(
  context: BuildContext,
  { opcode, operands, detail: { variables, wrmask } }: IntrinsicStatement,
  destination: Destination,
): Instruction | null {
  if (variables === undefined || !/^(?:load|store)_var$/.test(opcode.text)) return null;
  const deref = derefOfPath(context, String(variables));
  if (!deref) return null;
  const values = operands.map((operand) => readSource(context, operand, anyWord));
  const indices = values[0] ? { wrmask: wrmask ?? 2 ** values[0].swizzle.length - 1 } : {};
  const operation = intrinsicOperation(opcode.text.replace('_var', '_deref'));
  return context.emit('intrinsic', operation, indices, [deref, ...values], destination);
}
