/** Identities that keep every bit of a result, apart from the payload of a NaN. */
import type { Builder } from '../../nir/edit/builder';
import { rewriteInstructions, selectComponents } from '../../nir/edit/rewrite';
import { constantBits, isAlu, sameSource } from '../../nir/queries';
import type { AluInstruction, Source } from '../../nir/shader';
import { aluOperations } from '../../ops/alu';
import { FLOAT_ONE, floatToWord } from '../../ops/bits';
import type { AluOperation } from '../../ops/operation';
import type { Pass } from '../pass';

/** A rule emits only what every target selects. */
type Rule = (instruction: AluInstruction, builder: Builder) => Source | undefined;
type ConstantRule = (
  other: Source,
  bits: number,
  builder: Builder,
  constant: Source,
) => Source | undefined;

const minusOne = floatToWord(-1);
const minusZero = floatToWord(-0);

/** A source of the instruction that `source` reads, if that instruction is a `name`. */
function inside(source: Source, name: string, position = 0): Source | undefined {
  const { value, swizzle } = source;
  return isAlu(value, name) ? selectComponents(value.sources[position], swizzle) : undefined;
}

/** Applies a rule to a commutative operation on 1 or 32 bits that has a constant on either side. */
function withConstant(rule: ConstantRule): Rule {
  return ({ sources }, builder) => {
    const { bitSize } = sources[0].value;
    if (bitSize !== 32 && bitSize !== 1) return undefined;
    const side = sources[1].value.kind === 'constant' ? 1 : 0;
    const bits = constantBits(sources[side]);
    if (bits === undefined) return undefined;
    return rule(sources[1 - side], Number(bits), builder, sources[side]);
  };
}

function either(first: Rule, second: Rule): Rule {
  return (instruction, builder) => first(instruction, builder) ?? second(instruction, builder);
}

function isAllOnes(bits: number, { value }: Source): boolean {
  return bits === 2 ** value.bitSize - 1;
}

const ofEqualSources: Rule = ({ sources: [first, second] }) =>
  sameSource(first, second) ? first : undefined;

const undoesItself: Rule = ({ sources, operation }) => inside(sources[0], operation.name);

const shiftsByZero: Rule = ({ sources }) =>
  constantBits(sources[1]) === 0 ? sources[0] : undefined;

const ignoresZero = withConstant((other, bits) => (bits === 0 ? other : undefined));

/** The boolean that an integer was made from. */
function booleanIn(source: Source): Source | undefined {
  return inside(source, 'b2b32') ?? inside(source, 'b2i32');
}

function unpacks(half: number): Rule {
  return ({ sources }) => inside(sources[0], 'pack_64_2x32_split', half);
}

const rules: Record<string, Rule> = {
  iadd: ignoresZero,
  ixor: ignoresZero,
  ishl: shiftsByZero,
  ishr: shiftsByZero,
  ushr: shiftsByZero,
  inot: undoesItself,
  ineg: undoesItself,
  fneg: undoesItself,
  unpack_64_2x32_split_x: unpacks(0),
  unpack_64_2x32_split_y: unpacks(1),

  imul: withConstant((other, bits, builder, constant) => {
    if (bits <= 1) return bits === 0 ? constant : other;
    return bits & (bits - 1) ? undefined : builder.alu('ishl', other, 31 - Math.clz32(bits));
  }),
  iand: either(
    ofEqualSources,
    withConstant((other, bits, _, constant) => {
      if (bits === 0) return constant;
      return isAllOnes(bits, other) ? other : undefined;
    }),
  ),
  ior: either(
    ofEqualSources,
    withConstant((other, bits, _, constant) => {
      if (bits === 0) return other;
      return isAllOnes(bits, other) ? constant : undefined;
    }),
  ),
  ine: withConstant((other, bits) => (bits === 0 ? booleanIn(other) : undefined)),
  ieq: withConstant((other, bits, builder) => {
    const boolean = bits === 0 ? booleanIn(other) : undefined;
    return boolean && builder.alu('inot', boolean);
  }),

  // Adding +0 is no identity: it turns -0 into +0.
  fadd: withConstant((other, bits, { exact }) =>
    bits === minusZero && !exact ? other : undefined,
  ),
  fmul: withConstant((other, bits, builder) => {
    if (builder.exact) return undefined;
    if (bits === FLOAT_ONE) return other;
    return bits === minusOne ? builder.alu('fneg', other) : undefined;
  }),
  ffma({ sources: [first, second, addend], bitSize }, builder) {
    if (bitSize !== 32) return undefined;
    if (constantBits(first) === FLOAT_ONE) return builder.alu('fadd', second, addend);
    if (constantBits(second) === FLOAT_ONE) return builder.alu('fadd', first, addend);
    return undefined;
  },
  fabs({ sources: [source] }, builder) {
    if (isAlu(source.value, 'fabs')) return source;
    const negated = inside(source, 'fneg');
    return negated && builder.alu('fabs', negated);
  },
  fsat: ({ sources: [source] }) => (isAlu(source.value, 'fsat') ? source : undefined),

  bcsel({ sources: [condition, ifTrue, ifFalse] }, builder) {
    const bits = constantBits(condition);
    if (bits !== undefined) return bits ? ifTrue : ifFalse;
    if (sameSource(ifTrue, ifFalse)) return ifTrue;
    const opposite = inside(condition, 'inot');
    return opposite && builder.alu('bcsel', opposite, ifFalse, ifTrue);
  },
  pack_64_2x32_split({ sources }) {
    const low = inside(sources[0], 'unpack_64_2x32_split_x');
    const high = inside(sources[1], 'unpack_64_2x32_split_y');
    return low && high && sameSource(low, high) ? low : undefined;
  },
};

const rulesByOperation = new Map<AluOperation | undefined, Rule>(
  Object.entries(rules).map(([name, rule]) => [aluOperations.get(name), rule]),
);

export const simplifyAlgebra: Pass = {
  name: 'algebra',
  switch: { name: 'algebra', help: 'Apply exact identities such as x * 1 = x', onByDefault: true },
  run(shader) {
    return rewriteInstructions(
      shader,
      (instruction, builder) =>
        instruction.kind === 'alu'
          ? rulesByOperation.get(instruction.operation)?.(instruction, builder)
          : undefined,
      { revisit: true },
    );
  },
};
