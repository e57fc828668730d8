/** Applies a table of rules to a shader. */
import { type Builder, spread } from '../../../nir/edit/builder';
import { foldingAlu } from '../../../nir/edit/fold';
import { type Rewriter, selectComponents } from '../../../nir/edit/rewrite';
import { constantBits, countUses, sameSource } from '../../../nir/queries';
import type { AluInstruction, Instruction, Shader, ShaderInfo, Source } from '../../../nir/shader';
import { upperBound } from '../../../nir/upper-bound';
import { aluOperations } from '../../../ops/alu';
import { floatToBits, integerToBits } from '../../../ops/bits';
import type { Bits, BitSize } from '../../../ops/operation';
import { type Visitor, walk } from '../../walk';
import { marksOfOperand, marksWanted } from './marks';
import type { AlgebraRule, Expression, Known, OperationPattern } from './rule';

interface TableRow {
  readonly rule: AlgebraRule;
  /** The marks that its pattern asks of each operand. */
  readonly first: number;
  readonly second: number;
  readonly third: number;
}

/** By the number of the operation that a rule's pattern starts with. */
export type RuleTable = readonly (readonly TableRow[])[];

/** Bits for the orders in which an instruction's first two operands may match. */
const AS_WRITTEN = 1;
const SWAPPED = 2;

/** An earlier rule is tried first. */
export function ruleTable(rules: readonly AlgebraRule[]): RuleTable {
  const table = Array.from(aluOperations, (): TableRow[] => []);
  for (const rule of rules) {
    const { operation, operands } = rule.pattern;
    const [first, second, third] = [0, 1, 2].map((position) => marksWanted(operands, position));
    table[operation.number].push({ rule, first, second, third });
  }
  return table;
}

export function applyRules(shader: Shader, table: RuleTable): boolean {
  return walk(shader, [ruleVisitor(shader, table)]);
}

/** A rule fires only if `mayEmit` takes every operation that it would leave behind. */
export function ruleVisitor(
  shader: Shader,
  table: RuleTable,
  mayEmit: (alu: AluInstruction) => boolean = () => true,
): Visitor {
  const matcher = new Matcher(shader);
  const isAllowed = (added: Instruction): boolean => added.kind !== 'alu' || mayEmit(added);
  const rewrite: Rewriter = (alu, builder) => {
    if (alu.kind !== 'alu' || table[alu.operation.number].length === 0) return undefined;
    const { operation, sources } = alu;
    const firstLacks = ~marksOfOperand(sources, 0);
    const secondLacks = ~marksOfOperand(sources, 1);
    const thirdLacks = ~marksOfOperand(sources, 2);
    const allowed = operation.commutative ? AS_WRITTEN | SWAPPED : AS_WRITTEN;
    for (const { rule, first, second, third } of table[operation.number]) {
      const fitting =
        ((first & firstLacks) | (second & secondLacks) ? 0 : AS_WRITTEN) |
        ((first & secondLacks) | (second & firstLacks) ? 0 : SWAPPED & allowed);
      if (fitting === 0 || third & thirdLacks || !matcher.matches(rule, alu, fitting)) continue;
      const result = matcher.replace(rule, alu, builder);
      if (builder.emitted.every(isAllowed)) return matcher.handOverUses(alu, result);
      builder.take();
    }
    return undefined;
  };
  return { rewrite };
}

function bitsOfLiteral(
  { value, isFloat }: Extract<Expression, { kind: 'literal' }>,
  bitSize: BitSize,
): Bits {
  return isFloat ? floatToBits(value, bitSize) : integerToBits(value, bitSize);
}

class Matcher {
  private readonly bound: (Source | null)[] = new Array<null>(6).fill(null);
  /** Counted when a rule first asks. A value that was made since has one reader. */
  private uses: Int32Array | null = null;
  private order = 0;
  private isExactRule = true;
  private hasExactPart = false;

  constructor(private readonly shader: Shader) {}

