/** Integer arithmetic, shifts and bit fields. */
import { immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import type { Source } from '../../../nir/shader';
import { I2I } from '../isa/float';
import { type Fields, HIGH_HALF, noFields, truePredicate, zero } from '../isa/instruction';
import {
  BFE,
  BFI,
  bitField,
  FLO,
  IADD,
  IMAD,
  IMNMX,
  IMUL,
  ISCADD,
  POPC,
  PRMT,
  SHL,
  SHR,
  XMAD,
} from '../isa/integer';
import { direct, extreme } from './floats';
import type { AluSelector, Selection } from './selection';

/** PRMT's choice of bytes: the lowest of A, then the lowest of C. */
const lowBytes = 0x5540;

const signed: Fields = { signed: true };
const plainAdd = direct(IADD);

function logarithmOf(factor: number): number | null {
  return factor > 1 && factor < 2 ** 32 && (factor & (factor - 1)) === 0 ? Math.log2(factor) : null;
}

/** `value` times a factor that is known, plus `addend`. Null where no short cut is quicker. */
function multiplyByConstant(
  selection: Selection,
  value: ValueId,
  factor: number,
  addend: Operand | null,
): ValueId | null {
  const read = (modifiers = 0): Operand => selection.operand(value, modifiers);
  const shiftAdd = (shift: number, added: Operand): ValueId =>
    selection.compute(ISCADD, noFields, [read(), added, immediateOperand(shift)]);
  const [exact, below, above] = [factor, factor - 1, factor + 1].map(logarithmOf);
  if (exact !== null) {
    if (addend) return shiftAdd(exact, addend);
    return selection.compute(SHL, noFields, [read(), immediateOperand(exact)]);
  }
  if (!addend && below !== null) return shiftAdd(below, read());
  if (!addend && above !== null) return shiftAdd(above, read(NEGATE));
  if (!selection.chip.halfMultiplies || factor > 0xffff) return null;
  const low = selection.temporary(XMAD, noFields, [
    read(),
    immediateOperand(factor),
    addend ?? zero(),
  ]);
  const sources = [read(HIGH_HALF), immediateOperand(factor), low];
  return selection.compute(XMAD, { shiftProduct: true }, sources);
}

export function multiplyValues(
  selection: Selection,
  a: ValueId,
  b: ValueId,
  addend: Operand | null,
): ValueId {
  const factors = (modifiers = 0): Operand[] => [
    selection.operand(a),
    selection.operand(b, modifiers),
  ];
  if (!selection.chip.halfMultiplies) {
    return selection.compute(
      addend ? IMAD : IMUL,
      noFields,
      addend ? [...factors(), addend] : factors(),
    );
  }
  const low = selection.temporary(XMAD, noFields, [...factors(), addend ?? zero()]);
  // The merge leaves B's low half on top, for the last XMAD to multiply by A's high half.
  const cross = selection.compute(XMAD, { merge: true }, [...factors(HIGH_HALF), zero()]);
  const sources = [selection.operand(a, HIGH_HALF), selection.operand(cross, HIGH_HALF), low];
  return selection.compute(XMAD, { shiftProduct: true, addShiftedB: true }, sources);
}

function multiply(selection: Selection, factors: Source[], addend: Operand | null): ValueId {
  const words = factors.map((factor) => selection.word(factor));
  const [a, b] = words[0].bits === null ? words : words.reverse();
  const value = selection.inRegister(a);
  const shortCut = b.bits === null ? null : multiplyByConstant(selection, value, b.bits, addend);
  return shortCut ?? multiplyValues(selection, value, selection.inRegister(b), addend);
}

const add: AluSelector = (selection, alu) => {
  for (const position of [0, 1]) {
    const product = selection.absorbable(alu.sources[position], alu);
    const addend = alu.sources[1 - position];
    // A constant would need a register as an addend, where IADD takes it as it is.
    if (product?.operation.name !== 'imul' || selection.constantOf(addend) !== null) continue;
    return multiply(selection, product.sources, selection.read(addend));
  }
  return plainAdd(selection, alu);
};

/** BFE's and BFI's second source: the width's low byte above the position's. */
function fieldOperand(selection: Selection, position: Source, width: Source): Operand {
  const [start, count] = [selection.constantOf(position), selection.constantOf(width)];
  if (start !== null && count !== null) {
    return immediateOperand(bitField(start & 31, Math.min(count, 32)));
  }
  const bounded =
    count === null
      ? selection.temporary(IMNMX, noFields, [
          selection.read(width),
          immediateOperand(32),
          truePredicate(),
        ])
      : selection.operand(selection.constant(Math.min(count, 32)));
  return selection.temporary(PRMT, noFields, [
    selection.read(position),
    immediateOperand(lowBytes),
    bounded,
  ]);
}

function extractField(fields: Fields): AluSelector {
  return (selection, { sources: [value, position, width] }) =>
    selection.compute(BFE, fields, [
      selection.read(value),
      fieldOperand(selection, position, width),
    ]);
}

function extractPart(fields: Fields, width: number): AluSelector {
  return (selection, { sources: [value, part] }) => {
    const index = selection.constantOf(part);
    if (index !== null) {
      const field = immediateOperand(bitField((index * width) & 31, width));
      return selection.compute(BFE, fields, [selection.read(value), field]);
    }
    const position = selection.temporary(SHL, noFields, [
      selection.read(part),
      immediateOperand(Math.log2(width)),
    ]);
    const count = selection.operand(selection.constant(width));
    const field = selection.temporary(PRMT, noFields, [
      position,
      immediateOperand(lowBytes),
      count,
    ]);
    return selection.compute(BFE, fields, [selection.read(value), field]);
  };
}

const reverseBits: AluSelector = (selection, { sources: [source] }) =>
  selection.compute(BFE, { reverse: true }, [
    selection.read(source),
    immediateOperand(bitField(0, 32)),
  ]);

function extend(letter: 'S' | 'U'): AluSelector {
  return (selection, { sources: [source] }) => {
    const from = source.value.bitSize === 8 ? (`${letter}8` as const) : (`${letter}16` as const);
    return selection.compute(I2I, { to: `${letter}32`, from }, [selection.read(source)]);
  };
}

export const integerSelectors: Readonly<Record<string, AluSelector>> = {
  iadd: add,
  isub: (selection, { sources: [a, b] }) =>
    selection.compute(IADD, noFields, [selection.read(a), selection.read(b, NEGATE)]),
  ineg: (selection, { sources: [source] }) =>
    selection.compute(IADD, noFields, [zero(), selection.read(source, NEGATE)]),
  iabs: (selection, { sources: [source] }) =>
    selection.compute(I2I, { to: 'S32', from: 'S32' }, [selection.read(source, ABSOLUTE)]),
  imul: (selection, { sources }) => multiply(selection, sources, null),
  imul_high: direct(IMUL, { high: true, signed: true }),
  umul_high: direct(IMUL, { high: true }),
  imin: extreme(IMNMX, signed, false),
  imax: extreme(IMNMX, signed, true),
  umin: extreme(IMNMX, noFields, false),
  umax: extreme(IMNMX, noFields, true),
  ishl: direct(SHL, { wrap: true }),
  ishr: direct(SHR, { wrap: true, signed: true }),
  ushr: direct(SHR, { wrap: true }),
  bit_count: direct(POPC),
  ufind_msb: direct(FLO),
  ifind_msb: direct(FLO, signed),
  bitfield_reverse: reverseBits,
  find_lsb: (selection, alu) =>
    selection.compute(FLO, { fromTop: true }, [selection.operand(reverseBits(selection, alu))]),
  i2i32: extend('S'),
  u2u32: extend('U'),
};

/** For chips with BFE and BFI. */
export const bitFieldSelectors: Readonly<Record<string, AluSelector>> = {
  ubitfield_extract: extractField(noFields),
  ibitfield_extract: extractField(signed),
  extract_u8: extractPart(noFields, 8),
  extract_i8: extractPart(signed, 8),
  extract_u16: extractPart(noFields, 16),
  extract_i16: extractPart(signed, 16),
  bitfield_insert: (selection, { sources: [base, insert, position, width] }) => {
    const field = fieldOperand(selection, position, width);
    return selection.compute(BFI, noFields, [selection.read(insert), field, selection.read(base)]);
  },
};
