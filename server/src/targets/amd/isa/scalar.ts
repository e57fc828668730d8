/** The scalar ALU: integer arithmetic for the whole wave, and the logic of lane masks. */
import { createInstruction } from '../../../machine/create';
import type { MachineInstruction } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { type Compute, nirFunction } from '../../../ops/alu';
import type { WaveSize } from '../hardware';
import { createRow, type Row, Special } from './row';
import { readWord, readWords, setExec, stateOf, writeScalar } from './wave-state';

function compute(wave: Wave, { sources }: MachineInstruction, how: Compute): number {
  return Number(how(...sources.map((source) => readWord(wave, source))));
}

/** Most of these also set SCC, which no code reads after them. */
function arithmetic(name: string, how: string | Compute): Row {
  const evaluate = typeof how === 'string' ? nirFunction(how) : how;
  return createRow({
    name,
    family: 'salu',
    effect: 'none',
    execute(wave, instruction) {
      writeScalar(wave, instruction.results[0], BigInt(compute(wave, instruction, evaluate)));
    },
  });
}

function comparison(name: string, operation: string): Row {
  const evaluate = nirFunction(operation);
  return createRow({
    name: `s_${name}`,
    family: 'salu',
    effect: 'none',
    execute(wave, instruction) {
      stateOf(wave).scc = compute(wave, instruction, evaluate) !== 0;
    },
  });
}

/** The second source holds the offset in its low half and the count in its high half. */
function fieldExtract(operation: string): Compute {
  const extract = nirFunction(operation);
  return (value, field) => extract(value, Number(field) & 31, Number(field) >>> 16);
}

/** By the NIR operation that each computes. */
export const scalarArithmetic: ReadonlyMap<string, Row> = new Map(
  Object.entries({
    iadd: 's_add_i32',
    isub: 's_sub_i32',
    imul: 's_mul_i32',
    umul_high: 's_mul_hi_u32',
    imul_high: 's_mul_hi_i32',
    imin: 's_min_i32',
    imax: 's_max_i32',
    umin: 's_min_u32',
    umax: 's_max_u32',
    iand: 's_and_b32',
    ior: 's_or_b32',
    ixor: 's_xor_b32',
    ishl: 's_lshl_b32',
    ishr: 's_ashr_i32',
    ushr: 's_lshr_b32',
    bfm: 's_bfm_b32',
    inot: 's_not_b32',
    iabs: 's_abs_i32',
    bit_count: 's_bcnt1_i32_b32',
    find_lsb: 's_ff1_i32_b32',
    ufind_msb_rev: 's_flbit_i32_b32',
    bitfield_reverse: 's_brev_b32',
  }).map(([operation, name]) => [operation, arithmetic(name, operation)]),
);

export const scalarFields = {
  ubfe: arithmetic('s_bfe_u32', fieldExtract('ubfe')),
  ibfe: arithmetic('s_bfe_i32', fieldExtract('ibfe')),
};

/** By the count: the first source shifted left, plus the second. */
export const shiftAndAdd: ReadonlyMap<number, Row> = new Map(
  [1, 2, 3, 4].map((count) => [
    count,
    arithmetic(
      `s_lshl${count}_add_u32`,
      (shifted, addend) => ((Number(shifted) << count) + Number(addend)) >>> 0,
    ),
  ]),
);

export const packScalarHalves = arithmetic(
  's_pack_ll_b32_b16',
  (lower, upper) => ((Number(lower) & 0xffff) | (Number(upper) << 16)) >>> 0,
);

/** SCC takes the carry or the borrow, and the instruction for the high word reads it. */
function withCarry(name: string, sign: 1 | -1, readsCarry: boolean): Row {
  return createRow({
    name,
    family: 'salu',
    effect: 'none',
    execute(wave, { results, sources: [first, second] }) {
      const state = stateOf(wave);
      const exact =
        readWord(wave, first) + sign * (readWord(wave, second) + Number(readsCarry && state.scc));
      state.scc = exact !== exact >>> 0;
      writeScalar(wave, results[0], BigInt(exact >>> 0));
    },
  });
}

/** Its results are the low and the high word, and its sources the two low words and the two high ones. */
function onLongs(name: string, halves: readonly Row[]): Row {
  return createRow({
    name,
    family: 'macro',
    effect: 'none',
    expand: ({ results, sources, origin }) =>
      halves.map((row, half) =>
        createInstruction(row, [results[half]], sources.slice(2 * half, 2 * half + 2), origin),
      ),
  });
}

export const scalarLongs = {
  iadd: onLongs('add64', [withCarry('s_add_u32', 1, false), withCarry('s_addc_u32', 1, true)]),
  isub: onLongs('sub64', [withCarry('s_sub_u32', -1, false), withCarry('s_subb_u32', -1, true)]),
};

