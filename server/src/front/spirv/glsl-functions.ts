/** The extended instructions of GLSL.std.450. */
import { Malformed } from '../../base/errors';
import { selectComponents } from '../../nir/edit/rewrite';
import type { Source } from '../../nir/shader';
import { dot, plainRule, resizedRule } from './arithmetic';
import { nameIn } from './binary';
import { barycentric, interpolate } from './interface';
import { determinantRule, inverseRule } from './matrices';
import { store } from './pointers';
import type { Reader } from './reader';
import { trigonometryRules } from './trigonometry';
import type { Type } from './types';
import { partOf } from './types';
import { onSources, type Rule, type Rules, rulesFrom } from './values';
import { pointerAt } from './variables';

/** The functions that are one ALU operation. */
const plain = {
  Round: 'fround_even',
  RoundEven: 'fround_even',
  Trunc: 'ftrunc',
  Floor: 'ffloor',
  Ceil: 'fceil',
  Fract: 'ffract',
  FAbs: 'fabs',
  SAbs: 'iabs',
  FSign: 'fsign',
  SSign: 'isign',
  Sin: 'fsin',
  Cos: 'fcos',
  Pow: 'fpow',
  Exp2: 'fexp2',
  Log2: 'flog2',
  Sqrt: 'fsqrt',
  InverseSqrt: 'frsq',
  FMin: 'fmin',
  UMin: 'umin',
  SMin: 'imin',
  FMax: 'fmax',
  UMax: 'umax',
  SMax: 'imax',
  FMix: 'flrp',
  Fma: 'ffma',
  PackSnorm4x8: 'pack_snorm_4x8',
  PackUnorm4x8: 'pack_unorm_4x8',
  PackSnorm2x16: 'pack_snorm_2x16',
  PackUnorm2x16: 'pack_unorm_2x16',
  PackHalf2x16: 'pack_half_2x16',
  PackDouble2x32: 'pack_64_2x32',
  UnpackSnorm4x8: 'unpack_snorm_4x8',
  UnpackUnorm4x8: 'unpack_unorm_4x8',
  UnpackSnorm2x16: 'unpack_snorm_2x16',
  UnpackUnorm2x16: 'unpack_unorm_2x16',
  UnpackHalf2x16: 'unpack_half_2x16',
  UnpackDouble2x32: 'unpack_64_2x32',
};

function clamp(type: string): Rule {
  return onSources(({ op }, x, lowest, highest) =>
    op(`${type}min`, op(`${type}max`, x, lowest), highest),
  );
}

/** These say what becomes of a NaN, so no pass may assume that there is none. */
function keepingNan(rule: Rule): Rule {
  return (read, operation) => {
    read.builder.exact = true;
    return rule(read, operation);
  };
}

function length(read: Reader, vector: Source): Source {
  return vector.swizzle.length === 1
    ? read.op('fabs', vector)
    : read.op('fsqrt', dot(read, vector, vector));
}

function cross({ op }: Reader, first: Source, second: Source): Source {
  if (first.swizzle.length !== 3 || second.swizzle.length !== 3) {
    throw new Malformed('its operands do not have three components');
  }
  const product = (one: Source, other: Source): Source =>
    op('fmul', selectComponents(one, [1, 2, 0]), selectComponents(other, [2, 0, 1]));
  return op('fsub', product(first, second), product(second, first));
}

function smoothStep({ op }: Reader, low: Source, high: Source, x: Source): Source {
  const part = op('fsat', op('fdiv', op('fsub', x, low), op('fsub', high, low)));
  return op('fmul', part, op('fmul', part, op('fadd', op('fmul', part, -2), 3)));
}

function refract(read: Reader, incident: Source, normal: Source, givenRatio: Source): Source {
  const { op } = read;
  const { bitSize } = incident.value;
  const ratio = givenRatio.value.bitSize === bitSize ? givenRatio : op(`f2f${bitSize}`, givenRatio);
  const cosine = dot(read, normal, incident);
  const square = op(
    'fsub',
    1,
    op('fmul', op('fmul', ratio, ratio), op('fsub', 1, op('fmul', cosine, cosine))),
  );
  const alongNormal = op(
    'fmul',
    op('fadd', op('fmul', ratio, cosine), op('fsqrt', square)),
    normal,
  );
  return op('bcsel', op('flt', square, 0), 0, op('fsub', op('fmul', ratio, incident), alongNormal));
}

type TwoParts = (read: Reader, x: Source) => [Source, Source];

const fractionAndWhole: TwoParts = ({ op }, x) => {
  const whole = op('ftrunc', x);
  return [op('fsub', x, whole), whole];
};

const significandAndExponent: TwoParts = ({ op }, x) => [op('frexp_sig', x), op('frexp_exp', x)];

/** An exponent is worked out in 32 bits, and may be asked for in 16. */
function atWidthOf(read: Reader, type: Type, part: Source): Source {
  const isInteger = type.kind === 'numeric' && type.base !== 'float';
  return isInteger ? read.resized(part, type.bitSize, 'i') : part;
}

