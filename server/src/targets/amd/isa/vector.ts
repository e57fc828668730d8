/** The vector ALU. A row acts for the lanes in exec. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { type Compute, nirFunction } from '../../../ops/alu';
import { highWord, joinWords, lowWord } from '../../../ops/bits';
import type { Bits, BitSize } from '../../../ops/operation';
import { VECTOR } from '../hardware';
import { applyModifiers, CLAMP, DOUBLE, type Family, type Row } from './row';
import { lanesIn, maskOf, readWord, readWords, stateOf, writeScalar } from './wave-state';

function readSource(wave: Wave, source: Operand, lane: number): Bits {
  const { size, modifiers } = source;
  const low = readWord(wave, source, lane);
  if (size < 2 && !(modifiers & DOUBLE)) return applyModifiers(low, modifiers);
  return joinWords(low, applyModifiers(readWord(wave, source, lane, 1), modifiers));
}

function computeLane(wave: Wave, sources: Operand[], lane: number, how: Compute): Bits {
  return how(...sources.map((source) => readSource(wave, source, lane)));
}

export function forLanes(wave: Wave, result: Operand, bitsFor: (lane: number) => Bits): void {
  for (const lane of stateOf(wave).lanes) {
    const bits = bitsFor(lane);
    wave.write(VECTOR, result.register, lane, lowWord(bits));
    if (result.size === 2) wave.write(VECTOR, result.register + 1, lane, highWord(bits));
  }
}

const saturate = nirFunction('fsat');

function row(name: string, family: Family, how: Compute): Row {
  const clamped: Compute = (...inputs) => saturate(how(...inputs));
  return {
    name: `v_${name}`,
    family,
    effect: 'none',
    execute(wave, { results, sources, flags }) {
      const evaluate = flags & CLAMP ? clamped : how;
      forLanes(wave, results[0], (lane) => computeLane(wave, sources, lane, evaluate));
    },
  };
}

function reversed(how: Compute): Compute {
  return (first, second) => how(second, first);
}

function commutative(made: Row): Row {
  made.exchanged = made;
  return made;
}

/** Both orders of the sources, for an operation that has a `rev` form. */
function eitherOrder(name: string, reversedName: string, operation: string): Row {
  const made = row(name, 'vop2', nirFunction(operation));
  made.exchanged = row(reversedName, 'vop2', reversed(nirFunction(operation)));
  return made;
}

function rows(
  family: Family,
  names: Record<string, string>,
  bitSize: BitSize = 32,
): [string, Row][] {
  return Object.entries(names).map(([operation, name]) => [
    operation,
    row(name, family, nirFunction(operation, bitSize)),
  ]);
}

const commuting = (made: [string, Row][]): [string, Row][] =>
  made.map(([operation, each]) => [operation, commutative(each)]);

const roundings = (type: string): Record<string, string> => ({
  ffloor: `floor_${type}`,
  fceil: `ceil_${type}`,
  ftrunc: `trunc_${type}`,
  fround_even: `rndne_${type}`,
  ffract: `fract_${type}`,
  frcp: `rcp_${type}`,
  frsq: `rsq_${type}`,
  fsqrt: `sqrt_${type}`,
});

/** Floats to a float, by NIR's name. They take source modifiers and the clamp. */
export const floatRows: ReadonlyMap<string, Row> = new Map([
  ...commuting(
    rows('vop2', {
      fadd: 'add_f32',
      fmul: 'mul_f32',
      fmulz: 'mul_legacy_f32',
      fmin: 'min_f32',
      fmax: 'max_f32',
    }),
  ),
  ['fsub', eitherOrder('sub_f32', 'subrev_f32', 'fsub')],
  ...rows('vop3', { ffma: 'fma_f32', ffmaz: 'fma_legacy_f32' }),
  ...rows('vop1', {
    ...roundings('f32'),
    fexp2: 'exp_f32',
    flog2: 'log_f32',
    fsin_amd: 'sin_f32',
    fcos_amd: 'cos_f32',
    fsin_normalized_2_pi: 'sin_f32',
    fcos_normalized_2_pi: 'cos_f32',
  }),
]);

/** A float to something else. They take source modifiers. */
export const floatConversions: ReadonlyMap<string, Row> = new Map(
  rows('vop1', { f2i32: 'cvt_i32_f32', f2u32: 'cvt_u32_f32', f2f16: 'cvt_f16_f32' }),
);

/** Their sources are in NIR's order, and take no modifiers. */
export const integerRows: ReadonlyMap<string, Row> = new Map([
  ...commuting(
    rows('vop2', {
      iadd: 'add_nc_u32',
      imin: 'min_i32',
      imax: 'max_i32',
      umin: 'min_u32',
      umax: 'max_u32',
      iand: 'and_b32',
      ior: 'or_b32',
      ixor: 'xor_b32',
    }),
  ),
  ['isub', eitherOrder('sub_nc_u32', 'subrev_nc_u32', 'isub')],
  ...rows('vop3', {
    imul: 'mul_lo_u32',
    umul_high: 'mul_hi_u32',
    imul_high: 'mul_hi_i32',
    bfm: 'bfm_b32',
    ubfe: 'bfe_u32',
    ibfe: 'bfe_i32',
    bitfield_select: 'bfi_b32',
    ldexp: 'ldexp_f32',
    pack_half_2x16_rtz_split: 'cvt_pkrtz_f16_f32_e64',
  }),
  ...rows('vop1', {
    inot: 'not_b32',
    find_lsb: 'ffbl_b32',
    ufind_msb_rev: 'ffbh_u32',
    bitfield_reverse: 'bfrev_b32',
    i2f32: 'cvt_f32_i32',
    u2f32: 'cvt_f32_u32',
  }),
]);

