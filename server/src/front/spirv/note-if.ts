/** Tells the ifs that an author wrote from those that a compiler made of `&&`, `||` and `?:`. */
import type { SpirvBlock } from './module';
import type { Reader } from './reader';
import { widthOf } from './types';

/** `join` is the block in which its arms meet. */
export function noteIf(read: Reader, conditionId: number, join: SpirvBlock): void {
  if (isExpression(read, join)) return;
  const { definitions, debug } = read.module;
  const condition = definitions.get(conditionId);
  const flag = debug.names.get(condition?.name === 'Load' ? condition.operands[0] : conditionId);
  read.notes.ifs.set(read.builder.origin, { flag });
}

/** An expression's arms meet in nothing but a truth value, or in a temporary that is read at once. */
function isExpression(read: Reader, { phis, body: [first] }: SpirvBlock): boolean {
  if (phis.length === 1) return widthOf(read.type(phis[0].type))?.bitSize === 1;
  const { definitions, debug } = read.module;
  const [pointer] = first?.name === 'Load' ? first.operands : [0];
  return definitions.get(pointer)?.name === 'Variable' && !debug.names.has(pointer);
}
