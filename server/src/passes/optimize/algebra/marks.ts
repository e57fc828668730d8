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
  /** Also with the sign of a float. */
  Zero = 2,
  /** 1 or -1, as an integer or a float. */
  Unit = 4,
  Undefined = 8,
  Boolean = 16,
  Word = 32,
  /** Another operand reads the same value. */
  Repeated = 64,
  Varying = 128,
  FirstOperation = 256,
}

/** Operations share the bits that are left. */
const markOf = ({ number }: AluOperation): number => Mark.FirstOperation << (number % 22);

const markOfWidth = (bitSize: number | null): number =>
  bitSize === 1 ? Mark.Boolean : bitSize === 32 ? Mark.Word : 0;

export function marksWanted(operands: readonly Expression[], position: number): number {
  const operand = operands.at(position);
  switch (operand?.kind) {
    case 'operation':
      return markOf(operand.operation);
    case 'literal':
      if (operand.value === 0) return Mark.Zero;
      return Math.abs(operand.value) === 1 ? Mark.Unit : Mark.Constant;
    case 'undefined':
      return Mark.Undefined;
    case 'variable': {
      const namesakes = operands.filter(
        (other) => other.kind === 'variable' && other.index === operand.index,
      );
      return (
        (operand.constant === null ? 0 : operand.constant ? Mark.Constant : Mark.Varying) |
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
  if (value.kind === 'alu') return marks | Mark.Varying | markOf(value.operation);
  if (value.kind !== 'constant') {
    return marks | Mark.Varying | (value.kind === 'undefined' ? Mark.Undefined : 0);
  }
  // A rule takes a vector of different constants to vary.
  marks |= Mark.Constant | (swizzle.length > 1 ? Mark.Varying : 0);
  const bits = value.detail[swizzle[0]];
  if (!bits) return marks | Mark.Zero;
  if (value.bitSize !== 32) return marks | Mark.Zero | Mark.Unit;
  if (bits === SIGN_BIT) return marks | Mark.Zero;
  return isUnitWord(bits as number) ? marks | Mark.Unit : marks;
}

function isUnitWord(word: number): boolean {
  return word === 1 || word === ALL_ONES || (word & ~SIGN_BIT) === FLOAT_ONE;
}
