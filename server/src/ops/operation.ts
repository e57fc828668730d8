/** The shape of a row in the operation tables. Everything that knows an operation reads its row. */

/** One component's raw bits: an unsigned number up to 32 bits wide, an unsigned bigint at 64. */
export type Bits = number | bigint;

export type BitSize = 1 | 8 | 16 | 32 | 64;

export type BaseType = 'float' | 'int' | 'uint' | 'bool';

export interface OperandType {
  readonly base: BaseType;
  /** 0 when unsized: all of an instruction's unsized operands and its unsized result agree. */
  readonly bitSize: BitSize | 0;
  /** 0 when the operation works lane by lane, with as many lanes as its result. */
  readonly lanes: number;
}

export interface AluOperation {
  readonly kind: 'alu';
  readonly name: string;
  readonly help: string;
  readonly inputs: readonly OperandType[];
  readonly output: OperandType;
  /** The first two sources may be exchanged. */
  readonly commutative: boolean;
  /** One result is repeated in every lane, as `fdot3_replicated` does. */
  readonly replicated: boolean;
  /**
   * Computes one lane of the result. Lane-by-lane sources contribute that lane alone to `inputs`,
   * and fixed-size sources all of their lanes, in order. `bitSize` is the unsized operands' width.
   */
  readonly evaluate: (inputs: readonly Bits[], bitSize: BitSize, lane: number) => Bits;
}

export type Vendor = 'nvidia' | 'amd' | 'intel';

/**
 * `pure` may be moved, merged and deleted; `read` only deleted; `convergent` reads other lanes, so
 * it stays in its block but may be deleted; `write` stays as it is.
 */
export type Effect = 'pure' | 'read' | 'convergent' | 'write';

export interface IntrinsicOperation {
  readonly kind: 'intrinsic';
  readonly name: string;
  readonly help: string;
  /** What each source is, such as `buffer` and `offset`. */
  readonly sources: readonly string[];
  readonly hasResult: boolean;
  readonly effect: Effect;
  /** Whose targets select it, or null for all. On the others it is treated as unknown. */
  readonly vendors: readonly Vendor[] | null;
}

export interface TextureOperation {
  readonly kind: 'texture';
  readonly name: string;
  readonly help: string;
  /** Asks about the texture rather than reading texels. */
  readonly query: boolean;
  readonly implicitDerivatives: boolean;
}

export type TextureDimension = '1D' | '2D' | '3D' | 'Cube' | 'Rect' | 'Buf' | '2D-MSAA';

/** In the order of shader-db's `type:` field. */
export const stages = [
  'vertex',
  'tess_ctrl',
  'tess_eval',
  'geometry',
  'fragment',
  'compute',
] as const;

export type Stage = (typeof stages)[number];
