/** Which NIR operations the selector takes, and in what way. */
import type { AluInstruction } from '../../../nir/shader';
import { operandWidth } from '../../../ops/alu';
import type { BitSize } from '../../../ops/operation';
import type { AluRow } from '../isa/alu';
import { wideningRows, wordRows } from '../isa/alu-rows';
import { MAGNITUDE, NEGATED, ON_INTEGER } from '../isa/operands';

/** These cost nothing where their user takes source modifiers. A true is all ones, so -1. */
export const modifierOperations: ReadonlyMap<string, number> = new Map([
  ['fneg', NEGATED],
  ['fabs', MAGNITUDE],
  ['ineg', NEGATED | ON_INTEGER],
  ['iabs', MAGNITUDE | ON_INTEGER],
  ['b2i32', NEGATED | ON_INTEGER],
]);

/** The result is the source's own words. A narrow value's upper bits do not matter. */
export const renamings: ReadonlySet<string> = new Set(['mov', 'b2b32', 'u2u8', 'u2u16']);

export const logicOperations: ReadonlySet<string> = new Set(['iand', 'ior', 'ixor', 'inot']);

/** What it takes beyond the operations that every target must. */
export function selects(operation: string, bitSize: BitSize): boolean {
  if (bitSize === 1) return operation === 'ieq' || operation === 'ine' || operation === 'bcsel';
  return bitSize === 32 && (wordRows.has(operation) || operation === 'iabs');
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