/** The count is their first source. */
export const shiftRows: ReadonlyMap<string, Row> = new Map(
  Object.entries({ ishl: 'lshlrev_b32', ishr: 'ashrrev_i32', ushr: 'lshrrev_b32' }).map(
    ([operation, name]) => [operation, row(name, 'vop2', reversed(nirFunction(operation)))],
  ),
);

function chained(name: string, inner: string, outer: string): Row {
  const [first, second] = [nirFunction(inner), nirFunction(outer)];
  return row(name, 'vop3', (a, b, c) => second(first(a, b), c));
}

/** outer(inner(a, b), c) in one instruction, by the outer operation and then the inner. */
export const chainedRows: Readonly<
  Record<string, Readonly<Record<string, Row | undefined>> | undefined>
> = {
  iadd: {
    ishl: chained('lshl_add_u32', 'ishl', 'iadd'),
    iadd: chained('add3_u32', 'iadd', 'iadd'),
  },
  ior: { ishl: chained('lshl_or_b32', 'ishl', 'ior'), iand: chained('and_or_b32', 'iand', 'ior') },
};

/** Those with a double among their sources or as their result, by NIR's name. */
export const doubleRows: ReadonlyMap<string, Row> = new Map([
  ...rows(
    'vop3',
    { fadd: 'add_f64', fmul: 'mul_f64', ffma: 'fma_f64', fmin: 'min_f64', fmax: 'max_f64' },
    64,
  ),
  ...rows(
    'vop1',
    { ...roundings('f64'), f2f32: 'cvt_f32_f64', f2i32: 'cvt_i32_f64', f2u32: 'cvt_u32_f64' },
    64,
  ),
  ...rows('vop1', { f2f64: 'cvt_f64_f32', i2f64: 'cvt_f64_i32', u2f64: 'cvt_f64_u32' }),
]);

/** The short encoding of a comparison writes VCC, so these always take the long one. */
function comparisons(names: Record<string, string>, bitSize: BitSize): [string, Row][] {
  return Object.entries(names).map(([operation, name]) => {
    const holds = nirFunction(operation, bitSize);
    const execute = (wave: Wave, { results, sources }: MachineInstruction): void => {
      const lanes = stateOf(wave).lanes.filter((lane) => computeLane(wave, sources, lane, holds));
      writeScalar(wave, results[0], maskOf(lanes));
    };
    return [
      operation,
      { name: `v_cmp_${name}${bitSize}_e64`, family: 'vop3', effect: 'none', execute },
    ];
  });
}

const floatRelations = { flt: 'lt_f', fge: 'ge_f', feq: 'eq_f', fneu: 'neq_f' };
export const floatComparisons: ReadonlyMap<string, Row> = new Map(comparisons(floatRelations, 32));
export const doubleComparisons: ReadonlyMap<string, Row> = new Map(comparisons(floatRelations, 64));
export const integerComparisons: ReadonlyMap<string, Row> = new Map(
  comparisons({ ieq: 'eq_u', ine: 'ne_u', ilt: 'lt_i', ige: 'ge_i', ult: 'lt_u', uge: 'ge_u' }, 32),
);

/** The coordinates t and s on the face, twice the major axis, and the face: as `cube_amd` gives them. */
export const cubeRows: readonly Row[] = ['tc', 'sc', 'ma', 'id'].map((part, lane) =>
  row(`cube${part}_f32`, 'vop3', nirFunction('cube_amd', 32, lane)),
);

const lowHalf = (bits: Bits): number => Number(bits) & 0xffff;
const widenHalf = nirFunction('f2f32', 16);
export const countBits = nirFunction('bit_count');

export const move = row('mov_b32', 'vop1', (bits) => bits);
export const moveConstant: Row = { ...move, cheap: true };
export const multiplyAccumulate = row('fmac_f32', 'vop2', nirFunction('ffma'));
export const halfToSingle = row('cvt_f32_f16', 'vop1', (bits) => widenHalf(lowHalf(bits)));
export const packHalves = row(
  'pack_b32_f16',
  'vop3',
  (low, high) => (lowHalf(low) | (lowHalf(high) << 16)) >>> 0,
);
export const countAndAdd = row(
  'bcnt_u32_b32',
  'vop3',
  (bits, addend) => (Number(countBits(bits)) + Number(addend)) >>> 0,
);

export function customRow(
  name: string,
  family: Family,
  execute: Row['execute'],
  effect: Row['effect'] = 'none',
): Row {
  return { name: `v_${name}`, family, effect, execute };
}

/** Its sources are what to give for false, for true, and the lane mask. */
export const select = customRow('cndmask_b32_e64', 'vop3', (wave, { results, sources }) => {
  const chosen = new Set(lanesIn(wave, readWords(wave, sources[2], sources[2].size)));
  forLanes(wave, results[0], (lane) => readSource(wave, sources[chosen.has(lane) ? 1 : 0], lane));
});

export const swap = customRow('swap_b32', 'vop1', (wave, { results: [first, second] }) => {
  for (const lane of stateOf(wave).lanes) {
    const bits = readWord(wave, first, lane);
    wave.write(VECTOR, first.register, lane, readWord(wave, second, lane));
    wave.write(VECTOR, second.register, lane, bits);
  }
});
