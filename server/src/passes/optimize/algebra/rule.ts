/**
 * A rule of algebra, written as two expressions.
 *
 *     a, b      any value; a name that recurs is the same value
 *     #a  &a    a constant; anything but a constant
 *     a@16      a value of that width
 *     ^iadd()   an operation that nothing else reads
 *     2  0.5    a constant, as a float or an integer as its place calls for; -1 is true
 *     undefined an undefined value
 *
 * The first two operands of a commutative operation match in either order.
 */
import { aluOperation } from '../../../ops/alu';
import type { AluOperation, BitSize } from '../../../ops/operation';

export type Expression =
  | {
      readonly kind: 'operation';
      readonly operation: AluOperation;
      readonly operands: readonly Expression[];
      readonly isPrivate: boolean;
      readonly swapBit: number;
    }
  | {
      readonly kind: 'variable';
      readonly index: number;
      readonly constant: boolean | null;
      readonly bitSize: number | null;
    }
  | { readonly kind: 'literal'; readonly value: number; readonly isFloat: boolean }
  | { readonly kind: 'undefined' };

export type OperationPattern = Extract<Expression, { kind: 'operation' }>;

/** What a condition may ask about a variable that has been matched. */
export interface Known {
  readonly bitSize: BitSize;
  /** A constant's bits, as an unsigned number. */
  readonly bits: bigint;
  /** The most that it can be, as an unsigned number. */
  readonly most: number;
}

/** Its parameters are the variables a, b, c and so on. */
export type Condition = (...variables: Known[]) => boolean;

export interface AlgebraRule {
  readonly text: string;
  /** An exact rule keeps every bit, apart from a NaN's payload. Any other leaves `precise` code alone. */
  readonly isExact: boolean;
  readonly pattern: OperationPattern;
  readonly replacement: Expression;
  readonly condition: Condition | undefined;
  /** How many ways there are to order its commutative operands. */
  readonly orders: number;
  /** Its pattern has an operation that nothing else may read. */
  readonly countsReaders: boolean;
}

class Parser {
  swaps = 0;
  private readonly tokens: string[];

  constructor(text: string) {
    this.tokens = (text.match(/[^\s(),]+|[()]/g) ?? []).reverse();
  }

  expression(isFloat = false): Expression {
    const token = this.tokens.pop() ?? '';
    if (this.tokens.at(-1) === '(') return this.operation(token);
    if (token === 'undefined') return { kind: 'undefined' };
    const [, mark, name, width] = /^([#&]?)([a-f])(?:@(\d+))?$/.exec(token) ?? [];
    if (name) {
      return {
        kind: 'variable',
        index: name.charCodeAt(0) - 'a'.charCodeAt(0),
        constant: mark ? mark === '#' : null,
        bitSize: width ? Number(width) : null,
      };
    }
    if (token === '' || Number.isNaN(Number(token))) {
      throw new Error(`"${token}" cannot stand in a rule of algebra`);
    }
    return { kind: 'literal', value: Number(token), isFloat: isFloat || token.includes('.') };
  }

  private operation(token: string): OperationPattern {
    const operation = aluOperation(token.replace('^', ''));
    const swapBit = operation.commutative ? 1 << this.swaps++ : 0;
    this.tokens.pop();
    const operands = operation.inputs.map(({ base }) => this.expression(base === 'float'));
    if (this.tokens.pop() !== ')') {
      throw new Error(`${operation.name} takes ${operands.length} operands`);
    }
    return { kind: 'operation', operation, operands, isPrivate: token.startsWith('^'), swapBit };
  }
}

function rule(isExact: boolean, from: string, to: string, condition?: Condition): AlgebraRule {
  const parser = new Parser(from);
  const pattern = parser.expression();
  if (pattern.kind !== 'operation') {
    throw new Error(`the rule for "${from}" does not start with an operation`);
  }
  const replacement = new Parser(to).expression(pattern.operation.output.base === 'float');
  return {
    text: `${from} -> ${to}`,
    isExact,
    pattern,
    replacement,
    condition,
    orders: 2 ** parser.swaps,
    countsReaders: from.includes('^'),
  };
}

export const exact = (from: string, to: string, condition?: Condition): AlgebraRule =>
  rule(true, from, to, condition);

/** It may round differently, or change a NaN, an infinity, the sign of a zero, or an undefined value. */
export const inexact = (from: string, to: string, condition?: Condition): AlgebraRule =>
  rule(false, from, to, condition);

export function isPowerOfTwo({ bits }: Known): boolean {
  return bits > 0n && (bits & (bits - 1n)) === 0n;
}
