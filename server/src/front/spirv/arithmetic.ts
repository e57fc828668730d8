/** Arithmetic, comparisons and conversions on scalars and vectors. */
import { scalarsOf } from '../../nir/edit/builder';
import { reinterpret } from '../../nir/edit/reinterpret';
import type { Source } from '../../nir/shader';
import type { Reader } from './reader';
import { onSources, type Rule, type Rules, rulesFrom } from './values';

/** The opcodes that are one ALU operation, with the same operands. */
const plain = {
  SNegate: 'ineg',
  IAdd: 'iadd',
  ISub: 'isub',
  IMul: 'imul',
  UDiv: 'udiv',
  SDiv: 'idiv',
  UMod: 'umod',
  SRem: 'irem',
  SMod: 'imod',
  FNegate: 'fneg',
  FAdd: 'fadd',
  FSub: 'fsub',
  FMul: 'fmul',
  FDiv: 'fdiv',
  FRem: 'frem',
  FMod: 'fmod',
  VectorTimesScalar: 'fmul',
  QuantizeToF16: 'fquantize2f16',
  Not: 'inot',
  BitwiseAnd: 'iand',
  BitwiseOr: 'ior',
  BitwiseXor: 'ixor',
  BitReverse: 'bitfield_reverse',
  LogicalNot: 'inot',
  LogicalAnd: 'iand',
  LogicalOr: 'ior',
  LogicalEqual: 'ieq',
  LogicalNotEqual: 'ine',
  IEqual: 'ieq',
  INotEqual: 'ine',
  ULessThan: 'ult',
  SLessThan: 'ilt',
  UGreaterThanEqual: 'uge',
  SGreaterThanEqual: 'ige',
  FOrdEqual: 'feq',
  FOrdNotEqual: 'fneo',
  FOrdLessThan: 'flt',
  FOrdGreaterThanEqual: 'fge',
  FUnordEqual: 'fequ',
  FUnordNotEqual: 'fneu',
  FUnordLessThan: 'fltu',
  FUnordGreaterThanEqual: 'fgeu',
};

/** The opcodes that are one ALU operation with the two operands exchanged. */
const mirrored = {
  UGreaterThan: 'ult',
  SGreaterThan: 'ilt',
  ULessThanEqual: 'uge',
  SLessThanEqual: 'ige',
  FOrdGreaterThan: 'flt',
  FOrdLessThanEqual: 'fge',
  FUnordGreaterThan: 'fltu',
  FUnordLessThanEqual: 'fgeu',
};

const shifts = {
  ShiftLeftLogical: 'ishl',
  ShiftRightLogical: 'ushr',
  ShiftRightArithmetic: 'ishr',
};

/** The result's width completes the name. */
const conversions = {
  ConvertFToU: 'f2u',
  ConvertFToS: 'f2i',
  ConvertSToF: 'i2f',
  ConvertUToF: 'u2f',
  UConvert: 'u2u',
  SConvert: 'i2i',
  FConvert: 'f2f',
};

const derivatives = {
  DPdx: 'ddx',
  DPdy: 'ddy',
  DPdxFine: 'ddx_fine',
  DPdyFine: 'ddy_fine',
  DPdxCoarse: 'ddx_coarse',
  DPdyCoarse: 'ddy_coarse',
};

/** The results of these are a low or wrapped part, and then a high part or carry. */
const extended = {
  IAddCarry: ['iadd', 'uadd_carry'],
  ISubBorrow: ['isub', 'usub_borrow'],
  UMulExtended: ['imul', 'umul_high'],
  SMulExtended: ['imul', 'imul_high'],
};

export function plainRule(name: string): Rule {
  return onSources((read, ...sources) => read.op(name, ...sources));
}

/** For an operation whose result has 32 bits whatever its operand has. */
export function resizedRule(name: string): Rule {
  return (read, { type, operands }) =>
    read.resized(read.op(name, read.source(operands[0])), read.numericType(type).bitSize, 'i');
}

const roundings = ['_rtne', '_rtz', '_ru', '_rd'];

function conversion(prefix: string): Rule {
  return (read, { type, result, operands }) => {
    const name = `${prefix}${read.numericType(type).bitSize}`;
    const rounding =
      name === 'f2f16' ? read.module.decorationsOf(result).get('FPRoundingMode') : undefined;
    return read.op(name + (roundings[rounding ?? -1] ?? ''), read.source(operands[0]));
  };
}

