/** Reads types from the names that Mesa prints. */
import {
  type GlslType,
  type MatrixType,
  type StructType,
  type VectorType,
  withoutArrays,
} from '../../../nir/types';
import {
  type BaseType,
  type BitSize,
  type TextureDimension,
  vectorSizes,
} from '../../../ops/operation';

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

function numericTypes([scalar, prefix, base, bitSize]: (typeof scalars)[number]): GlslType[] {
  const vector = (components: number): VectorType => {
    const name = components === 1 ? scalar : `${prefix}vec${components}`;
    return { kind: 'vector', name, base, bitSize, components };
  };
  const matrix = (size: string, length: number, rows: number): MatrixType => {
    return { kind: 'matrix', name: `${prefix}mat${size}`, length, element: vector(rows) };
  };
  const matrices = (base === 'float' ? [2, 3, 4] : []).flatMap((length) => [
    matrix(`${length}`, length, length),
    ...[2, 3, 4].map((rows) => matrix(`${length}x${rows}`, length, rows)),
  ]);
  return [...[1, ...vectorSizes].map(vector), ...matrices];
}

const numeric = new Map(scalars.flatMap(numericTypes).map((type) => [type.name, type]));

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

/** The types of one shader, so that every mention of a struct means the same one. */
export class TypeNames {
  private readonly types = new Map<string, GlslType>();

  typeOf(name: string): GlslType {
    const type =
      this.types.get(name) ?? (name.includes('[') ? this.arrayOf(name) : elementOf(name));
    this.types.set(name, type);
    return type;
  }

  /** `uint[3][5]` is three arrays of five. */
  private arrayOf(name: string): GlslType {
    const [elementName, ...lengths] = name.split('[');
    let type = this.typeOf(elementName.trim());
    let subscripts = '';
    for (const digits of lengths.reverse()) {
      subscripts = `[${digits}${subscripts}`;
      const length = Number.parseInt(digits, 10) || null;
      type = { kind: 'array', name: elementName + subscripts, length, element: type };
    }
    return type;
  }
}

/** Any name that is not known is a struct's. */
function elementOf(name: string): GlslType {
  const known = numeric.get(name) ?? numeric.get(name.replace(explicitLayout, ''));
  if (known) return { ...known, name };
  const match = opaqueName.exec(name);
  if (!match) return { kind: 'struct', name, members: [] };
  const [, kind, dimension, array, shadow] = match;
  return {
    kind: kind === 'image' ? 'image' : 'sampler',
    name,
    dimension: dimensions[dimension],
    array: Boolean(array),
    shadow: Boolean(shadow),
  };
}

/** Mesa prints no struct's members, so a struct has those that derefs name, in the order of first use. */
export function learnMember(struct: GlslType, field: string, type: GlslType): void {
  if (struct.kind !== 'struct' || struct.members.some((member) => member.field === field)) return;
  if (!holds(type, struct)) struct.members.push({ field, type });
}

/** Keeps a mistyped struct from containing itself. */
function holds(outer: GlslType, struct: StructType): boolean {
  const type = withoutArrays(outer);
  if (type.kind !== 'struct') return false;
  return type === struct || type.members.some((member) => holds(member.type, struct));
}
