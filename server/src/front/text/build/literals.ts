/** Turns a literal into bits, by the type of the place where it stands. */
import { counted } from '../../../base/wording';
import { booleanToBits, floatToBits, integerToBits, zeroBits } from '../../../ops/bits';
import type { BaseType, Bits, BitSize } from '../../../ops/operation';
import { quote } from '../line/scanner';
import type { Token } from '../statement';
import type { BuildContext } from './context';

export interface LiteralType {
  /** Null where any bits will do: there the literal's own spelling decides. */
  readonly base: BaseType | null;
  readonly bitSize: BitSize;
  /** The literal is repeated in each. */
  readonly components: number;
}

export const anyWord: LiteralType = { base: null, bitSize: 32, components: 1 };
export const integerWord: LiteralType = { base: 'uint', bitSize: 32, components: 1 };
export const booleanType: LiteralType = { base: 'bool', bitSize: 1, components: 1 };

export function literalBits(
  context: BuildContext,
  literal: Token,
  base: BaseType | null,
  bitSize: BitSize,
): Bits {
  const { text } = literal;
  // Nearly every literal in a dump is one word in hexadecimal.
  if (bitSize === 32 && text.length <= 10 && text.startsWith('0x')) return Number(text);
  const bits = convert(text.toLowerCase(), base, bitSize);
  if (typeof bits !== 'string') return bits;
  context.error(literal, `${quote(text)} ${bits}`);
  return zeroBits(bitSize);
}

const longestInteger = 40;

/** Gives the end of a message when the literal does not suit. */
function convert(text: string, base: BaseType | null, bitSize: BitSize): Bits | string {
  if (text === 'true' || text === 'false') {
    return base === 'float'
      ? 'is a boolean, but a float belongs here'
      : booleanToBits(text === 'true', bitSize);
  }
  const negative = text.startsWith('-');
  const digits = text.replace(/^[+-]/, '');
  if (digits.startsWith('0x') || (base !== 'float' && /^\d+$/.test(digits))) {
    const tooWide = `does not fit in ${counted(bitSize, 'bit')}`;
    if (digits.length > longestInteger) return tooWide;
    const magnitude = BigInt(digits);
    if (negative ? magnitude > 1n << BigInt(bitSize - 1) : magnitude >> BigInt(bitSize) > 0n) {
      return tooWide;
    }
    if (negative && base === 'float') return 'is raw bits, which take no sign';
    return integerToBits(negative ? -magnitude : magnitude, bitSize);
  }
  if (base === 'bool' || bitSize === 1) return 'is a float, but true or false belongs here';
  if (base === 'int' || base === 'uint') {
    return 'is a float, but an integer belongs here; write raw bits in hexadecimal';
  }
  if (bitSize === 8) return 'is a float, and no float is 8 bits wide';
  const magnitude = digits === 'inf' ? Infinity : Number(digits);
  return floatToBits(negative ? -magnitude : magnitude, bitSize);
}
