import { closestName, didYouMean, rememberingClosest } from '../../../base/wording';
import { wholeOf } from '../../../nir/create';
import { isHighHalf, slotsByName } from '../../../nir/io-slots';
import { widthOfRegister } from '../../../nir/registers';
import type { Indices, Instruction, Source } from '../../../nir/shader';
import { intrinsicOperations } from '../../../ops/intrinsics';
import { atomicOpNames } from '../../../ops/intrinsics/atomics';
import {
  type BaseType,
  type IntrinsicOperation,
  isBitSize,
  maxComponents,
} from '../../../ops/operation';
import { quote } from '../line/scanner';
import type { IntrinsicStatement } from '../statement';
import type { BuildContext } from './context';
import type { Destination } from './definitions';
import { anyWord, booleanType, integerWord, type LiteralType } from './literals';
import { buildVariableAccess } from './named-variables';
import { readSource } from './sources';
import { buildUnknown } from './unknown';

export function buildIntrinsic(
  context: BuildContext,
  statement: IntrinsicStatement,
  destination: Destination,
): Instruction {
  const { outer } = context;
  const operation = intrinsicOperations.get(statement.opcode.text);
  if (!operation || (outer.vendor && operation.vendors?.includes(outer.vendor) === false)) {
    return (
      buildVariableAccess(context, statement, destination) ??
      buildUnknown(context, statement, destination)
    );
  }
  if (operation.name === 'load_interpolated_input' && isHighHalf(statement.detail)) {
    const reason = 'nirls has no code to interpolate the high half of an input';
    return buildUnknown(context, statement, destination, reason);
  }
  checkIndexSpelling(context, statement);
  if (statement.detail.wrmask === '') {
    context.error(statement.opcode, 'the write mask is empty: wrmask takes lanes such as xyzw');
  }
  const sources = statement.operands.map((operand, index) => {
    const type =
      operand.kind === 'literal'
        ? literalType(context, statement, operation.sources[index], destination)
        : anyWord;
    return readSource(context, operand, type);
  });
  const namesVariables = 'variables' in statement.detail;
  addLaterSources(context, operation, sources, namesVariables);
  const printed = namesVariables ? withoutVariables(statement.detail) : statement.detail;
  const indices = withDefaults(operation, printed, sources);
  return context.emit('intrinsic', operation, indices, sources, destination);
}

/** The roles that releases have added at the end of an intrinsic's sources. */
const laterRoles = new Set(['lod', 'element', 'counter']);

/** The oldest releases name variables, and have no offset on a direct access. */
function addLaterSources(
  context: BuildContext,
  { sources: roles }: IntrinsicOperation,
  sources: Source[],
  namesVariables: boolean,
): void {
  if (sources.length >= roles.length) return;
  const missing = roles.slice(sources.length);
  if (missing.every((role) => (namesVariables ? role === 'offset' : laterRoles.has(role)))) {
    sources.push(...missing.map(() => wholeOf(context.constant(0, 32))));
  }
}

function withoutVariables(indices: Indices): Indices {
  return Object.fromEntries(Object.entries(indices).filter(([key]) => key !== 'variables'));
}

/** An index that is left out counts as 0, except for these. */
function withDefaults(
  operation: IntrinsicOperation,
  indices: Indices,
  sources: readonly Source[],
): Indices {
  const { name } = operation;
  if (name === 'decl_reg') {
    return { num_components: 1, num_array_elems: 0, bit_size: 32, ...indices };
  }
  if (operation.hasResult || indices.wrmask !== undefined || !name.startsWith('store_')) {
    return indices;
  }
  const stored = sources[operation.sources.indexOf('value')] as Source | undefined;
  return stored ? { ...indices, wrmask: 2 ** stored.swizzle.length - 1 } : indices;
}

function literalType(
  context: BuildContext,
  statement: IntrinsicStatement,
  role: string | undefined,
  destination: Destination,
): LiteralType {
  switch (role) {
    case 'condition':
      return booleanType;
    case 'address':
      return { ...integerWord, bitSize: 64 };
    case 'position':
      return { base: 'float', bitSize: 32, components: 2 };
    case 'coord':
      return { ...integerWord, components: 4 };
    case 'data':
    case 'compare': {
      const base = String(statement.detail.atomic_op).startsWith('f') ? 'float' : null;
      return { base, bitSize: destination.bitSize, components: 1 };
    }
    case 'value':
      return destination.components > 0
        ? { base: 'float', bitSize: destination.bitSize, components: destination.components }
        : storedType(context, statement);
    default:
      return integerWord;
  }
}

/** From the variable or register that is written, or else from `src_type` and `wrmask`. */
function storedType(
  context: BuildContext,
  { opcode, operands, detail }: IntrinsicStatement,
): LiteralType {
  const place = context.scope.get(operands[opcode.text === 'store_deref' ? 0 : 1]?.text ?? '');
  if (place?.kind === 'deref') {
    const type = place.detail.type;
    if (type.kind === 'vector') return type;
  } else if (place?.kind === 'intrinsic' && opcode.text.startsWith('store_reg')) {
    return { base: null, ...widthOfRegister(place) };
  }
  const [, base = null, bits = 32] =
    /^(float|int|uint|bool)(\d+)$/.exec(String(detail.src_type)) ?? [];
  const bitSize = Number(bits);
  const components = Math.min(
    maxComponents,
    Math.max(1, 32 - Math.clz32(Number(detail.wrmask ?? 1))),
  );
  return { base: base as BaseType | null, bitSize: isBitSize(bitSize) ? bitSize : 32, components };
}

/** Those that change the result when they are lost. */
const decisiveIndices = [
  'base',
  'component',
  'wrmask',
  'location',
  'atomic_op',
  'image_dim',
  'image_array',
  'stream_id',
  'reduction_op',
];
const closestIndex = rememberingClosest(decisiveIndices);

/** Drivers add indices of their own, so an unknown one is let pass unless it looks like a typo. */
function checkIndexSpelling(context: BuildContext, { opcode, detail }: IntrinsicStatement): void {
  const warn = (what: string, written: string, meant: string): void => {
    const message = `unknown ${what} ${quote(written)}, which is ignored${didYouMean(meant)}`;
    context.report(opcode, { severity: 'warning', code: 'syntax', message });
  };
  for (const key in detail) {
    const meant = decisiveIndices.includes(key) ? undefined : closestIndex(key);
    if (meant && !(meant in detail)) warn('index', key, meant);
  }
  const { location, atomic_op: atomic } = detail;
  if (typeof location === 'string' && !slotsByName.has(location)) {
    const meant = closestName(location, slotsByName.keys());
    if (meant) warn('location', location, meant);
  }
  if (typeof atomic === 'string' && !atomicOpNames.has(atomic)) {
    const meant = closestName(atomic, atomicOpNames);
    const message = `unknown atomic_op ${quote(atomic)}${didYouMean(meant)}`;
    if (meant) context.report(opcode, { severity: 'error', code: 'invalid-ir', message });
  }
}
