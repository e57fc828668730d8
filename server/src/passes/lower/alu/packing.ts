/** Packing and unpacking, from shifts and conversions. */
import { scalarsOf } from '../../../nir/edit/builder';
import type { Source } from '../../../nir/shader';
import { normalizedPackings } from '../../../ops/alu/packing';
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

/** Joins the low bits of each field, of whatever width, into one word. */
function packWord({ op }: Emitter, fields: readonly Source[]): Source {
  const width = 32 / fields.length;
  return fields
    .map((field, index) => {
      const mayOverflow = widthOf(field) > width && index < fields.length - 1;
      const word = mayOverflow ? op('iand', field, 2 ** width - 1) : op('u2u32', field);
      return index === 0 ? word : op('ishl', word, index * width);
    })
    .reduce((packed, field) => op('ior', packed, field));
}

function fieldOf({ op }: Emitter, word: Source, index: number, width: number): Source {
  return op(`u2u${width}`, index === 0 ? word : op('ushr', word, index * width));
}

function unpackWord(to: Emitter, word: Source, width: number): Source[] {
  return Array.from({ length: 32 / width }, (_, index) => fieldOf(to, word, index, width));
}

function packLong(to: Emitter, fields: readonly Source[]): Source {
  return join(to, packWord(to, fields.slice(0, 2)), packWord(to, fields.slice(2)));
}

function packHalves(conversion: string): Rule {
  return (to, a, b) => packWord(to, [to.op(conversion, a), to.op(conversion, b)]);
}

const packComponents: Rule = (to, a) => packWord(to, scalarsOf(a));

const normalized = rulesFor(normalizedPackings, ({ shape, width, signed, scale }) => ({
  [`pack_${shape}`](to, a) {
    const { op, float } = to;
    const floats = widthOf(a) === 32 ? a : op('f2f32', a);
    const scaled = op('fmul', op(signed ? 'fsat_signed' : 'fsat', floats), float(scale, 32));
    return packComponents(to, op('f2i32', op('fround_even', scaled)));
  },
  [`unpack_${shape}`]({ op, float, vector }, a) {
    const components = Array.from({ length: 32 / width }, (_, index) => {
      const field = op('i2f32', op(`extract_${signed ? 'i' : 'u'}${width}`, a, index));
      const fraction = op('fdiv', field, float(scale, 32));
      return signed ? op('fmax', fraction, float(-1, 32)) : fraction;
    });
    return vector(components);
  },
}));

export const packingRules: Rules = {
  ...normalized,
  pack_32_2x16: packComponents,
  pack_32_4x8: packComponents,
  pack_uvec2_to_uint: packComponents,
  pack_uvec4_to_uint: packComponents,
  pack_uint_2x16: (to, a) => packComponents(to, to.op('umin', a, 0xffff)),
  pack_sint_2x16: (to, a) => packComponents(to, clamp(to, a, -0x8000, 0x7fff)),
  pack_32_2x16_split: (to, ...fields) => packWord(to, fields),
  pack_32_4x8_split: (to, ...fields) => packWord(to, fields),
  pack_64_2x32: ({ op }, a) => op('pack_64_2x32_split', ...scalarsOf(a)),
  pack_64_4x16: (to, a) => packLong(to, scalarsOf(a)),
  pack_64_4x16_split: (to, ...fields) => packLong(to, fields),
  unpack_32_2x16: (to, a) => to.vector(unpackWord(to, a, 16)),
  unpack_32_4x8: (to, a) => to.vector(unpackWord(to, a, 8)),
  unpack_32_2x16_split_x: (to, a) => fieldOf(to, a, 0, 16),
  unpack_32_2x16_split_y: (to, a) => fieldOf(to, a, 1, 16),
  unpack_64_2x32: (to, a) => to.vector(halves(to, a)),
  unpack_64_4x16: (to, a) => to.vector(halves(to, a).flatMap((word) => unpackWord(to, word, 16))),
  pack_half_2x16: ({ op }, a) => op('pack_half_2x16_split', ...scalarsOf(a)),
  pack_half_2x16_split: packHalves('f2f16'),
  pack_half_2x16_rtz_split: packHalves('f2f16_rtz'),
  unpack_half_2x16: ({ op, vector }, a) =>
    vector([op('unpack_half_2x16_split_x', a), op('unpack_half_2x16_split_y', a)]),
  unpack_half_2x16_split_x: (to, a) => to.op('f2f32', fieldOf(to, a, 0, 16)),
  unpack_half_2x16_split_y: (to, a) => to.op('f2f32', fieldOf(to, a, 1, 16)),
};
