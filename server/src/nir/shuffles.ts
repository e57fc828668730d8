/**
 * Which lane a shuffle reads. Each formula is written once, for any kind of term: with numbers it
 * runs a shader or finds a hardware pattern, and with NIR values it lowers one to a plain `shuffle`.
 */
import { nirFunction } from '../ops/alu';
import type { IntrinsicOperation } from '../ops/operation';
import { numericIndex } from './operands';
import { constantNumber } from './queries';
import type { Indices, IntrinsicInstruction } from './shader';

/** Applies an ALU operation, by its name. */
type Operate<Term> = (name: string, ...operands: (Term | number)[]) => Term;

interface Terms<Term> {
  readonly op: Operate<Term>;
  readonly lane: Term;
  /** The sources after the value. */
  readonly operands: readonly Term[];
  readonly indices: Indices;
  readonly size: number;
}

type Formula = <Term>(terms: Terms<Term>) => Term;

/** The lane at a position of its own group, whose size is a power of two. */
function inGroup<Term>({ op, lane }: Terms<Term>, size: number, position: Term): Term {
  return op('ior', op('iand', lane, -size), op('iand', position, size - 1));
}

const flipping =
  (bits: number): Formula =>
  ({ op, lane }) =>
    op('ixor', lane, bits);

/** Today's releases print a digit for each lane, and older ones the mask as a number. */
function quadSelectors({ swizzle_mask: mask = 0, fetch_inactive: isRecent }: Indices): number {
  if (isRecent === undefined) return Number(mask);
  const digits = [...String(mask).padStart(4, '0')];
  return digits.reduce((bits, digit, lane) => bits | (Number(digit) << (2 * lane)), 0);
}

/** From `((id & 31) | 0) ^ 16`, or from the number that packs those three in five bits each. */
function swizzleMasks({ swizzle_mask: mask = 0 }: Indices): number[] {
  const [kept = 0, set = 0, flipped = 0] =
    typeof mask === 'number'
      ? [mask, mask >> 5, mask >> 10]
      : (mask.match(/\d+/g) ?? []).map(Number);
  return [kept & 31, set & 31, flipped & 31];
}

const formulas: ReadonlyMap<string, Formula> = new Map(
  Object.entries<Formula>({
    shuffle: ({ operands: [index] }) => index,
    shuffle_xor: ({ op, lane, operands: [bits] }) => op('ixor', lane, bits),
    shuffle_up: ({ op, lane, operands: [distance] }) => op('isub', lane, distance),
    shuffle_down: ({ op, lane, operands: [distance] }) => op('iadd', lane, distance),
    rotate(terms) {
      const { op, lane, operands, indices, size } = terms;
      return inGroup(terms, clusterSizeOf(indices, size), op('iadd', lane, operands[0]));
    },
    quad_broadcast: (terms) => inGroup(terms, 4, terms.operands[0]),
    quad_swap_horizontal: flipping(1),
    quad_swap_vertical: flipping(2),
    quad_swap_diagonal: flipping(3),
    quad_swizzle_amd(terms) {
      const { op, lane, indices } = terms;
      return inGroup(
        terms,
        4,
        op('ushr', quadSelectors(indices), op('ishl', op('iand', lane, 3), 1)),
      );
    },
    masked_swizzle_amd({ op, lane, indices }) {
      const [kept, set, flipped] = swizzleMasks(indices);
      return op('ixor', op('ior', op('iand', lane, kept | 32), set), flipped);
    },
    lane_permute_16_amd(terms) {
      const {
        op,
        lane,
        operands: [low, high],
      } = terms;
      const selectors = op('bcsel', op('bitz', lane, 3), low, high);
      return inGroup(terms, 16, op('ushr', selectors, op('ishl', lane, 2)));
    },
  }),
);

/** A cluster of 0, or of more lanes than there are, is the whole subgroup. */
export function clusterSizeOf(indices: Indices, subgroupSize: number): number {
  return Math.min(numericIndex(indices, 'cluster_size') || subgroupSize, subgroupSize);
}

export function isShuffle({ name }: IntrinsicOperation): boolean {
  return formulas.has(name);
}

/** Only the bits that number a subgroup's lanes count in the result. */
export function laneReadBy<Term>(
  { operation, detail: indices }: IntrinsicInstruction,
  { op, lane, operands, size }: Omit<Terms<Term>, 'indices'>,
): Term {
  return formulas.get(operation.name)!({ op, lane, operands, size, indices });
}

const onNumbers: Operate<number> = (name, first, second, third) =>
  nirFunction(name)(first >>> 0, second >>> 0, third >>> 0) as number;

export function laneNumberReadBy(
  shuffle: IntrinsicInstruction,
  lane: number,
  operands: readonly number[],
  size: number,
): number {
  return laneReadBy(shuffle, { op: onNumbers, lane, operands, size }) % size;
}

/** The lane that each lane reads. Null unless the shuffle's operands are constants. */
export function fixedPatternOf(shuffle: IntrinsicInstruction, size: number): number[] | null {
  const operands = shuffle.sources.slice(1).map(constantNumber);
  if (operands.includes(undefined)) return null;
  const pattern: number[] = [];
  for (let lane = 0; lane < size; lane++) {
    pattern.push(laneNumberReadBy(shuffle, lane, operands as number[], size));
  }
  return pattern;
}
