/** Which NIR operations the selector takes, and in what way. */
import type { AluInstruction } from '../../../nir/shader';
import { operandWidth } from '../../../ops/alu';
import type { BitSize } from '../../../ops/operation';
import { wideningRows, wordRows } from '../isa/alu';
import type { AluRow } from '../isa/alu';
import { ABSOLUTE, NEGATE, ON_INTEGER } from '../isa/operands';

/** These cost nothing where their user takes source modifiers. A true is all ones, so -1. */
export const modifierOperations: ReadonlyMap<string, number> = new Map([
  ['fneg', NEGATE],
  ['fabs', ABSOLUTE],
  ['ineg', NEGATE | ON_INTEGER],
  ['iabs', ABSOLUTE | ON_INTEGER],
  ['b2i32', NEGATE | ON_INTEGER],
]);

/** The result is the source's own words. A narrow value's upper bits do not matter. */
export const renamings: ReadonlySet<string> = new Set(['mov', 'b2b32', 'u2u8', 'u2u16']);

export const logicOperations: ReadonlySet<string> = new Set(['iand', 'ior', 'ixor', 'inot']);

const onBooleans = new Set([...logicOperations, 'ieq', 'ine', 'bcsel', 'b2f32', 'b2i32', 'b2b32']);
const onWords = new Set([
  'fneg',
  'fabs',
  'fsat',
  'ineg',
  'iabs',
  'bcsel',
  'u2u8',
  'u2u16',
  'pack_64_2x32_split',
]);

export function selects(operation: string, bitSize: BitSize): boolean {
  if (operation === 'mov' || operation.startsWith('vec')) return true;
  switch (bitSize) {
    case 1:
      return onBooleans.has(operation);
    case 32:
      return wordRows.has(operation) || onWords.has(operation);
    case 64:
      return operation.startsWith('unpack_64_2x32_split');
    default:
      return operation === 'bcsel' || wideningRows.has(`${operation} ${bitSize}`);
  }
}

/** The row of an operation that is one plain instruction. */
export function rowOf({ operation, sources }: AluInstruction): AluRow | undefined {
  const width = operandWidth(operation, sources);
  if (width === 8 || width === 16) return wideningRows.get(`${operation.name} ${width}`);
  return wordRows.get(operation.name);
}

/** Whether it needs an instruction of its own, which can then write any channels of any register. */
export function computes(alu: AluInstruction): boolean {
  const { name } = alu.operation;
  return name === 'bcsel' || name === 'fsat' || name === 'b2f32' || rowOf(alu) !== undefined;
}
