/** Moves, vector construction, sums and dot products. */
import { bitsToFloat, floatToBits, roundFloat } from '../bits';
import {
  type AluOperation,
  type Bits,
  type BitSize,
  type OperandType,
  vectorSizes,
} from '../operation';
import { commutative, float, operand, renamed, repeated, row, uint, variant } from './row';

const move = row(
  'mov',
  'a copy, with its lanes in the order of the swizzle',
  [uint],
  uint,
  (inputs) => inputs[0],
);

const constructors = vectorSizes.map((components) =>
  row(
    `vec${components}`,
    `gathers ${components} scalars into a vector`,
    repeated(operand('uint', 0, 1), components),
    operand('uint', 0, components),
    (inputs, _, component) => inputs[component],
  ),
);

/** Adds from the first component to the last, rounding each product and each sum. */
function dotProduct(inputs: readonly Bits[], components: number, size: BitSize): number {
  let sum = -0;
  for (let component = 0; component < components; component++) {
    const product =
      bitsToFloat(inputs[component], size) * bitsToFloat(inputs[components + component], size);
    sum = roundFloat(sum + roundFloat(product, size), size);
  }
  return sum;
}

const floats = (components: number): OperandType => operand('float', 0, components);

const dots = [
  ...vectorSizes.map((components) =>
    commutative(
      row(
        `fdot${components}`,
        `the dot product of ${components} lanes`,
        [floats(components), floats(components)],
        floats(1),
        (inputs, size) => floatToBits(dotProduct(inputs, components, size), size),
      ),
    ),
  ),
  row(
    'fdph',
    'the dot product of (a.xyz, 1) and b',
    [floats(3), floats(4)],
    floats(1),
    (inputs, size) => floatToBits(dotProduct(inputs, 3, size) + bitsToFloat(inputs[6], size), size),
  ),
];

/** `fdot3_replicated`, which older releases call `fdot_replicated3`. */
const replicatedDots = dots.flatMap((dot) => {
  const names = new Set([`${dot.name}_replicated`, dot.name.replace(/\d*$/, '_replicated$&')]);
  const help = `${dot.help}, in every lane`;
  return [...names].map((name) => variant(dot, { name, help, output: float, replicated: true }));
});

const sums = vectorSizes.map((components) =>
  row(
    `fsum${components}`,
    `the sum of ${components} lanes`,
    [floats(components)],
    floats(1),
    (inputs, size) => {
      let sum = -0;
      for (let component = 0; component < components; component++) {
        sum = roundFloat(sum + bitsToFloat(inputs[component], size), size);
      }
      return floatToBits(sum, size);
    },
  ),
);

/** Where two axes tie, z wins over y and y over x. */
function cubeFace([x, y, z]: number[]): number[] {
  const atLeast = (a: number, b: number): boolean => Math.abs(a) >= Math.abs(b);
  if (atLeast(z, x) && atLeast(z, y)) return z < 0 ? [-y, -x, 2 * z, 5] : [-y, x, 2 * z, 4];
  if (atLeast(y, x)) return y < 0 ? [-z, x, 2 * y, 3] : [z, x, 2 * y, 2];
  return x < 0 ? [-y, z, 2 * x, 1] : [-y, -z, 2 * x, 0];
}

const cube = row(
  'cube_amd',
  "a direction's t and s on its cube face, twice its major axis, and the face's number",
  [operand('float', 32, 3)],
  operand('float', 32, 4),
  (inputs, _, component) =>
    floatToBits(cubeFace(inputs.map((bits) => bitsToFloat(bits, 32)))[component], 32),
);

export const vectorOperations: readonly AluOperation[] = [
  move,
  renamed(move, 'imov', 'the older spelling of mov'),
  renamed(move, 'fmov', 'the older spelling of mov, for floats'),
  ...constructors,
  ...dots,
  ...replicatedDots,
  ...sums,
  cube,
];