export const scalarComparisons: ReadonlyMap<string, Row> = new Map(
  Object.entries({
    ieq: 'cmp_eq_u32',
    ine: 'cmp_lg_u32',
    ilt: 'cmp_lt_i32',
    ige: 'cmp_ge_i32',
    ult: 'cmp_lt_u32',
    uge: 'cmp_ge_u32',
    bitz: 'bitcmp0_b32',
    bitnz: 'bitcmp1_b32',
  }).map(([operation, name]) => [operation, comparison(name, operation)]),
);

/** The rows that come in both widths, and the registers that are as wide as a wave. */
export interface BitRows extends Readonly<Record<BitRowName, Row>> {
  readonly words: number;
  readonly exec: Special;
  readonly vcc: Special;
}

type BitsCompute = (first: bigint, second: bigint, wave: Wave) => bigint;

function createBitRows(width: WaveSize): BitRows {
  const words = width / 32;
  const row = (name: string, how: BitsCompute, setsScc = false, type = 'b'): Row =>
    createRow({
      name: `s_${name}_${type}${width}`,
      family: 'salu',
      effect: 'none',
      execute(wave, { results, sources }) {
        const [first, second] = sources.map((source) =>
          readWords(wave, source, source.size || words),
        );
        const bits = BigInt.asUintN(width, how(first, second, wave));
        writeScalar(wave, results[0], bits);
        if (setsScc) stateOf(wave).scc = bits !== 0n;
      },
    });
  const search = (name: string, how: (digits: string) => number): Row =>
    row(name, (bits) => BigInt(how(bits.toString(2).padStart(width, '0')) >>> 0));
  const move = row('mov', (bits) => bits);
  const wrapped = (count: bigint): bigint => count & BigInt(width - 1);
  const changeExec = (name: string, how: (exec: bigint, mask: bigint) => bigint): Row =>
    row(`${name}_saveexec`, (mask, _, wave) => {
      const { exec } = stateOf(wave);
      setExec(wave, BigInt.asUintN(width, how(exec, mask)));
      return exec;
    });
  return {
    words,
    exec: width === 64 ? Special.Exec : Special.ExecLow,
    vcc: width === 64 ? Special.Vcc : Special.VccLow,
    move,
    constant: createRow({ ...move, cheap: true }),
    and: row('and', (first, second) => first & second, true),
    or: row('or', (first, second) => first | second, true),
    xor: row('xor', (first, second) => first ^ second, true),
    andNot: row('andn2', (first, second) => first & ~second, true),
    orNot: row('orn2', (first, second) => first | ~second, true),
    notAnd: row('nand', (first, second) => ~(first & second), true),
    notOr: row('nor', (first, second) => ~(first | second), true),
    shiftLeft: row('lshl', (bits, count) => bits << wrapped(count), true),
    shiftRight: row('lshr', (bits, count) => bits >> wrapped(count), true),
    shiftSigned: row(
      'ashr',
      (bits, count) => BigInt.asIntN(width, bits) >> wrapped(count),
      true,
      'i',
    ),
    run: row('bfm', (count, first) => ((1n << wrapped(count)) - 1n) << wrapped(first)),
    // The second source holds the offset in its low half and the count in its high half.
    field: row(
      'bfe',
      (bits, field) => BigInt.asUintN(Number((field >> 16n) & 0x7fn), bits >> wrapped(field)),
      true,
      'u',
    ),
    not: row('not', (bits) => ~bits, true),
    select: row('cselect', (first, second, wave) => (stateOf(wave).scc ? first : second)),
    count: search('bcnt1_i32', (digits) => digits.replaceAll('0', '').length),
    lowest: search('ff1_i32', (digits) => [...digits].reverse().indexOf('1')),
    leadingZeros: search('flbit_i32', (digits) => digits.indexOf('1')),
    saveExec: changeExec('and', (exec, mask) => exec & mask),
    widenExec: changeExec('or', (exec, mask) => exec | mask),
  };
}

type BitRowName =
  | 'move'
  | 'constant'
  | 'and'
  | 'or'
  | 'xor'
  | 'andNot'
  | 'orNot'
  | 'notAnd'
  | 'notOr'
  | 'shiftLeft'
  | 'shiftRight'
  | 'shiftSigned'
  | 'field'
  | 'run'
  | 'not'
  | 'select'
  | 'count'
  | 'lowest'
  | 'leadingZeros'
  | 'saveExec'
  | 'widenExec';

export const bitRows = { 32: createBitRows(32), 64: createBitRows(64) };
