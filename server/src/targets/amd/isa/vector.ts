/** The vector ALU's instructions that compute one NIR operation each, by that operation's name. */
import { nirFunction } from '../../../ops/alu';
import type { BitSize } from '../../../ops/operation';
import { VECTOR } from '../hardware';
import { createRow, type Rate, type Row } from './row';
import {
  computeLane,
  customRow,
  fieldsFor,
  forLanes,
  readSource,
  reversed,
  rowsOf,
  subtraction,
  vectorRow,
} from './vector-row';
import { lanesIn, maskOf, readWord, readWords, stateOf, writeScalar } from './wave-state';

export type Rows = ReadonlyMap<string, Row>;

const withType = (type: string, names: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(names).map(([operation, name]) => [operation, `${name}_${type}`]),
  );

const binary = { fadd: 'add', fmul: 'mul', fmin: 'min', fmax: 'max' };
const roundings = {
  ffloor: 'floor',
  fceil: 'ceil',
  ftrunc: 'trunc',
  fround_even: 'rndne',
  ffract: 'fract',
};
const roots = { frcp: 'rcp', frsq: 'rsq', fsqrt: 'sqrt' };
const transcendentals = {
  ...roots,
  fexp2: 'exp',
  flog2: 'log',
  fsin_amd: 'sin',
  fcos_amd: 'cos',
  fsin_normalized_2_pi: 'sin',
  fcos_normalized_2_pi: 'cos',
};

function floatRowsOf(bitSize: 16 | 32): [string, Row][] {
  const type = `f${bitSize}`;
  return [
    ...rowsOf('vop2', withType(type, binary), bitSize),
    subtraction('fsub', type, bitSize),
    ...rowsOf('vop3', { ffma: `fma_${type}` }, bitSize),
    ...rowsOf('vop1', withType(type, roundings), bitSize),
    ...rowsOf('vop1', withType(type, transcendentals), bitSize, 'transcendental'),
  ];
}

/** Floats to a float. They take source modifiers and the clamp. */
export const floatRows: Readonly<Record<16 | 32, Rows>> = {
  16: new Map(floatRowsOf(16)),
  32: new Map([
    ...floatRowsOf(32),
    ...rowsOf('vop2', { fmulz: 'mul_legacy_f32' }),
    ...rowsOf('vop3', { ffmaz: 'fma_legacy_f32' }),
    ...rowsOf('vop1', { frexp_sig: 'frexp_mant_f32' }),
  ]),
};

/** A float to something else. They take source modifiers. */
export const floatConversions: Readonly<Record<16 | 32, Rows>> = {
  16: new Map(rowsOf('vop1', { f2f32: 'cvt_f32_f16' }, 16)),
  32: new Map([
    ...rowsOf('vop1', {
      f2i32: 'cvt_i32_f32',
      f2u32: 'cvt_u32_f32',
      f2f16: 'cvt_f16_f32',
      frexp_exp: 'frexp_exp_i32_f32',
    }),
    ...rowsOf('vop3', { pack_half_2x16_rtz_split: 'cvt_pkrtz_f16_f32_e64' }),
  ]),
};

/** Their sources are in NIR's order, and take no sign modifiers. */
export const integerRows: Rows = new Map([
  ...rowsOf('vop2', {
    iadd: 'add_nc_u32',
    imin: 'min_i32',
    imax: 'max_i32',
    umin: 'min_u32',
    umax: 'max_u32',
    iand: 'and_b32',
    ior: 'or_b32',
    ixor: 'xor_b32',
    umul24: 'mul_u32_u24',
    imul24: 'mul_i32_i24',
  }),
  subtraction('isub', 'nc_u32'),
  ...rowsOf(
    'vop3',
    { imul: 'mul_lo_u32', umul_high: 'mul_hi_u32', imul_high: 'mul_hi_i32' },
    32,
    'quarter',
  ),
  ...rowsOf('vop3', {
    bfm: 'bfm_b32',
    ubfe: 'bfe_u32',
    ibfe: 'bfe_i32',
    bitfield_select: 'bfi_b32',
    ldexp: 'ldexp_f32',
    shfr: 'alignbit_b32',
    alignbyte_amd: 'alignbyte_b32',
    byte_perm_amd: 'perm_b32',
    udot_4x8_uadd: 'dot4_u32_u8',
    sdot_4x8_iadd: 'dot4_i32_i8',
    udot_2x16_uadd: 'dot2_u32_u16',
    sdot_2x16_iadd: 'dot2_i32_i16',
  }),
  ...rowsOf('vop1', {
    inot: 'not_b32',
    find_lsb: 'ffbl_b32',
    ufind_msb_rev: 'ffbh_u32',
    bitfield_reverse: 'bfrev_b32',
    i2f32: 'cvt_f32_i32',
    u2f32: 'cvt_f32_u32',
  }),
]);

