/** Applies a table of rules to a shader. */
import { type Builder, spread } from '../../../nir/edit/builder';
import { foldingAlu } from '../../../nir/edit/fold';
import { type Rewriter, selectComponents } from '../../../nir/edit/rewrite';
import { constantBits, countUses, sameSource } from '../../../nir/queries';
import type { AluInstruction, Instruction, Shader, ShaderInfo, Source } from '../../../nir/shader';
import { upperBound } from '../../../nir/upper-bound';
import { aluOperations } from '../../../ops/alu';
import { floatToBits, integerToBits } from '../../../ops/bits';
import type { AluOperation, Bits, BitSize } from '../../../ops/operation';
import { type Visitor, walk } from '../../walk';
import type { AlgebraRule, Expression, Known, OperationPattern } from './rule';

interface TableRow {
  readonly rule: AlgebraRule;
  /** The marks that its pattern asks of an instruction's operands. */
  readonly marks: number;
}

/** By the number of the operation that a rule's pattern starts with. */
export type RuleTable = readonly (readonly TableRow[])[];

/**
 * Most rules fail at the first look, because no operand is the constant or the operation that they want.
 * So each of those has a bit, its mark, and one comparison turns such a rule away. Operations share the bits.
 */
const CONSTANT_MARK = 1;
const ZERO_MARK = 2;
const markOf = ({ number }: AluOperation): number => 4 << (number % 28);

function markWantedBy(operand: Expression): number {
  if (operand.kind === 'operation') return markOf(operand.operation);
  if (operand.kind === 'literal') return Object.is(operand.value, 0) ? ZERO_MARK : CONSTANT_MARK;
  return operand.kind === 'variable' && operand.constant ? CONSTANT_MARK : 0;
}

function marksOfOperands({ sources }: Instruction): number {
  let marks = 0;
  for (const { value, swizzle } of sources) {
    if (value.kind === 'alu') marks |= markOf(value.operation);
    else if (value.kind === 'constant') {
      marks |= value.detail[swizzle[0]] ? CONSTANT_MARK : CONSTANT_MARK | ZERO_MARK;
    }
  }
  return marks;
}

/** An earlier rule is tried first. */
export function ruleTable(rules: readonly AlgebraRule[]): RuleTable {
  const table = Array.from(aluOperations, (): TableRow[] => []);
  for (const rule of rules) {
    const { operation, operands } = rule.pattern;
    const marks = operands.reduce((all, operand) => all | markWantedBy(operand), 0);
    table[operation.number].push({ rule, marks });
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
    const absent = ~marksOfOperands(alu);
    for (const { rule, marks } of table[alu.operation.number]) {
      if (marks & absent || !matcher.matches(rule, alu)) continue;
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

  matches({ pattern, orders, isExact, condition }: AlgebraRule, alu: AluInstruction): boolean {
    if (!isExact && alu.exact) return false;
    this.isExactRule = isExact;
    for (this.order = 0; this.order < orders; this.order++) {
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
