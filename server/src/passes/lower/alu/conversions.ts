/** Conversions go through 32 bits, in ways that round only once. */
import type { Source } from '../../../nir/shader';
import { conversionAliases } from '../../../ops/alu/conversions';
import type { BitSize } from '../../../ops/operation';
import { powerOfTwo } from './exponents';
import {
  clamp,
  type Emitter,
  halves,
  join,
  type Rule,
  type Rules,
  rulesFor,
  widthOf,
} from './rule';

function toWord(to: Emitter, value: Source, signed: boolean): Source {
  const width = widthOf(value);
  if (width === 1) return to.op(signed ? 'b2b32' : 'b2i32', value);
  if (width < 32) return to.op(signed ? 'i2i32' : 'u2u32', value);
  return width === 32 ? value : halves(to, value)[0];
}

function resize(size: BitSize, signed: boolean): Rule {
  return (to, a) => {
    const { op } = to;
    if (widthOf(a) === size) return a;
    const word = toWord(to, a, signed);
    if (size === 1) return op('ine', op('iand', word, 1), 0);
    if (size === 64) return join(to, word, signed ? op('ishr', word, 31) : 0);
    return size === 32 ? word : op(`u2u${size}`, word);
  };
}

/** A double is rounded to odd, which keeps enough of it for a second rounding to 16 bits. */
function toSingle({ op }: Emitter, value: Source): Source {
  if (widthOf(value) !== 64) return widthOf(value) === 32 ? value : op('f2f32', value);
  const nearest = op('f2f32', value);
  const back = op('f2f64', nearest);
  const truncated = op(
    'iadd',
    nearest,
    op('b2b32', op('flt', op('fabs', value), op('fabs', back))),
  );
  return op('ior', truncated, op('b2i32', op('fneu', back, value)));
}

/** Rounds to nearest, then steps to the neighbour when that went the wrong way. */
function directedHalf(direction: 'rtz' | 'ru' | 'rd'): Rule {
  return (to, a) => {
    const { op } = to;
    const single = toSingle(to, a);
    const nearest = op('f2f16', single);
    const back = op('f2f32', nearest);
    const stepped = (wrong: Source, step: Source | number): Source =>
      op('u2u16', op('iadd', op('u2u32', nearest), op('bcsel', wrong, step, 0)));
    if (direction === 'rtz') return stepped(op('flt', op('fabs', single), op('fabs', back)), -1);
    const upwards = op('ior', op('ishr', single, 31), 1);
    if (direction === 'ru') return stepped(op('flt', back, single), upwards);
    return stepped(op('flt', single, back), op('ineg', upwards));
  };
}

const floatToUnsignedLong: Rule = (to, a) => {
  const { op, float } = to;
  const value = op('fmax', widthOf(a) === 16 ? op('f2f32', a) : a, 0);
  const high = op('ffloor', op('fmul', value, float(2 ** -32, value)));
  const low = op('f2u32', op('fmad', high, float(-(2 ** 32), value), value));
  return join(to, op('bcsel', op('fge', value, float(2 ** 64, value)), -1, low), op('f2u32', high));
};

const floatToSignedLong: Rule = ({ op, integer }, a) => {
  const magnitude = op('f2u64', op('fabs', a));
  const negative = op('ineg', op('umin', magnitude, integer(1n << 63n, 64)));
  return op(
    'bcsel',
    op('flt', a, 0),
    negative,
    op('umin', magnitude, integer((1n << 63n) - 1n, 64)),
  );
};

function floatToInteger(size: BitSize, signed: boolean): Rule {
  if (size === 64) return signed ? floatToSignedLong : floatToUnsignedLong;
  return (to, a) => {
    const { op } = to;
    const word = op(signed ? 'f2i32' : 'f2u32', widthOf(a) === 16 ? op('f2f32', a) : a);
    if (size === 32) return word;
    const limit = 2 ** (size - 1);
    return op(
      `u2u${size}`,
      signed ? clamp(to, word, -limit, limit - 1) : op('umin', word, 2 * limit - 1),
    );
  };
}

/** Converts the top 32 significant bits, with the lowest one standing for all that were dropped. */
function unsignedLongToSingle(to: Emitter, value: Source): Source {
  const { op } = to;
  const dropped = op('iadd', op('ufind_msb', halves(to, value)[1]), 1);
  const kept = op('ushr', value, dropped);
  const inexact = op('b2i32', op('ine', op('ishl', kept, dropped), value));
  return op(
    'fmul',
    op('u2f32', op('ior', halves(to, kept)[0], inexact)),
    powerOfTwo(to, dropped, 32),
  );
}

function integerToFloat(size: BitSize, signed: boolean): Rule {
  const stem = signed ? 'i2f' : 'u2f';
  return (to, a) => {
    const { op, float } = to;
    // Any integer that a single rounds is too large for a half anyway.
    if (size === 16) return op('f2f16', op(`${stem}32`, a));
    if (widthOf(a) < 32) return op(`${stem}${size}`, toWord(to, a, signed));
    const [low, high] = halves(to, a);
    if (size === 64) return op('ffma', op(`${stem}64`, high), float(2 ** 32, 64), op('u2f64', low));
    if (!signed) return unsignedLongToSingle(to, a);
    return op('ior', unsignedLongToSingle(to, op('iabs', a)), op('iand', high, 2 ** 31));
  };
}

function toBit({ op }: Emitter, value: Source): Source {
  return widthOf(value) === 1 ? value : op('ine', value, 0);
}

const toFloats = rulesFor([16, 32, 64] as const, (size) => ({
  [`f2f${size}`]: (to, a) => (widthOf(a) === size ? a : to.op(`f2f${size}`, toSingle(to, a))),
  [`i2f${size}`]: integerToFloat(size, true),
  [`u2f${size}`]: integerToFloat(size, false),
  [`b2f${size}`]: (to, a) => to.op('bcsel', toBit(to, a), to.float(1, size), 0),
}));

const toIntegers = rulesFor([1, 8, 16, 32, 64] as const, (size) => ({
  [`i2i${size}`]: resize(size, true),
  [`u2u${size}`]: resize(size, false),
  [`f2i${size}`]: floatToInteger(size, true),
  [`f2u${size}`]: floatToInteger(size, false),
  [`b2i${size}`]: (to, a) => to.op(`u2u${size}`, toBit(to, a)),
}));

const toBooleans = rulesFor([1, 8, 16, 32], (size) => ({
  [`b2b${size}`]: (to, a) => to.op(`i2i${size}`, toBit(to, a)),
  [`i2b${size}`]: (to, a) => to.op(`i2i${size}`, toBit(to, a)),
  [`f2b${size}`]: ({ op }, a) => op(`i2i${size}`, op('fneu', a, 0)),
}));

export const conversionRules: Rules = {
  ...toFloats,
  ...toIntegers,
  ...toBooleans,
  ...rulesFor([...conversionAliases], ([alias, name]) => ({ [alias]: ({ op }, a) => op(name, a) })),
  f2f16_rtne: ({ op }, a) => op('f2f16', a),
  f2f16_rtz: directedHalf('rtz'),
  f2f16_ru: directedHalf('ru'),
  f2f16_rd: directedHalf('rd'),
};
