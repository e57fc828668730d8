/** Arithmetic, comparisons and conversions. */
import { PREDICATE } from '../register-files';
import { arithmetic, type Arithmetic, putPredicate } from './forms';
import { EncodingError, PT, type Row, type Rows, RZ } from './word';

const comparisons = [
  'F',
  'LT',
  'EQ',
  'LE',
  'GT',
  'NE',
  'GE',
  'NUM',
  'NAN',
  'LTU',
  'EQU',
  'LEU',
  'GTU',
  'NEU',
  'GEU',
];
const logicOperations = ['AND', 'OR', 'XOR', 'PASS_B'];
const roundings = ['ROUND', 'FLOOR', 'CEIL', 'TRUNC'];

/** The usual three opcodes differ only in their first two digits. */
const usual = (register: number): number[] => [register, register - 0x1000, register - 0x2400];

const signs = { negate: [48, 45], absolute: [46, 49] };
const soleSource = { layout: 'B', negate: [45], absolute: [49] };

const zeroWinsAt =
  (bit: number): Row =>
  (word, { zeroWins }) =>
    word.flag('FMZ', bit, zeroWins);
const signedAt =
  (...bits: number[]): Row =>
  (word, { signed }) =>
    bits.forEach((bit) => word.flag('signed', bit, signed));
const all =
  (...rows: Row[]): Row =>
  (word, encoded) =>
    rows.forEach((row) => row(word, encoded));

const predicateResult: Row = (word, { results }) => {
  word.predicate('Pd', 3, results[0]);
  word.predicate('second Pd', 0);
};
const combine: Row = (word, { logic = 'AND' }) =>
  word.choice('combine', 45, 2, logicOperations, logic);
const compareFloats: Row = (word, { compare }) =>
  word.choice('compare', 48, 4, comparisons, compare);
const compareIntegers = all(signedAt(48), (word, { compare }) =>
  word.choice('compare', 49, 3, comparisons, compare),
);
const floatResultAt =
  (bit: number): Row =>
  (word, { floatResult }) =>
    word.flag('BF', bit, floatResult);
const floatToPredicate = {
  layout: 'ABP',
  negate: [43, 6],
  absolute: [7, 44],
  more: all(predicateResult, combine, compareFloats),
};

const types: Row = (word, { to = 'F32', from = 'F32' }) => {
  word.put('result size', 8, 2, Math.log2(Number(to.slice(1)) / 8));
  word.put('source size', 10, 2, Math.log2(Number(from.slice(1)) / 8));
  word.flag('signed result', 12, to[0] === 'S');
  word.flag('signed source', 13, from[0] === 'S');
};
const round: Row = (word, { rounding = 'ROUND' }) =>
  word.choice('rounding', 39, 2, roundings, rounding);