function shiftRowsOf(bitSize: 32 | 64): Rows {
  const columns = bitSize === 32 ? ({ fields: 'integers' } as const) : ({ rate: 'half' } as const);
  return new Map(
    Object.entries({ ishl: 'lshlrev_b', ishr: 'ashrrev_i', ushr: 'lshrrev_b' }).map(
      ([operation, name]) => [
        operation,
        vectorRow(
          name + bitSize,
          bitSize === 32 ? 'vop2' : 'vop3',
          reversed(nirFunction(operation, bitSize)),
          columns,
        ),
      ],
    ),
  );
}

/** The count is their first source. */
export const shiftRows = { 32: shiftRowsOf(32), 64: shiftRowsOf(64) };

/** Those with a double among their sources or as their result. */
export const doubleRows: Rows = new Map([
  ...rowsOf('vop3', withType('f64', { ...binary, ffma: 'fma' }), 64, 'double'),
  ...rowsOf(
    'vop1',
    withType('f64', {
      ...roundings,
      ...roots,
      f2f32: 'cvt_f32',
      f2i32: 'cvt_i32',
      f2u32: 'cvt_u32',
    }),
    64,
    'double',
  ),
  ...rowsOf(
    'vop1',
    { f2f64: 'cvt_f64_f32', i2f64: 'cvt_f64_i32', u2f64: 'cvt_f64_u32' },
    32,
    'double',
  ),
]);

function comparisons(names: Record<string, string>, bitSize: BitSize, rate?: Rate): Rows {
  return new Map(
    Object.entries(names).map(([operation, name]): [string, Row] => {
      const holds = nirFunction(operation, bitSize);
      const row = customRow(`cmp_${name}${bitSize}`, 'vopc', (wave, { results, sources }) => {
        const lanes = stateOf(wave).lanes.filter((lane) => computeLane(wave, sources, lane, holds));
        writeScalar(wave, results[0], maskOf(lanes));
      });
      return [operation, createRow({ ...row, rate, fields: fieldsFor(operation, bitSize) })];
    }),
  );
}

const floatRelations = withType('f', {
  flt: 'lt',
  fge: 'ge',
  feq: 'eq',
  fneu: 'neq',
  fltu: 'nge',
  fgeu: 'nlt',
  fequ: 'nlg',
  fneo: 'lg',
  ford: 'o',
  funord: 'u',
});
const integerRelations = {
  ieq: 'eq_u',
  ine: 'ne_u',
  ilt: 'lt_i',
  ige: 'ge_i',
  ult: 'lt_u',
  uge: 'ge_u',
};

export const floatComparisons = {
  16: comparisons(floatRelations, 16),
  32: comparisons(floatRelations, 32),
  64: comparisons(floatRelations, 64, 'double'),
};

export const integerComparisons = {
  32: comparisons(integerRelations, 32),
  64: comparisons(integerRelations, 64, 'half'),
};

/** The coordinates t and s on the face, twice the major axis, and the face: as `cube_amd` gives them. */
export const cubeRows: readonly Row[] = ['tc', 'sc', 'ma', 'id'].map((part, component) =>
  vectorRow(`cube${part}_f32`, 'vop3', nirFunction('cube_amd', 32, component)),
);

export const move = vectorRow('mov_b32', 'vop1', (bits) => bits);
export const moveConstant = createRow({ ...move, cheap: true });
export const multiplyAccumulate = vectorRow('fmac_f32', 'vop2', nirFunction('ffma'));

/** Its sources are the bytes, the reference and the sum so far. */
export const maskedDifference = vectorRow('msad_u8', 'vop3', (bytes, reference, sum) =>
  nirFunction('msad_4x8')(reference, bytes, sum),
);

/** Its sources are what to give for false, for true, and the lane mask. */
export const select = customRow('cndmask_b32_e64', 'vop3', (wave, { results, sources }) => {
  const chosen = new Set(lanesIn(readWords(wave, sources[2], sources[2].size)));
  forLanes(wave, results[0], (lane) => readSource(wave, sources[chosen.has(lane) ? 1 : 0], lane));
});

/** The second result is the mask of lanes that carry or borrow. A third source is such a mask too. */
function withCarry(name: string, sign: 1 | -1): Row {
  return customRow(name, 'vop3', (wave, { results, sources: [first, second, carry] }) => {
    const carried = new Set(carry ? lanesIn(readWords(wave, carry, carry.size)) : []);
    const overflowing: number[] = [];
    forLanes(wave, results[0], (lane) => {
      const exact =
        readWord(wave, first, lane) +
        sign * (readWord(wave, second, lane) + Number(carried.has(lane)));
      if (exact !== exact >>> 0) overflowing.push(lane);
      return exact >>> 0;
    });
    writeScalar(wave, results[1], maskOf(overflowing));
  });
}

/** For the low word and for the high word. */
export const carryRows = {
  iadd: [withCarry('add_co_u32', 1), withCarry('add_co_ci_u32_e64', 1)],
  isub: [withCarry('sub_co_u32', -1), withCarry('sub_co_ci_u32_e64', -1)],
};

export const swap = customRow('swap_b32', 'vop1', (wave, { results: [first, second] }) => {
  for (const lane of stateOf(wave).lanes) {
    const bits = readWord(wave, first, lane);
    wave.write(VECTOR, first.register, lane, readWord(wave, second, lane));
    wave.write(VECTOR, second.register, lane, bits);
  }
});