  matches(
    { pattern, orders, isExact, condition }: AlgebraRule,
    alu: AluInstruction,
    fitting: number,
  ): boolean {
    if (!isExact && alu.exact) return false;
    this.isExactRule = isExact;
    for (this.order = 0; this.order < orders; this.order++) {
      if (!(fitting & (this.order & pattern.swapBit ? SWAPPED : AS_WRITTEN))) continue;
      const { bound } = this;
      bound[0] = bound[1] = bound[2] = bound[3] = bound[4] = bound[5] = null;
      this.hasExactPart = alu.exact;
      if (this.matchesOperands(pattern, alu, null) && (!condition || condition(...this.known()))) {
        return true;
      }
    }
    return false;
  }

  replace(
    { replacement }: AlgebraRule,
    { components, bitSize }: AluInstruction,
    builder: Builder,
  ): Source {
    builder.exact = this.hasExactPart;
    return spread(this.build(replacement, bitSize, builder), components);
  }

  handOverUses({ id }: Instruction, result: Source): Source {
    const { uses } = this;
    if (uses && result.value.id < uses.length) uses[result.value.id] += (uses[id] ?? 1) - 1;
    return result;
  }

  /** `positions` are the components of the instruction that are read, or null for all. */
  private matchesOperands(
    { operands, swapBit }: OperationPattern,
    { sources }: AluInstruction,
    positions: readonly number[] | null,
  ): boolean {
    const swapped = this.order & swapBit ? 1 : 0;
    for (let at = 0; at < operands.length; at++) {
      const source = sources[at < 2 ? at ^ swapped : at];
      if (
        !this.matchesOne(operands[at], positions ? selectComponents(source, positions) : source)
      ) {
        return false;
      }
    }
    return true;
  }

  private matchesOne(expression: Expression, source: Source): boolean {
    const { value } = source;
    switch (expression.kind) {
      case 'operation':
        if (value.operation !== expression.operation || (value.exact && !this.isExactRule)) {
          return false;
        }
        if (expression.isPrivate && (this.uses ??= countUses(this.shader))[value.id] > 1) {
          return false;
        }
        this.hasExactPart ||= value.exact;
        return this.matchesOperands(expression, value as AluInstruction, source.swizzle);
      case 'variable': {
        const { index, constant, bitSize } = expression;
        if (
          constant !== null &&
          constant !== (value.kind === 'constant' && constantBits(source) !== undefined)
        ) {
          return false;
        }
        if (bitSize !== null && bitSize !== value.bitSize) return false;
        const earlier = this.bound[index];
        this.bound[index] = source;
        return earlier === null || sameSource(earlier, source);
      }
      case 'literal':
        return (
          value.kind === 'constant' &&
          (!expression.isFloat || value.bitSize >= 16) &&
          constantBits(source) === bitsOfLiteral(expression, value.bitSize)
        );
      case 'undefined':
        return value.kind === 'undefined';
    }
  }

  private known(): Known[] {
    const known: Known[] = [];
    for (const source of this.bound) {
      if (source) known.push(new MatchedValue(source, this.shader.info));
    }
    return known;
  }

  /** `bitSize` is for a literal, which has none of its own. */
  private build(expression: Expression, bitSize: BitSize, builder: Builder): Source {
    if (expression.kind === 'variable') return this.bound[expression.index]!;
    if (expression.kind === 'literal') {
      return builder.constant([bitsOfLiteral(expression, bitSize)], bitSize);
    }
    if (expression.kind === 'undefined') return builder.undefined(1, bitSize);
    const { operation, operands } = expression;
    const built = operands.map((operand) =>
      operand.kind === 'literal' ? null : this.build(operand, bitSize, builder),
    );
    const unsized =
      built.find((source, at) => source && operation.inputs[at].bitSize === 0)?.value.bitSize ??
      bitSize;
    const sources = built.map(
      (source, at) =>
        source ?? this.build(operands[at], operation.inputs[at].bitSize || unsized, builder),
    );
    return foldingAlu(builder, operation, sources);
  }
}

class MatchedValue implements Known {
  constructor(
    private readonly source: Source,
    private readonly info: ShaderInfo,
  ) {}

  get bitSize(): BitSize {
    return this.source.value.bitSize;
  }

  get bits(): bigint {
    return BigInt(constantBits(this.source)!);
  }

  get most(): number {
    return upperBound(this.source, this.info);
  }
}