const floatRows: Record<string, Arithmetic> = {
  FADD: {
    opcodes: usual(0x5c58),
    layout: 'AB',
    ...signs,
    saturate: 50,
    long: { opcode: 0x0800, negate: [56, 53], absolute: [54, 57] },
  },
  FMUL: {
    opcodes: usual(0x5c68),
    layout: 'AB',
    negate: [-1, 48],
    saturate: 50,
    more: zeroWinsAt(45),
    long: { opcode: 0x1e00, saturate: 55, more: zeroWinsAt(54) },
  },
  FFMA: {
    opcodes: [0x5980, 0x4980, 0x3280, 0x5180],
    layout: 'ABC',
    negate: [-1, 48, 49],
    saturate: 50,
    more: zeroWinsAt(54),
  },
  FMNMX: { opcodes: usual(0x5c60), layout: 'ABP', ...signs },
  FSET: {
    opcodes: [0x5800, 0x4800, 0x3000],
    layout: 'ABP',
    negate: [43, 53],
    absolute: [54, 44],
    more: all(combine, compareFloats, floatResultAt(52)),
  },
  FSETP: { opcodes: [0x5bb0, 0x4bb0, 0x36b0], ...floatToPredicate },
  FCMP: { opcodes: [0x5ba0, 0x4ba0, 0x36a0, 0x53a0], layout: 'ABC', more: compareFloats },
  MUFU: {
    opcodes: [0x5080],
    layout: 'A',
    negate: [48],
    absolute: [46],
    saturate: 50,
    more: (word, { mode }) =>
      word.choice('function', 20, 4, ['COS', 'SIN', 'EX2', 'LG2', 'RCP', 'RSQ'], mode),
  },
  RRO: {
    opcodes: usual(0x5c90),
    ...soleSource,
    more: (word, { mode }) => word.choice('function', 39, 1, ['SINCOS', 'EX2'], mode),
  },
  FSWZADD: {
    opcodes: [0x50f8],
    layout: 'AB',
    more: (word, { pattern = 0 }) => word.put('pattern', 28, 8, pattern),
  },
  DADD: { opcodes: [0x5c70], layout: 'AB', ...signs },
  DMUL: { opcodes: [0x5c80], layout: 'AB', negate: [-1, 48] },
  DFMA: { opcodes: [0x5b70], layout: 'ABC', negate: [-1, 48, 49] },
  DMNMX: { opcodes: [0x5c50], layout: 'ABP', ...signs },
  DSETP: { opcodes: [0x5b80], ...floatToPredicate },
  F2F: {
    opcodes: usual(0x5ca8),
    ...soleSource,
    saturate: 50,
    more: all(types, round, (word, { rounding }) => word.flag('to an integer', 42, rounding)),
  },
  F2I: { opcodes: usual(0x5cb0), ...soleSource, more: all(types, round) },
  I2F: { opcodes: usual(0x5cb8), ...soleSource, more: types },
  I2I: { opcodes: usual(0x5ce0), ...soleSource, saturate: 50, more: types },
};

const carryAt =
  (writes: number, adds: number): Row =>
  (word, { writesCarry, addsCarry, sources }) => {
    if (sources[0].modifiers && sources[1].modifiers) {
      throw new EncodingError('two negations would mean "plus one"');
    }
    word.flag('CC', writes, writesCarry);
    word.flag('X', adds, addsCarry);
  };
const highAt =
  (bit: number): Row =>
  (word, { high }) =>
    word.flag('HI', bit, high);
const wraps: Row = (word, { wrap }) => word.flag('W', 39, wrap);

/** With a predicate as its result, LOP writes RZ and tests for non-zero. */
const logicResult: Row = (word, { logic, results: [result] }) => {
  const toPredicate = result.file === PREDICATE;
  word.choice('operation', 41, 2, logicOperations, logic);
  word.put('Pd', 48, 3, toPredicate ? result.register : PT);
  if (!toPredicate) return;
  word.put('Rd', 0, 8, RZ);
  word.put('test', 44, 2, 3);
};
const longLogic: Row = (word, { logic, results: [result] }) => {
  if (result.file === PREDICATE) throw new EncodingError('LOP32I cannot write a predicate');
  word.choice('operation', 53, 2, logicOperations, logic);
};

