/** GLSL types, read from the names that Mesa prints. */
import { type BaseType, type BitSize, type TextureDimension, vectorSizes } from '../ops/operation';

/** A scalar has one component. A boolean is 1 bit wide. */
export interface VectorType {
  readonly kind: 'vector';
  readonly base: BaseType;
  readonly bitSize: BitSize;
  readonly components: number;
}

export type GlslType =
  | VectorType
  /** Indexed like an array of its `length` columns. */
  | { readonly kind: 'matrix'; readonly length: number; readonly element: VectorType }
  /** The length is null when it is not given. */
  | { readonly kind: 'array'; readonly length: number | null; readonly element: GlslType }
  | {
      readonly kind: 'sampler' | 'image';
      readonly dimension: TextureDimension;
      readonly array: boolean;
      readonly shadow: boolean;
    }
  /** Any other name. Mesa does not print the members. */
  | { readonly kind: 'struct'; readonly name: string };

const scalars: [name: string, vectorPrefix: string, base: BaseType, bitSize: BitSize][] = [
  ['float', '', 'float', 32],
  ['double', 'd', 'float', 64],
  ['float16_t', 'f16', 'float', 16],
  ['bool', 'b', 'bool', 1],
  ['int', 'i', 'int', 32],
  ['uint', 'u', 'uint', 32],
  ['int8_t', 'i8', 'int', 8],
  ['uint8_t', 'u8', 'uint', 8],
  ['int16_t', 'i16', 'int', 16],
  ['uint16_t', 'u16', 'uint', 16],
  ['int64_t', 'i64', 'int', 64],
  ['uint64_t', 'u64', 'uint', 64],
];

function numericTypes([name, prefix, base, bitSize]: (typeof scalars)[number]): [
  string,
  GlslType,
][] {
  const vector = (components: number): VectorType => ({
    kind: 'vector',
    base,
    bitSize,
    components,
  });
  const types: [string, GlslType][] = [[name, vector(1)]];
  for (const components of vectorSizes)
    types.push([`${prefix}vec${components}`, vector(components)]);
  for (const length of base === 'float' ? [2, 3, 4] : []) {
    types.push([`${prefix}mat${length}`, { kind: 'matrix', length, element: vector(length) }]);
    for (const rows of [2, 3, 4]) {
      types.push([
        `${prefix}mat${length}x${rows}`,
        { kind: 'matrix', length, element: vector(rows) },
      ]);
    }
  }
  return types;
}

const numeric = new Map(scalars.flatMap(numericTypes));

const dimensions: Readonly<Record<string, TextureDimension>> = {
  '1D': '1D',
  '2D': '2D',
  '3D': '3D',
  Cube: 'Cube',
  '2DRect': 'Rect',
  Buffer: 'Buf',
  '2DMS': '2D-MSAA',
  ExternalOES: '2D',
};

const opaqueName = new RegExp(
  `^(?:[iuv]|[iu]64)?(sampler|texture|image)(${Object.keys(dimensions).join('|')})(Array)?(Shadow)?$`,
);

/** What follows the name of a type with an explicit stride and alignment, as in `mat4x16a0B`. */
const explicitLayout = /x\d+(?:a\d+)?B(?:RM)?$/;

function parseElement(name: string): GlslType {
  const known = numeric.get(name) ?? numeric.get(name.replace(explicitLayout, ''));
  if (known) return known;
  const match = opaqueName.exec(name);
  if (!match) return { kind: 'struct', name };
  const [, kind, dimension, array, shadow] = match;
  return {
    kind: kind === 'image' ? 'image' : 'sampler',
    dimension: dimensions[dimension],
    array: Boolean(array),
    shadow: Boolean(shadow),
  };
}

/** `uint[3][5]` is three arrays of five. A precision before the name is ignored. */
export function parseGlslType(text: string): GlslType {
  const [name, ...lengths] = text.split('[');
  let type = parseElement(name.trim().replace(/^(?:highp|mediump|lowp)\s+/, ''));
  for (const digits of lengths.reverse()) {
    type = { kind: 'array', length: Number.parseInt(digits, 10) || null, element: type };
  }
  return type;
}

/** The type under all of its array dimensions. */
export function withoutArrays(type: GlslType): GlslType {
  while (type.kind === 'array') type = type.element;
  return type;
}
