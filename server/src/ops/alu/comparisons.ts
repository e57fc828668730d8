/** Comparisons and selections, in each of NIR's spellings of a boolean. */
import { bitsToFloat, bitsToSigned, booleanToBits, floatToBits } from '../bits';
import {
  type AluOperation,
  type Bits,
  type BitSize,
  type OperandType,
  vectorSizes,
} from '../operation';
import {
  booleanSizes,
  commutative,
  float,
  float32,
  int,
  int32,
  operand,
  row,
  uint,
  variant,
} from './row';

type Test = (a: Bits, b: Bits, bitSize: BitSize) => boolean;

function onFloats(test: (a: number, b: number) => boolean): Test {
  return (a, b, size) => test(bitsToFloat(a, size), bitsToFloat(b, size));
}

const floatsEqual = onFloats((a, b) => a === b);
const floatsDiffer = onFloats((a, b) => a !== b);
const floatLess = onFloats((a, b) => a < b);
const floatAtLeast = onFloats((a, b) => a >= b);
const bitsEqual: Test = (a, b) => a === b;
const bitsDiffer: Test = (a, b) => a !== b;

type Comparison = [name: string, type: OperandType, help: string, test: Test, symmetric?: boolean];

const comparisons: Comparison[] = [
  ['flt', float, 'a < b; false for NaN', floatLess],
  ['fge', float, 'a >= b; false for NaN', floatAtLeast],
  ['feq', float, 'a equals b; false for NaN', floatsEqual, true],
  ['fneu', float, 'a differs from b; true for NaN', floatsDiffer, true],
  ['fne', float, 'the older spelling of fneu', floatsDiffer, true],
  ['fltu', float, 'a < b; true for NaN', onFloats((a, b) => !(a >= b))],
  ['fgeu', float, 'a >= b; true for NaN', onFloats((a, b) => !(a < b))],
  ['fequ', float, 'a equals b; true for NaN', onFloats((a, b) => !(a < b || a > b)), true],
  ['fneo', float, 'a differs from b; false for NaN', onFloats((a, b) => a < b || a > b), true],
  ['ford', float, 'neither is NaN', onFloats((a, b) => a === a && b === b), true],
  ['funord', float, 'either is NaN', onFloats((a, b) => a !== a || b !== b), true],
  ['ilt', int, 'signed a < b', (a, b, size) => bitsToSigned(a, size) < bitsToSigned(b, size)],
  ['ige', int, 'signed a >= b', (a, b, size) => bitsToSigned(a, size) >= bitsToSigned(b, size)],
  ['ieq', int, 'the bits are equal', bitsEqual, true],
  ['ine', int, 'the bits differ', bitsDiffer, true],
  ['ult', uint, 'unsigned a < b', (a, b) => a < b],
  ['uge', uint, 'unsigned a >= b', (a, b) => a >= b],
];

/** The 1-bit comparisons. Each also exists with 8, 16 or 32 after its name. */
export const comparisonNames = comparisons.map(([name]) => name);

const widthIn = (size: BitSize): string => (size === 1 ? '' : String(size));
const givingBits = (help: string, size: BitSize): string =>
  size === 1 ? help : `${help} (a ${size}-bit boolean: all ones or zero)`;

const compares = booleanSizes.flatMap((size) =>
  comparisons.map(([name, type, help, test, symmetric = false]): AluOperation => {
    const yes = booleanToBits(true, size);
    const base = row(
      name + widthIn(size),
      givingBits(help, size),
      [type, type],
      operand('bool', size),
      (inputs, bitSize) => (test(inputs[0], inputs[1], bitSize) ? yes : 0),
    );
    return variant(base, { commutative: symmetric });
  }),
);