/** The older form of these stores its second part through a pointer. */
function throughPointer(parts: TwoParts): Rule {
  return (read, { operands: [x, pointer] }) => {
    const [first, second] = parts(read, read.source(x));
    const target = pointerAt(read, pointer);
    store(read, target, atWidthOf(read, target.type, second));
    return first;
  };
}

/** A second operand, where there is one, says at which sample or offset. */
function interpolationAt(point: string): Rule {
  return (read, { operands: [input, ...place] }) =>
    interpolate(read, pointerAt(read, input), (decorations) =>
      barycentric(
        read,
        decorations,
        point,
        place.map((id) => asWords(read, id)),
      ),
    );
}

function asWords(read: Reader, id: number): Source {
  const [source, type] = [read.source(id), read.typeOf(id)];
  const isFloat = type.kind === 'numeric' && type.base === 'float';
  return isFloat && type.bitSize !== 32 ? read.op('f2f32', source) : read.resized(source, 32);
}

const functions: Rules = {
  ...rulesFrom(plain, plainRule),
  ...rulesFrom({ FindILsb: 'find_lsb', FindSMsb: 'ifind_msb', FindUMsb: 'ufind_msb' }, resizedRule),
  ...rulesFrom({ FClamp: 'f', UClamp: 'u', SClamp: 'i' }, clamp),
  ...rulesFrom(
    { NMin: plainRule('fmin'), NMax: plainRule('fmax'), NClamp: clamp('f') },
    keepingNan,
  ),
  ...rulesFrom({ Radians: Math.PI / 180, Degrees: 180 / Math.PI }, (factor) =>
    onSources(({ op }, x) => op('fmul', x, factor)),
  ),
  ...trigonometryRules,
  Step: onSources(({ op }, edge, x) => op(`b2f${x.value.bitSize}`, op('fge', x, edge))),
  SmoothStep: onSources(smoothStep),
  Ldexp: onSources((read, x, exponent) => read.op('ldexp', x, read.resized(exponent, 32, 'i'))),
  Modf: throughPointer(fractionAndWhole),
  ModfStruct: onSources(fractionAndWhole),
  Frexp: throughPointer(significandAndExponent),
  FrexpStruct(read, { type, operands }) {
    const [significand, exponent] = significandAndExponent(read, read.source(operands[0]));
    return [significand, atWidthOf(read, partOf(read.type(type), 1), exponent)];
  },
  Length: onSources(length),
  Distance: onSources((read, from, to) => length(read, read.op('fsub', from, to))),
  Normalize: onSources((read, vector) =>
    read.op('fmul', vector, read.op('frsq', dot(read, vector, vector))),
  ),
  Cross: onSources(cross),
  FaceForward: onSources((read, normal, incident, reference) =>
    read.op(
      'bcsel',
      read.op('flt', dot(read, reference, incident), 0),
      normal,
      read.op('fneg', normal),
    ),
  ),
  Reflect: onSources((read, incident, normal) =>
    read.op(
      'fsub',
      incident,
      read.op('fmul', normal, read.op('fmul', dot(read, normal, incident), 2)),
    ),
  ),
  Refract: onSources(refract),
  Determinant: determinantRule,
  MatrixInverse: inverseRule,
  InterpolateAtCentroid: interpolationAt('centroid'),
  InterpolateAtSample: interpolationAt('at_sample'),
  InterpolateAtOffset: interpolationAt('at_offset'),
};

/** In the order of their numbers, from 1: minima, maxima and medians, each of floats, unsigned and signed integers. */
const threeWayRules = [
  ...['min', 'max'].flatMap((name) =>
    [...'fui'].map((type) =>
      onSources(({ op }, x, y, z) => op(type + name, op(type + name, x, y), z)),
    ),
  ),
  ...[...'fui'].map((type) =>
    onSources(({ op }, x, y, z) =>
      op(`${type}min`, op(`${type}max`, x, op(`${type}min`, y, z)), op(`${type}max`, y, z)),
    ),
  ),
];

const instructionSets = new Map<string, (number: number) => Rule | undefined>([
  ['GLSL.std.450', (number) => functions[nameIn('GLSLstd450', number)]],
  ['SPV_AMD_shader_trinary_minmax', (number) => threeWayRules[number - 1]],
]);

export const extendedInstruction: Rule = (read, operation) => {
  const [set, number, ...operands] = operation.operands;
  const setName = read.module.imports.get(set);
  if (setName === undefined) throw new Malformed(`%${set} is not a set of instructions`);
  const ruleFor = instructionSets.get(setName);
  if (!ruleFor) throw read.unsupported(`instructions of ${setName}`);
  const rule = ruleFor(number);
  if (!rule) throw new Malformed(`${setName} has no instruction ${number}`);
  return rule(read, { ...operation, operands });
};
