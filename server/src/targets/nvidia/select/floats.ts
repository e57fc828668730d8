/** Arithmetic on 32-bit floats, and conversions between words. */
import { immediateOperand } from '../../../machine/operands';
import type { Operand } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import type { Source } from '../../../nir/shader';
import { FLOAT_ONE } from '../../../ops/bits';
import { FCMP, FSET } from '../isa/compare';
import { F2F, F2I, FADD, FFMA, FMNMX, FMUL, I2F, MUFU, RRO } from '../isa/float';
import {
  applyModifiers,
  type Fields,
  noFields,
  NOT,
  type NumberType,
  type Operation,
  type Rounding,
  SATURATE,
  truePredicate,
  zero,
} from '../isa/instruction';
import type { AluSelector, Selection } from './selection';

export const roundings: ReadonlyMap<string, Rounding> = new Map<string, Rounding>([
  ['fround_even', 'ROUND'],
  ['ffloor', 'FLOOR'],
  ['fceil', 'CEIL'],
  ['ftrunc', 'TRUNC'],
]);

const floatTypes: Readonly<Record<number, NumberType>> = { 16: 'F16', 32: 'F32', 64: 'F64' };

/** An instruction whose sources are NIR's, in order. */
export function direct(operation: Operation, fields: Fields = noFields): AluSelector {
  return (selection, { sources }) =>
    selection.compute(
      operation,
      fields,
      sources.map((source) => selection.inRegister(selection.word(source))),
    );
}

/** FMNMX and IMNMX take the minimum under PT, and the maximum under !PT. */
export function extreme(operation: Operation, fields: Fields, isMaximum: boolean): AluSelector {
  return (selection, { sources: [a, b] }) => {
    const choice = truePredicate(isMaximum ? NOT : 0);
    return selection.compute(operation, fields, [selection.read(a), selection.read(b), choice]);
  };
}

function move(modifiers: number, flags = 0): AluSelector {
  return (selection, { sources: [source] }) => {
    const sources = [zero(NEGATE), selection.read(source, modifiers)];
    const result = selection.newValue();
    selection.emit(FADD, noFields, [result], sources, flags);
    return result;
  };
}

function special(mode: string, reduction?: string): AluSelector {
  const [fields, reductionFields] = [{ mode }, { mode: reduction }];
  return (selection, { sources: [source] }) => {
    let argument = selection.read(source);
    if (reduction && selection.chip.rangeReduction) {
      argument = selection.temporary(RRO, reductionFields, [argument]);
    }
    return selection.compute(MUFU, fields, [argument]);
  };
}

/** A zero keeps its sign and a NaN gives +0, in as few instructions as nouveau's inexact sequence. */
const sign: AluSelector = (selection, { sources: [source] }) => {
  const read = (): Operand => selection.read(source);
  const fields: Fields = { compare: 'GT', floatResult: true };
  const positive = selection.temporary(FSET, fields, [read(), zero(), truePredicate()]);
  const notNegative = selection.temporary(FCMP, { compare: 'EQ' }, [read(), positive, read()]);
  const minusOne = immediateOperand(applyModifiers(FLOAT_ONE, NEGATE, 'float'));
  return selection.compute(FCMP, { compare: 'GEU' }, [notNegative, minusOne, read()]);
};

export function readWhole(selection: Selection, source: Source): Operand {
  if (source.value.bitSize !== 64) return selection.read(source);
  return selection.readTuple(selection.wordsOf(source));
}

function toInteger(to: NumberType): AluSelector {
  return (selection, alu) => {
    const rounded = selection.absorbable(alu.sources[0], alu);
    const rounding = rounded && roundings.get(rounded.operation.name);
    const [source] = rounded && rounding ? rounded.sources : alu.sources;
    const fields = { to, from: floatTypes[source.value.bitSize], rounding: rounding ?? 'TRUNC' };
    return selection.compute(F2I, fields, [readWhole(selection, source)]);
  };
}

function toFloat(to: NumberType): AluSelector {
  return (selection, { sources: [source] }) => {
    const fields = { to, from: floatTypes[source.value.bitSize] };
    return selection.compute(F2F, fields, [readWhole(selection, source)]);
  };
}

export const floatSelectors: Readonly<Record<string, AluSelector>> = {
  fadd: direct(FADD),
  fmul: direct(FMUL),
  fmulz: direct(FMUL, { zeroWins: true }),
  ffma: direct(FFMA),
  ffmaz: direct(FFMA, { zeroWins: true }),
  fneg: move(NEGATE),
  fabs: move(ABSOLUTE),
  fsat: move(0, SATURATE),
  fsign: sign,
  fmin: extreme(FMNMX, noFields, false),
  fmax: extreme(FMNMX, noFields, true),
  ...Object.fromEntries(
    [...roundings].map(([name, rounding]) => [
      name,
      direct(F2F, { to: 'F32', from: 'F32', rounding }),
    ]),
  ),
  frcp: special('RCP'),
  frsq: special('RSQ'),
  fsqrt: special('SQRT'),
  flog2: special('LG2'),
  fexp2: special('EX2', 'EX2'),
  fsin: special('SIN', 'SINCOS'),
  fcos: special('COS', 'SINCOS'),
  f2i32: toInteger('S32'),
  f2u32: toInteger('U32'),
  i2f32: direct(I2F, { to: 'F32', from: 'S32' }),
  u2f32: direct(I2F, { to: 'F32', from: 'U32' }),
  f2f16: toFloat('F16'),
  f2f32: toFloat('F32'),
};
