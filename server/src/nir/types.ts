/** The types of variables and derefs. `variables/layout.ts` says where the parts of one lie. */
import type { BaseType, BitSize, TextureDimension } from '../ops/operation';

interface Named {
  /** As Mesa prints it, such as `uint[3][5]`. */
  readonly name: string;
}

/** A scalar has one component. A boolean is 1 bit wide. */
export interface VectorType extends Named {
  readonly kind: 'vector';
  readonly base: BaseType;
  readonly bitSize: BitSize;
  readonly components: number;
}

/** Indexed like an array of its `length` columns. */
export interface MatrixType extends Named {
  readonly kind: 'matrix';
  readonly length: number;
  readonly element: VectorType;
}

export interface ArrayType extends Named {
  readonly kind: 'array';
  /** Null when it is not given. */
  readonly length: number | null;
  readonly element: GlslType;
}

export interface OpaqueType extends Named {
  readonly kind: 'sampler' | 'image';
  readonly dimension: TextureDimension;
  readonly array: boolean;
  readonly shadow: boolean;
}

export interface StructType extends Named {
  readonly kind: 'struct';
  readonly members: { readonly field: string; readonly type: GlslType }[];
}

export type GlslType = VectorType | MatrixType | ArrayType | OpaqueType | StructType;

/** The type under all of its array dimensions. */
export function withoutArrays(type: GlslType): GlslType {
  while (type.kind === 'array') type = type.element;
  return type;
}