const sets = (
  [
    ['slt', '<', floatLess],
    ['sge', '>=', floatAtLeast],
    ['seq', 'equals', floatsEqual],
    ['sne', 'differs from', floatsDiffer],
  ] as const
).map(([name, relation, test]) =>
  row(name, `1.0 when a ${relation} b, else 0.0`, [float, float], float, ([a, b], size) =>
    floatToBits(Number(test(a, b, size)), size),
  ),
);

const floatChecks = [
  row('fisfinite', 'a is neither infinite nor NaN', [float], operand('bool', 1), ([a], size) =>
    Number(Number.isFinite(bitsToFloat(a, size))),
  ),
  row(
    'fisfinite32',
    givingBits('a is neither infinite nor NaN', 32),
    [float],
    operand('bool', 32),
    ([a], size) => booleanToBits(Number.isFinite(bitsToFloat(a, size)), 32),
  ),
  row(
    'fisnormal',
    'a is finite, and neither zero nor denormal',
    [float],
    operand('bool', 1),
    ([a], size) => {
      const magnitude = Math.abs(bitsToFloat(a, size));
      return Number(magnitude >= smallestNormal(size) && magnitude < Infinity);
    },
  ),
];

export function smallestNormal(bitSize: BitSize): number {
  return 2 ** (bitSize === 64 ? -1022 : bitSize === 32 ? -126 : -14);
}

function reduction(
  name: string,
  type: OperandType,
  components: number,
  all: boolean,
  output: OperandType,
  yes: Bits,
): AluOperation {
  const equal = type === float ? floatsEqual : bitsEqual;
  const input = operand(type.base, 0, components);
  const help = all ? `all ${components} lanes are equal` : `any of the ${components} lanes differs`;
  const base = row(name, help, [input, input], { ...output, components: 1 }, (inputs, size) => {
    let allEqual = true;
    for (let component = 0; component < components; component++) {
      allEqual &&= equal(inputs[component], inputs[components + component], size);
    }
    return allEqual === all ? yes : 0;
  });
  return commutative(base);
}

const reductions = vectorSizes.flatMap((components) => [
  ...booleanSizes.flatMap((size) =>
    [float, int].flatMap((type) => {
      const [prefix, letter] = [`b${widthIn(size)}`, type.base[0]];
      const result = [operand('bool', size), booleanToBits(true, size)] as const;
      return [
        reduction(`${prefix}all_${letter}equal${components}`, type, components, true, ...result),
        reduction(`${prefix}any_${letter}nequal${components}`, type, components, false, ...result),
      ];
    }),
  ),
  reduction(`fall_equal${components}`, float, components, true, float32, floatToBits(1, 32)),
  reduction(`fany_nequal${components}`, float, components, false, float32, floatToBits(1, 32)),
]);

function selection(
  name: string,
  condition: OperandType,
  when: string,
  test: (bits: Bits, bitSize: BitSize) => boolean,
): AluOperation {
  const value = condition.base === 'bool' ? uint : condition;
  return row(name, `b when a ${when}, else c`, [condition, value, value], value, (inputs, size) =>
    test(inputs[0], size) ? inputs[1] : inputs[2],
  );
}

const selections = [
  ...booleanSizes.map((size) =>
    selection(`b${widthIn(size)}csel`, operand('bool', size), 'is true', (a) => a !== 0),
  ),
  selection('fcsel', float, 'is not 0.0', (a, size) => bitsToFloat(a, size) !== 0),
  selection('fcsel_gt', float, '> 0.0', (a, size) => bitsToFloat(a, size) > 0),
  selection('fcsel_ge', float, '>= 0.0', (a, size) => bitsToFloat(a, size) >= 0),
  selection('i32csel_gt', int32, '> 0', (a) => bitsToSigned(a, 32) > 0),
  selection('i32csel_ge', int32, '>= 0', (a) => bitsToSigned(a, 32) >= 0),
];

export const comparisonOperations: readonly AluOperation[] = [
  ...compares,
  ...sets,
  ...floatChecks,
  ...reductions,
  ...selections,
];
