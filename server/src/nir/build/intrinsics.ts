import { intrinsicOperations } from '../../ops/intrinsics';
import { type BaseType, type IntrinsicOperation, maxLanes } from '../../ops/operation';
import { isBitSize } from '../../syntax/line/operands';
import type { IntrinsicStatement } from '../../syntax/statement';
import { wholeOf } from '../create';
import { parseGlslType } from '../glsl-types';
import { isHighHalf } from '../io-slots';
import { widthOfRegister } from '../registers';
import type { Indices, Instruction, Source } from '../shader';
import type { BuildContext } from './context';
import type { Destination } from './definitions';
import { anyWord, booleanType, integerWord, type LiteralType } from './literals';
import { checkIndexSpelling } from './misspelt-indices';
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
  // Older releases had no level on image intrinsics, and the oldest no offset on direct accesses.
  const namesVariables = 'variables' in statement.detail;
  const optional = namesVariables ? 'offset' : 'lod';
  if (sources.length === operation.sources.length - 1 && operation.sources.at(-1) === optional) {
    sources.push(wholeOf(context.constant(0, 32)));
  }
  const printed = namesVariables ? withoutVariables(statement.detail) : statement.detail;
  const indices = withDefaults(operation, printed, sources);
  return context.emit('intrinsic', operation, indices, sources, destination);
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
      return { base: 'float', bitSize: 32, lanes: 2 };
    case 'coord':
      return { ...integerWord, lanes: 4 };
    case 'data':
    case 'compare': {
      const base = String(statement.detail.atomic_op).startsWith('f') ? 'float' : null;
      return { base, bitSize: destination.bitSize, lanes: 1 };
    }
    case 'value':
      return destination.lanes > 0
        ? { base: 'float', bitSize: destination.bitSize, lanes: destination.lanes }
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
    const type = parseGlslType(place.detail.type);
    if (type.kind === 'vector') return type;
  } else if (place?.kind === 'intrinsic' && opcode.text.startsWith('store_reg')) {
    return { base: null, ...widthOfRegister(place) };
  }
  const [, base = null, bits = 32] =
    /^(float|int|uint|bool)(\d+)$/.exec(String(detail.src_type)) ?? [];
  const bitSize = Number(bits);
  const lanes = Math.min(maxLanes, Math.max(1, 32 - Math.clz32(Number(detail.wrmask ?? 1))));
  return { base: base as BaseType | null, bitSize: isBitSize(bitSize) ? bitSize : 32, lanes };
}
