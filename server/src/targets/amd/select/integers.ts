/** Selects integer arithmetic, joining two operations into one instruction where the hardware has it. */
import { constantBits, constantNumber } from '../../../nir/queries';
import type { AluInstruction, Source } from '../../../nir/shader';
import { nirFunction } from '../../../ops/alu';
import { upperBound } from '../../../nir/upper-bound';
import { chainedRow, countAndAdd, medianRows } from '../isa/combined';
import { LONG } from '../isa/operands';
import { packedRows } from '../isa/packed';
import type { Row } from '../isa/row';
import { bitRows, scalarArithmetic, scalarComparisons, shiftAndAdd } from '../isa/scalar';
import { integerComparisons, integerRows, maskedDifference, shiftRows } from '../isa/vector';
import {
  absorbable,
  type AluRule,
  type AluRules,
  clampOperands,
  plainSources,
  rulesFor,
  sameRule,
} from './alu-rule';
import type { Arithmetic } from './arithmetic';
import type { Modified } from './emitter';
import { pairSource } from './floats';
import { narrowBytesOf, unpack } from './packing';
import type { Selection } from './selection';
import { bitsOf, constant, isConstant, type Word, ZERO } from './words';

/** The multiply of 24-bit factors is four times as fast, and can take an addend. */
function nameOf(selection: Selection, { operation: { name }, sources }: AluInstruction): string {
  const isShort =
    name === 'imul' &&
    sources.every((source) => upperBound(source, selection.shader.info) < 2 ** 24);
  return isShort ? 'umul24' : name;
}

const opposites = new Map([
  ['imin', 'imax'],
  ['imax', 'imin'],
  ['umin', 'umax'],
  ['umax', 'umin'],
]);

function asMedian(selection: Selection, alu: AluInstruction): Word | null {
  const { name } = alu.operation;
  const opposite = opposites.get(name);
  const clamp = opposite && clampOperands(selection, alu, opposite);
  if (!clamp) return null;
  const bounds = [constantBits(clamp[1])!, constantBits(clamp[2])!];
  const isOrdered = nirFunction(`${name[0]}lt`)(
    ...(name.endsWith('min') ? bounds : bounds.reverse()),
  );
  const words = clamp.map((source) => selection.word(source));
  return isOrdered ? selection.code.vector(medianRows.get(`${name[0]}32`)!, words) : null;
}

/** `other` is the outer operation's remaining source. */
function joinOnVectorUnit(
  selection: Selection,
  outer: string,
  inner: AluInstruction,
  other: Word,
): Word | null {
  const { code } = selection;
  const words = plainSources(selection, inner);
  const row = chainedRow(outer, nameOf(selection, inner), 32);
  if (row) return code.vector(row, [...words, other]);
  const { name } = inner.operation;
  if (outer === 'iand' && name === 'inot') {
    return code.operate('bitfield_select', words[0], ZERO, other);
  }
  if (outer !== 'iadd') return null;
  if (name === 'bit_count' && inner.sources[0].value.bitSize === 32) {
    return code.vector(countAndAdd, [words[0], other]);
  }
  if (name !== 'b2i32') return null;
  const sum = code.newValue('vector');
  code.emitCarryIn('iadd', sum, [ZERO, other], words[0]);
  return sum;
}

function joinOnScalarUnit(
  selection: Selection,
  outer: string,
  inner: AluInstruction,
  other: Word,
): Word | null {
  const { code } = selection;
  const [first] = plainSources(selection, inner);
  if (inner.operation.name === 'inot' && (outer === 'iand' || outer === 'ior')) {
    return code.scalar(outer === 'iand' ? bitRows[32].andNot : bitRows[32].orNot, other, first);
  }
  const row =
    outer === 'iadd' &&
    inner.operation.name === 'ishl' &&
    shiftAndAdd.get(constantNumber(inner.sources[1]) ?? 0);
  return row ? code.scalar(row, first, other) : null;
}

const integer: AluRule = (selection, alu) => {
  const { code } = selection;
  const { name, commutative } = alu.operation;
  const words = plainSources(selection, alu);
  const isScalar = code.allScalar(words);
  const median = !isScalar && asMedian(selection, alu);
  if (typeof median === 'number') return median;
  for (let position = 0; words.length === 2 && position < (commutative ? 2 : 1); position++) {
    const inner = absorbable(selection, alu, alu.sources[position]);
    // Other work stays on the scalar unit, where it leaves the constant bus free.
    if (!isScalar && !code.isVector(words[position]) && inner?.operation.name !== 'ishl') continue;
    const joined = inner
      ? (isScalar ? joinOnScalarUnit : joinOnVectorUnit)(
          selection,
          name,
          inner,
          words[1 - position],
        )
      : null;
    if (joined !== null) return joined;
  }
  return code.operate(isScalar ? name : nameOf(selection, alu), ...words);
};

/** The low bits of these depend only on the low bits of their sources, so 32-bit instructions serve. */
const wrapping = ['iadd', 'isub', 'imul', 'iand', 'ior', 'ixor', 'inot'];

const narrow: AluRule = (selection, alu) => {
  const { code } = selection;
  const { name } = alu.operation;
  const packedRow = alu.components === 2 && packedRows.get(name);
  if (packedRow) {
    return unpack(
      code,
      [
        code.vector(
          packedRow,
          alu.sources.map((source) => pairSource(selection, source, false)),
        ),
      ],
      alu,
    );
  }
  const words = alu.sources.flatMap((source) => selection.registersOf(source));
  return unpack(
    code,
    [code.operate(name === 'imul' && !code.allScalar(words) ? 'umul24' : name, ...words)],
    alu,
  );
};

