/** The vector ALU's instructions that do the work of two NIR operations. */
import { nirFunction } from '../../../ops/alu';
import { bitsToFloat } from '../../../ops/bits';
import type { Bits } from '../../../ops/operation';
import type { Row } from './row';
import type { Rows } from './vector';
import { vectorRow } from './vector-row';

/** outer(inner(a, b), c), as the outer operation, the inner one and the instruction. */
type Chain = readonly [outer: string, inner: string, name: string];

const extremes = (letter: string, type: string): Chain[] =>
  ['min', 'max'].map((name) => [letter + name, letter + name, `${name}3_${type}`]);

/** By the outer operation, and then by the inner one. */
function chainedRows(bitSize: 16 | 32, chains: readonly Chain[]): ReadonlyMap<string, Rows> {
  const columns = bitSize === 16 ? ({ fields: 'halves' } as const) : {};
  const rows = new Map(chains.map(([outer]) => [outer, new Map<string, Row>()]));
  for (const [outer, inner, name] of chains) {
    const [first, second] = [nirFunction(inner, bitSize), nirFunction(outer, bitSize)];
    rows.get(outer)!.set(
      inner,
      vectorRow(name, 'vop3', (a, b, c) => second(first(a, b), c), columns),
    );
  }
  return rows;
}

const chains = {
  16: chainedRows(16, extremes('f', 'f16')),
  32: chainedRows(32, [
    ['iadd', 'ishl', 'lshl_add_u32'],
    ['iadd', 'iadd', 'add3_u32'],
    ['iadd', 'ixor', 'xad_u32'],
    ['iadd', 'umul24', 'mad_u32_u24'],
    ['iadd', 'imul24', 'mad_i32_i24'],
    ['ishl', 'iadd', 'add_lshl_u32'],
    ['ior', 'ishl', 'lshl_or_b32'],
    ['ior', 'iand', 'and_or_b32'],
    ['ior', 'ior', 'or3_b32'],
    ['ixor', 'ixor', 'xor3_b32'],
    ...extremes('i', 'i32'),
    ...extremes('u', 'u32'),
    ...extremes('f', 'f32'),
  ]),
};

export function chainedRow(outer: string, inner: string, bitSize: 16 | 32): Row | undefined {
  return chains[bitSize].get(outer)?.get(inner);
}

/** With a NaN among three floats, the hardware gives the least of the others. */
function median(letter: string, bitSize: 16 | 32): Row {
  const [least, most] = ['min', 'max'].map((name) => nirFunction(letter + name, bitSize));
  const isNan = (bits: Bits): boolean => letter === 'f' && Number.isNaN(bitsToFloat(bits, bitSize));
  return vectorRow(
    `med3_${letter}${bitSize}`,
    'vop3',
    (a, b, c) =>
      [a, b, c].some(isNan) ? least(least(a, b), c) : most(least(a, b), least(most(a, b), c)),
    bitSize === 16 ? { fields: 'halves' } : {},
  );
}

/** By type, such as `f32`. Between two bounds, the median is a clamp. */
export const medianRows: Rows = new Map([
  ['f16', median('f', 16)],
  ...['f', 'i', 'u'].map((letter): [string, Row] => [`${letter}32`, median(letter, 32)]),
]);

export const countBits = nirFunction('bit_count');

export const countAndAdd = vectorRow(
  'bcnt_u32_b32',
  'vop3',
  (bits, addend) => (Number(countBits(bits)) + Number(addend)) >>> 0,
);