export function derivative(read: Reader, name: string, source: Source): Source {
  const width = { components: 1, bitSize: 32 } as const;
  const { bitSize } = source.value;
  const words = scalarsOf(bitSize === 32 ? source : read.op('f2f32', source));
  const slopes = read.vector(words.map((word) => read.intrinsic(name, [word], {}, width)));
  return bitSize === 32 ? slopes : read.op(`f2f${bitSize}`, slopes);
}

/** GLSL's `fwidth`. */
function sumOfSlopes(suffix: string): Rule {
  return onSources((read, source) =>
    read.op(
      'fadd',
      ...['ddx', 'ddy'].map((name) => read.op('fabs', derivative(read, name + suffix, source))),
    ),
  );
}

export function combine(read: Reader, name: string, terms: readonly Source[]): Source {
  return terms.reduce((total, term) => read.op(name, total, term));
}

/** Unless it must be exact, Mesa sums from the last component, which is often a 1 that folds away. */
export function dot(read: Reader, first: Source, second: Source): Source {
  const products = scalarsOf(read.op('fmul', first, second));
  return combine(read, 'fadd', read.builder.exact ? products : products.reverse());
}

/** A test for a NaN or an infinity would be worth nothing if a pass assumed that there are none. */
function exactly(rule: (read: Reader, source: Source) => Source): Rule {
  return onSources((read, source) => {
    read.builder.exact = true;
    return rule(read, source);
  });
}

/** NIR has bit fields only in words. */
function bitField(name: string, sign: 'i' | 'u'): Rule {
  return onSources((read, base, ...others) => {
    const { bitSize } = base.value;
    if (bitSize === 64) throw read.unsupported('bit fields of 64-bit integers');
    const words = [base, ...others].map((source) =>
      read.resized(source, 32, source === base ? sign : 'u'),
    );
    return read.resized(read.op(name, ...words), bitSize);
  });
}

/** Each letter says whether an operand's components are signed. */
function integerDot(signs: 'ii' | 'uu' | 'iu', saturates: boolean): Rule {
  return (read, { type, operands }) => {
    const { bitSize } = read.numericType(type);
    const factors = operands.slice(0, 2).map((id, side) => {
      const source = read.source(id);
      const isPacked = source.swizzle.length === 1 && source.value.bitSize === 32;
      const vector = isPacked ? read.vector(reinterpret(read.builder, [source], 8)) : source;
      return read.resized(vector, bitSize, signs[side] as 'i' | 'u');
    });
    const sum = combine(read, 'iadd', scalarsOf(read.op('imul', ...factors)));
    return saturates ? read.op(`${signs[0]}add_sat`, sum, read.source(operands[2])) : sum;
  };
}

const dotSigns = { SDot: 'ii', UDot: 'uu', SUDot: 'iu' } as const;

export const arithmeticRules: Rules = {
  ...rulesFrom(plain, plainRule),
  ...rulesFrom(mirrored, (name) =>
    onSources((read, first, second) => read.op(name, second, first)),
  ),
  ...rulesFrom(shifts, (name) =>
    onSources((read, value, count) => read.op(name, value, read.resized(count, 32))),
  ),
  ...rulesFrom(conversions, conversion),
  ...rulesFrom(derivatives, (name) => onSources((read, source) => derivative(read, name, source))),
  ...rulesFrom({ Fwidth: '', FwidthFine: '_fine', FwidthCoarse: '_coarse' }, sumOfSlopes),
  ...rulesFrom(extended, (names) =>
    onSources((read, first, second) => names.map((name) => read.op(name, first, second))),
  ),
  ...rulesFrom({ Any: 'ior', All: 'iand' }, (name) =>
    onSources((read, vector) => combine(read, name, scalarsOf(vector))),
  ),
  ...rulesFrom(dotSigns, (signs) => integerDot(signs, false)),
  SDotAccSat: integerDot('ii', true),
  UDotAccSat: integerDot('uu', true),
  SUDotAccSat: integerDot('iu', true),
  Dot: onSources(dot),
  IsNan: exactly((read, source) => read.op('fneu', source, source)),
  IsInf: exactly((read, source) => read.op('feq', read.op('fabs', source), Infinity)),
  BitCount: resizedRule('bit_count'),
  BitFieldUExtract: bitField('ubitfield_extract', 'u'),
  BitFieldSExtract: bitField('ibitfield_extract', 'i'),
  BitFieldInsert: bitField('bitfield_insert', 'u'),
};
