/** The shape of a row in the operation tables. Everything that knows an operation reads its row. */

/** One component's raw bits: an unsigned number up to 32 bits wide, an unsigned bigint at 64. */
export type Bits = number | bigint;

export const bitSizes = [1, 8, 16, 32, 64] as const;

export type BitSize = (typeof bitSizes)[number];

export const vectorSizes = [2, 3, 4, 5, 8, 16] as const;
export const maxComponents = 16;

export type BaseType = 'float' | 'int' | 'uint' | 'bool';

export interface OperandType {
  readonly base: BaseType;
  /** 0 when unsized: all of an instruction's unsized operands and its unsized result agree. */
  readonly bitSize: BitSize | 0;
  /** 0 when the operation works component by component, with as many components as its result. */
  readonly components: number;
}

export interface AluOperation {
  readonly kind: 'alu';
  readonly name: string;
  /** Its position in the table. */
  readonly number: number;
  readonly help: string;
  readonly inputs: readonly OperandType[];
  readonly output: OperandType;
  /** The first two sources may be exchanged. */
  readonly commutative: boolean;
  /** One result is repeated in every component, as `fdot3_replicated` does. */
  readonly replicated: boolean;
  /**
   * Computes one component of the result. Component-by-component sources contribute that component alone to `inputs`,
   * and fixed-size sources all of their components, in order. `bitSize` is the unsized operands' width.
   */
  readonly evaluate: (inputs: readonly Bits[], bitSize: BitSize, component: number) => Bits;
}

/** `suffix` ends the names of a vendor's own intrinsics in Mesa. */
export const vendors = {
  nvidia: { name: 'NVIDIA', suffix: '_nv' },
  amd: { name: 'AMD', suffix: '_amd' },
  intel: { name: 'Intel', suffix: '_intel' },
} as const;

export type Vendor = keyof typeof vendors;

/**
 * `pure` may be moved, merged and deleted; `read` only deleted; `convergent` reads other components, so
 * it stays in its block but may be deleted; `write` stays as it is.
 */
export type Effect = 'pure' | 'read' | 'convergent' | 'write';

/**
 * `scratch` and `spill` are private to a lane. `uniform` holds `load_uniform`'s data, 16 bytes a
 * slot. For `global`, the buffer is the address's high word.
 */
export type MemorySpace =
  'ubo' | 'ssbo' | 'uniform' | 'push' | 'constant' | 'global' | 'shared' | 'scratch' | 'spill';

export interface MemoryAccess {
  readonly space: MemorySpace;
  /** How many bytes its offset and `base` count in. */
  readonly unit: number;
}

export type Direction = 'input' | 'output';

export interface IntrinsicOperation {
  readonly kind: 'intrinsic';
  readonly name: string;
  /** Its position in the table. */
  readonly number: number;
  readonly help: string;
  /** What each source is, such as `buffer` and `offset`. */
  readonly sources: readonly string[];
  readonly hasResult: boolean;
  readonly givesBoolean: boolean;
  /** Its result is the same in every lane of a subgroup, whatever its sources. */
  readonly isUniform: boolean;
  /** The most components that its result or stored value may have, and the widths of its result. */
  readonly mostComponents: number;
  readonly bitSizes: readonly BitSize[];
  readonly effect: Effect;
  /** Whose targets select it, or null for all. On the others it is treated as unknown. */
  readonly vendors: readonly Vendor[] | null;
  /** The stages in which it means something. */
  readonly stages: readonly Stage[];
  /** The memory that its offset or address points into, if it has one. */
  readonly memory: MemoryAccess | null;
  /** The I/O slots that it reads or writes, if any. */
  readonly slots: Direction | null;
}

export type LookupKind = 'sample' | 'fetch' | 'gather' | 'lod' | 'size' | 'levels' | 'samples';

export interface TextureOperation {
  readonly kind: 'texture';
  readonly name: string;
  readonly help: string;
  readonly reads: LookupKind;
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

export const shortComponents = 'xyzw';
export const longComponents = 'abcdefghijklmnop';

export function isBitSize(bits: number): bits is BitSize {
  return bits === 32 || bits === 1 || bits === 64 || bits === 16 || bits === 8;
}

export function tableOf<Row extends { readonly name: string }>(
  rows: readonly Row[],
): ReadonlyMap<string, Row> {
  return new Map(rows.map((row) => [row.name, row]));
}

/**
 * Gives each row its number. Its name goes through an object's keys, where V8 makes equal strings one:
 * passes compare names all the time, and one that was put together would be compared letter by letter.
 */
export function numbered<Row extends AluOperation | IntrinsicOperation>(
  rows: readonly Row[],
): Row[] {
  return rows.map((row, number) =>
    Object.assign(row, { name: Object.keys({ [row.name]: null })[0], number }),
  );
}

/** For names that our own code spells out, where a miss is a fault. */
export function requiredRow<Row>(table: ReadonlyMap<string, Row>, name: string): Row {
  const row = table.get(name);
  if (!row) throw new Error(`there is no operation called ${name}`);
  return row;
}