/** A pair has an instruction for these, and a single half is compared at 32 bits. */
function narrowExtreme(name: string): AluRule {
  return (selection, alu) => {
    if (alu.components === 2) return narrow(selection, alu);
    const { code } = selection;
    const field = { byte: 0, bytes: 2, signed: name.startsWith('i') } as const;
    return code.operate(
      name,
      ...plainSources(selection, alu).map((word) => code.extract(word, field)),
    );
  };
}

function widen(signed: boolean): AluRule {
  return (selection, { sources: [source] }) => {
    const bytes = narrowBytesOf(source.value.bitSize)!;
    return selection.code.extract(selection.word(source), { byte: 0, bytes, signed });
  };
}

function extractPart(extract: 'ubfe' | 'ibfe', width: number): AluRule {
  return (selection, alu) => {
    const { code } = selection;
    const [word, index] = plainSources(selection, alu);
    const offset = isConstant(index)
      ? constant(bitsOf(index) * width)
      : code.operate('imul', index, constant(width));
    return code.extractField(extract, word, offset, constant(width));
  };
}

function field(extract: 'ubfe' | 'ibfe'): AluRule {
  return (selection, alu) => {
    const [word, offset, count] = plainSources(selection, alu);
    return selection.code.extractField(extract, word, offset, count);
  };
}

/** The hardware counts from the top and gives -1 for no bit, which the minimum turns into 32. */
const highestBit: AluRule = (selection, alu) => {
  const { code } = selection;
  const fromTop = code.operate('ufind_msb_rev', ...plainSources(selection, alu));
  return code.operate('isub', constant(31), code.operate('umin', fromTop, constant(32)));
};

const compare: AluRule = (selection, alu) => {
  const [first, second] = plainSources(selection, alu);
  return selection.code.compare(alu.operation.name, first, second);
};

function longSource(selection: Selection, source: Source): Modified {
  const [word, high] = selection.wordsOf(source);
  return { word, high, modifiers: LONG };
}

const addLongs: AluRule = (selection, { operation, sources: [first, second] }) =>
  selection.code.carry(
    operation.name as 'iadd' | 'isub',
    selection.wordsOf(first),
    selection.wordsOf(second),
  );

const scalarShifts = { ishl: 'shiftLeft', ushr: 'shiftRight', ishr: 'shiftSigned' } as const;

function shiftLong(row: Row, name: string): AluRule {
  return (selection, { sources: [value, given] }) => {
    const { code } = selection;
    const [words, count] = [selection.wordsOf(value), selection.word(given)];
    // A 64-bit shift has only one place on the constant bus.
    if (!code.allScalar([...words, count])) {
      return code.vectorPair(row, [count, longSource(selection, value)], 1);
    }
    const sources = [code.tuple('scalar', words), code.operand(count)];
    const result = code.newTuple('scalar', 2);
    code.emit(bitRows[64][scalarShifts[name as keyof typeof scalarShifts]], [result], sources);
    return result.values;
  };
}

/** `byWords` does on the vector unit what the scalar unit has a row for. */
function scanLong(row: Row, byWords: (code: Arithmetic, low: Word, high: Word) => Word): AluRule {
  return (selection, { sources: [source] }) => {
    const { code } = selection;
    const words = selection.wordsOf(source);
    return code.allScalar(words)
      ? code.define('scalar', row, [code.tuple('scalar', words)])
      : byWords(code, words[0], words[1]);
  };
}

const narrowRules: AluRules = [
  ...sameRule(wrapping, narrow),
  ['u2u32', widen(false)],
  ['i2i32', widen(true)],
];

export const integerRules = {
  8: narrowRules,
  16: [
    ...narrowRules,
    ...[...opposites.keys()].map((name): AluRules[number] => [name, narrowExtreme(name)]),
  ],
  32: [
    ...sameRule([...scalarArithmetic.keys(), ...integerRows.keys()], integer),
    ...sameRule(scalarComparisons.keys(), compare),
    ...Object.entries<AluRule>({
      ineg: (selection, { sources }) =>
        selection.code.operate('isub', ZERO, selection.word(sources[0])),
      ubfe: field('ubfe'),
      ibfe: field('ibfe'),
      extract_u8: extractPart('ubfe', 8),
      extract_i8: extractPart('ibfe', 8),
      extract_u16: extractPart('ubfe', 16),
      extract_i16: extractPart('ibfe', 16),
      ufind_msb: highestBit,
      msad_4x8(selection, alu) {
        const [reference, bytes, sum] = plainSources(selection, alu);
        return selection.code.vector(maskedDifference, [bytes, reference, sum]);
      },
    }),
  ],
  64: [
    ...sameRule(['iadd', 'isub'], addLongs),
    ...rulesFor(shiftRows[64], shiftLong),
    ...rulesFor(
      integerComparisons[64],
      (row) =>
        (selection, { sources }) =>
          selection.code.vector(
            row,
            sources.map((source) => longSource(selection, source)),
          ),
    ),
    [
      'bit_count',
      scanLong(bitRows[64].count, (code, low, high) =>
        code.vector(countAndAdd, [high, code.operate('bit_count', low)]),
      ),
    ],
    // An `or` adds 32 to a position and leaves -1 alone.
    [
      'find_lsb',
      scanLong(bitRows[64].lowest, (code, low, high) =>
        code.operate(
          'umin',
          code.operate('find_lsb', low),
          code.operate('ior', code.operate('find_lsb', high), constant(32)),
        ),
      ),
    ],
  ],
} satisfies Record<number, AluRules>;
