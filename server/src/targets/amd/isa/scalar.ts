/** The scalar ALU: integer arithmetic for the whole wave, and the logic of lane masks. */
import type { MachineEffect, MachineInstruction } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { type Compute, nirFunction } from '../../../ops/alu';
import type { WaveSize } from '../hardware';
import { type Row, Special } from './row';
import { readWord, readWords, setExec, stateOf, writeScalar } from './wave-state';

function compute(wave: Wave, { sources }: MachineInstruction, how: Compute): number {
  return Number(how(...sources.map((source) => readWord(wave, source))));
}

/** Most of these also set SCC, which no code reads after them. */
function arithmetic(name: string, how: string | Compute): Row {
  const evaluate = typeof how === 'string' ? nirFunction(how) : how;
  return {
    name,
    family: 'salu',
    effect: 'none',
    execute(wave, instruction) {
      writeScalar(wave, instruction.results[0], BigInt(compute(wave, instruction, evaluate)));
    },
  };
}

function comparison(name: string, operation: string): Row {
  const evaluate = nirFunction(operation);
  return {
    name: `s_cmp_${name}`,
    family: 'salu',
    effect: 'none',
    execute(wave, instruction) {
      stateOf(wave).scc = compute(wave, instruction, evaluate) !== 0;
    },
  };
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

export const scalarComparisons: ReadonlyMap<string, Row> = new Map(
  Object.entries({
    ieq: 'eq_u32',
    ine: 'lg_u32',
    ilt: 'lt_i32',
    ige: 'ge_i32',
    ult: 'lt_u32',
    uge: 'ge_u32',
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
  const row = (name: string, how: BitsCompute, setsScc = false): Row => ({
    name: `s_${name}_b${width}`,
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
  return {
    words,
    exec: width === 64 ? Special.Exec : Special.ExecLow,
    vcc: width === 64 ? Special.Vcc : Special.VccLow,
    move,
    constant: { ...move, cheap: true },
    and: row('and', (first, second) => first & second, true),
    or: row('or', (first, second) => first | second, true),
    xor: row('xor', (first, second) => first ^ second, true),
    andNot: row('andn2', (first, second) => first & ~second, true),
    shiftLeft: row('lshl', (bits, count) => bits << (count & BigInt(width - 1)), true),
    not: row('not', (bits) => ~bits, true),
    select: row('cselect', (first, second, wave) => (stateOf(wave).scc ? first : second)),
    count: search('bcnt1_i32', (digits) => digits.replaceAll('0', '').length),
    lowest: search('ff1_i32', (digits) => [...digits].reverse().indexOf('1')),
    leadingZeros: search('flbit_i32', (digits) => digits.indexOf('1')),
    saveExec: row('and_saveexec', (mask, _, wave) => {
      const { exec } = stateOf(wave);
      setExec(wave, exec & mask);
      return exec;
    }),
    clearBit: {
      name: `s_bitset0_b${width}`,
      family: 'salu',
      effect: 'none',
      execute(wave, { results: [result], sources: [position] }) {
        const bit = 1n << BigInt(readWord(wave, position) % width);
        writeScalar(wave, result, readWords(wave, result, words) & ~bit);
      },
    },
  };
}

type BitRowName =
  | 'move'
  | 'constant'
  | 'and'
  | 'or'
  | 'xor'
  | 'andNot'
  | 'shiftLeft'
  | 'not'
  | 'select'
  | 'count'
  | 'lowest'
  | 'leadingZeros'
  | 'saveExec'
  | 'clearBit';

export const bitRows = { 32: createBitRows(32), 64: createBitRows(64) };

const variants = { convergent: new Map<Row, Row>(), barrier: new Map<Row, Row>() };

/** The same row for use with exec, which no value stands for: reading it or changing it. */
export function withEffect(row: Row, effect: MachineEffect & keyof typeof variants): Row {
  let variant = variants[effect].get(row);
  if (!variant) variants[effect].set(row, (variant = { ...row, effect }));
  return variant;
}
