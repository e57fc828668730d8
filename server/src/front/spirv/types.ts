/** SPIR-V's types, with the offsets and strides that the module gives. */
import { Malformed } from '../../base/errors';
import type { TextureShape, Width } from '../../nir/shader';
import { type BaseType, isBitSize, type TextureDimension } from '../../ops/operation';
import { nameIn, type Operation } from './binary';
import type { Decorations } from './module';
import type { Reader } from './reader';

/** A scalar has one component. */
export interface Numeric extends Width {
  readonly kind: 'numeric';
  readonly base: BaseType;
}

/** A matrix is an array of its columns. */
export interface List {
  readonly kind: 'array' | 'matrix';
  readonly id: number;
  readonly element: Type;
  /** Null for a runtime array. */
  readonly length: number | null;
  /** An array's, where the module gives it. */
  readonly stride: number | undefined;
}

export interface Struct {
  readonly kind: 'struct';
  readonly members: readonly { readonly type: Type; readonly decorations: Decorations }[];
  readonly decorations: Decorations;
}

export interface PointerType {
  readonly kind: 'pointer';
  readonly storage: string;
  /** An id, because a buffer reference may point to a type that is declared after it. */
  readonly pointee: number;
  readonly stride: number | undefined;
}

/** With or without a sampler. */
export interface ImageType extends TextureShape {
  readonly kind: 'image';
  readonly isStorage: boolean;
  readonly isSubpassInput: boolean;
}

export type Type =
  Numeric | List | Struct | PointerType | ImageType | { readonly kind: 'sampler' | 'void' };

const addressWidth: Width = { components: 1, bitSize: 64 };

/** Null for a type whose values are no single value in NIR. */
export function widthOf(type: Type): Width | null {
  if (type.kind === 'numeric') return type;
  return type.kind === 'pointer' && type.storage === 'PhysicalStorageBuffer' ? addressWidth : null;
}

export function isList(type: Type): type is List {
  return type.kind === 'array' || type.kind === 'matrix';
}

export function partCount(type: Type): number {
  if (isList(type)) return type.length ?? 0;
  return type.kind === 'struct'
    ? type.members.length
    : type.kind === 'numeric'
      ? type.components
      : 0;
}

/** A member, an element, a column or a component. */
export function partOf(type: Type, index: number): Type {
  if (isList(type)) return type.element;
  if (type.kind === 'numeric' && type.components > 1) return vectorOf(type, 1);
  const member = type.kind === 'struct' && type.members[index];
  if (!member) throw new Malformed(`a value of the kind ${type.kind} has no part ${index}`);
  return member.type;
}

function vectorOf({ base, bitSize }: Numeric, components: number): Numeric {
  return { kind: 'numeric', base, bitSize, components };
}

/** How many vectors and scalars a value has, and how deeply they are nested. */
interface Bulk {
  readonly leaves: number;
  readonly depth: number;
}

const bulks = new WeakMap<Type, Bulk>();

export function bulkOf(type: Type): Bulk {
  return bulks.get(type) ?? { leaves: 1, depth: 0 };
}

/** SPIR-V's own limit. */
const deepestType = 255;

function measured<Made extends Type>(type: Made, parts: readonly Type[], copies = 1): Made {
  const depth = 1 + parts.reduce((deepest, part) => Math.max(deepest, bulkOf(part).depth), 0);
  if (depth > deepestType) throw new Malformed(`types nest more than ${deepestType} deep`);
  bulks.set(type, {
    depth,
    leaves: copies * parts.reduce((sum, part) => sum + bulkOf(part).leaves, 1),
  });
  return type;
}

function scalar(base: BaseType, bitSize: number): Numeric {
  if (!isBitSize(bitSize) || bitSize < (base === 'float' ? 16 : 8)) {
    throw new Malformed(`there is no ${base} of ${bitSize} bits`);
  }
  return { kind: 'numeric', base, bitSize, components: 1 };
}

function vectorSize(count: number): number {
  if (count < 2 || count > 4) throw new Malformed(`a vector or matrix cannot have ${count} parts`);
  return count;
}

function list(
  read: Reader,
  kind: List['kind'],
  { result: id, operands }: Operation,
  length: number | null,
): List {
  const element = kind === 'matrix' ? read.numericType(operands[0]) : read.type(operands[0]);
  const stride = read.module.decorationsOf(id).get('ArrayStride');
  return measured({ kind, id, element, length, stride }, [element], length ?? 1);
}

const dimensions: Readonly<Record<string, TextureDimension | undefined>> = {
  '1D': '1D',
  '2D': '2D',
  '3D': '3D',
  Cube: 'Cube',
  Rect: 'Rect',
  Buffer: 'Buf',
  SubpassData: '2D',
};

function image(
  read: Reader,
  { operands: [, number, , arrayed, multisampled, sampled] }: Operation,
): ImageType {
  const name = nameIn('Dim', number);
  const dimension = multisampled ? '2D-MSAA' : dimensions[name];
  if (!dimension) throw read.unsupported(`images of the dimension ${name}`);
  return {
    kind: 'image',
    dimension,
    array: arrayed !== 0,
    isStorage: sampled === 2,
    isSubpassInput: name === 'SubpassData',
  };
}

export const typeRules: Readonly<
  Record<string, ((read: Reader, operation: Operation) => Type) | undefined>
> = {
  TypeVoid: () => ({ kind: 'void' }),
  TypeFunction: () => ({ kind: 'void' }),
  TypeBool: () => ({ kind: 'numeric', base: 'bool', bitSize: 1, components: 1 }),
  TypeInt: (_, { operands: [bits, signed] }) => scalar(signed ? 'int' : 'uint', bits),
  TypeFloat(read, { operands: [bits, encoding] }) {
    if (encoding !== undefined) throw read.unsupported('floats that are not in an IEEE format');
    return scalar('float', bits);
  },
  TypeVector: (read, { operands }) =>
    vectorOf(read.numericType(operands[0]), vectorSize(operands[1])),
  TypeMatrix: (read, operation) =>
    list(read, 'matrix', operation, vectorSize(operation.operands[1])),
  TypeArray: (read, operation) =>
    // The defaults of specialisation constants can make a length of 0, which drivers let pass.
    list(read, 'array', operation, Math.max(1, read.integer(operation.operands[1]))),
  TypeRuntimeArray: (read, operation) => list(read, 'array', operation, null),
  TypeStruct(read, { result, operands }) {
    const members = operands.map((id, member) => ({
      type: read.type(id),
      decorations: read.module.decorationsOf(result, member),
    }));
    return measured(
      { kind: 'struct', members, decorations: read.module.decorationsOf(result) },
      members.map(({ type }) => type),
    );
  },
  TypePointer: (read, { result, operands: [storage, pointee] }) => ({
    kind: 'pointer',
    storage: nameIn('StorageClass', storage),
    pointee,
    stride: read.module.decorationsOf(result).get('ArrayStride'),
  }),
  TypeImage: image,
  TypeSampledImage: (read, { operands }) => read.type(operands[0]),
  TypeSampler: () => ({ kind: 'sampler' }),
};

/** As NIR's indices spell it, such as `float32`. */
export function typeName({ base, bitSize }: Numeric): string {
  return `${base}${bitSize}`;
}