const integerRows: Record<string, Arithmetic> = {
  MOV: {
    opcodes: usual(0x5c98),
    layout: 'B',
    more: (word) => word.put('lanes', 39, 4, 0xf),
    long: { opcode: 0x0100, more: (word) => word.put('lanes', 12, 4, 0xf) },
  },
  IADD: {
    opcodes: usual(0x5c10),
    layout: 'AB',
    negate: [49, 48],
    more: carryAt(47, 43),
    long: { opcode: 0x1c00, negate: [56], more: carryAt(52, 53) },
  },
  IMUL: {
    opcodes: usual(0x5c38),
    layout: 'AB',
    more: all(highAt(39), signedAt(40, 41)),
    long: { opcode: 0x1f00, more: all(highAt(53), signedAt(54, 55)) },
  },
  IMAD: {
    opcodes: [0x5a00, 0x4a00, 0x3400, 0x5200],
    layout: 'ABC',
    more: all(highAt(54), signedAt(48, 53)),
  },
  ISCADD: {
    opcodes: usual(0x5c18),
    layout: 'AB-',
    negate: [49, 48],
    more: (word, { sources }) => word.put('shift', 39, 5, sources[2].bits),
  },
  IMNMX: { opcodes: usual(0x5c20), layout: 'ABP', more: signedAt(48) },
  ISET: {
    opcodes: [0x5b50, 0x4b50, 0x3650],
    layout: 'ABP',
    more: all(combine, compareIntegers, floatResultAt(44)),
  },
  ISETP: {
    opcodes: [0x5b60, 0x4b60, 0x3660],
    layout: 'ABP',
    more: all(predicateResult, combine, compareIntegers),
  },
  ICMP: { opcodes: [0x5b40, 0x4b40, 0x3640, 0x5340], layout: 'ABC', more: compareIntegers },
  SEL: { opcodes: usual(0x5ca0), layout: 'ABP' },
  LOP: {
    opcodes: usual(0x5c40),
    layout: 'AB',
    negate: [39, 40],
    more: logicResult,
    long: { opcode: 0x0400, negate: [55, 56], more: longLogic },
  },
  SHL: { opcodes: usual(0x5c48), layout: 'AB', more: wraps },
  SHR: { opcodes: usual(0x5c28), layout: 'AB', more: all(wraps, signedAt(48)) },
  BFE: {
    opcodes: usual(0x5c00),
    layout: 'AB',
    more: all(signedAt(48), (word, { reverse }) => word.flag('BREV', 40, reverse)),
  },
  BFI: { opcodes: [0x5bf0, 0x4bf0, 0x36f0, 0x53f0], layout: 'ABC' },
  PRMT: { opcodes: [0x5bc0, 0x4bc0, 0x36c0, 0x53c0], layout: 'ABC' },
  POPC: { opcodes: usual(0x5c08), layout: 'B', negate: [40] },
  FLO: {
    opcodes: usual(0x5c30),
    layout: 'B',
    negate: [40],
    more: all(signedAt(48), (word, { fromTop }) => word.flag('SH', 41, fromTop)),
  },
};

/** A constant B takes the bits of XMAD's modifiers, which move up. */
function multiplyHalves(upperB: number, shift: number, merge: number, modeBits: number): Row {
  return arithmetic({
    opcodes: [0x5b00, 0x4e00, 0x3600],
    layout: 'ABC',
    negate: [53, upperB],
    more: (word, encoded) => {
      const [, b] = encoded.sources;
      if (b.kind === 'immediate' && b.bits > 0xffff) {
        throw new EncodingError("XMAD's immediate has 16 bits");
      }
      word.flag('PSL', shift, encoded.shiftProduct);
      word.flag('MRG', merge, encoded.merge);
      word.put('mode', 50, modeBits, encoded.addShiftedB ? 4 : 0);
    },
  });
}

const [halvesOfRegister, halvesOfConstant] = [
  multiplyHalves(35, 36, 37, 3),
  multiplyHalves(52, 55, 56, 2),
];

export const arithmeticRows: Rows = {
  ...Object.fromEntries(
    Object.entries({ ...floatRows, ...integerRows }).map(([name, row]) => [name, arithmetic(row)]),
  ),
  XMAD: (word, encoded) =>
    (encoded.sources[1].kind === 'constant' ? halvesOfConstant : halvesOfRegister)(word, encoded),
  PSETP: (word, encoded) => {
    word.opcode(0x5090);
    predicateResult(word, encoded);
    putPredicate(word, 'A', 12, encoded.sources[0]);
    putPredicate(word, 'B', 29, encoded.sources[1]);
    putPredicate(word, 'P', 39);
    word.choice('operation', 24, 2, logicOperations, encoded.logic);
  },
};
