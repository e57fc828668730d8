/**
 * Most rules fail at the first look, because an operand is not the constant or the operation that they
 * want. So each such wish has a bit, its mark, and one comparison for each operand turns a rule away.
 * An operand may have a mark that it does not deserve, but never lacks one.
 */
import type { Source } from '../../../nir/shader';
import { ALL_ONES, FLOAT_ONE, SIGN_BIT } from '../../../ops/bits';
import type { AluOperation } from '../../../ops/operation';
import type { Expression } from './rule';

enum Mark {
  Constant = 1,
  Zero = 2,
  /** 1 or -1, as an integer or a float. */
  Unit = 4,
  Undefined = 8,
  Boolean = 16,
  Word = 32,
  /** Another operand reads the same value. */
  Repeated = 64,
  FirstOperation = 128,
}

/** Operations share the bits that are left. */
const markOf = ({ number }: AluOperation): number => Mark.FirstOperation << (number % 23);

const markOfWidth = (bitSize: number | null): number =>
  bitSize === 1 ? Mark.Boolean : bitSize === 32 ? Mark.Word : 0;

export function marksWanted(operands: readonly Expression[], position: number): number {
  const operand = operands.at(position);
  switch (operand?.kind) {
    case 'operation':
      return markOf(operand.operation);
    case 'literal':
      if (Object.is(operand.value, 0)) return Mark.Zero;
      return Math.abs(operand.value) === 1 ? Mark.Unit : Mark.Constant;
    case 'undefined':
      return Mark.Undefined;
    case 'variable': {
      const namesakes = operands.filter(
        (other) => other.kind === 'variable' && other.index === operand.index,
      );
      return (
        (operand.constant ? Mark.Constant : 0) |
        (namesakes.length > 1 ? Mark.Repeated : 0) |
        markOfWidth(operand.bitSize)
      );
    }
    default:
      return 0;
  }
}

export function marksOfOperand(sources: readonly Source[], position: number): number {
  if (position >= sources.length) return 0;
  const { value, swizzle } = sources[position];
  let marks = markOfWidth(value.bitSize);
  for (let other = 0; other < sources.length; other++) {
    if (other !== position && sources[other].value === value) marks |= Mark.Repeated;
  }
  if (value.kind === 'alu') return marks | markOf(value.operation);
  if (value.kind !== 'constant') return value.kind === 'undefined' ? marks | Mark.Undefined : marks;
  const bits = value.detail[swizzle[0]];
  if (!bits) return marks | Mark.Constant | Mark.Zero;
  return (
    marks | Mark.Constant | (value.bitSize !== 32 || isUnitWord(bits as number) ? Mark.Unit : 0)
  );
}

function isUnitWord(word: number): boolean {
  return word === 1 || word === ALL_ONES || (word & ~SIGN_BIT) === FLOAT_ONE;
}
