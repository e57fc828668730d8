import type { Origin, Shader } from '../nir/shader';
import type { BitSize } from '../ops/operation';

/** Something that `--enable` and `--disable` can name. */
export interface Switch {
  readonly name: string;
  readonly help: string;
  readonly onByDefault: boolean;
}

/** What a target can select, so that the passes lower everything else. */
export interface Capabilities {
  /** Vector ALU and phis stay whole, up to four lanes, and so do registers in the input. */
  readonly vectors: boolean;
  /**
   * Whether it selects an ALU operation whose unsized operands have this width (for an operation
   * with none, its first source's width). `alu/selectable.ts` lists those that every target must.
   */
  readonly selects: (operation: string, bitSize: BitSize) => boolean;
  /** Without it, 64-bit floats are `unsupported`. 64-bit integers are always split. */
  readonly doubles: boolean;
  readonly fusesMultiplyAdd: boolean;
  /** Cube coordinates must be divided by the largest of their magnitudes. */
  readonly normalizedCubes: boolean;
  /** Each output is stored once, in the last block, because it leaves in registers. */
  readonly outputsAtEnd: boolean;
}

/** The most lanes that an ALU instruction or a phi may keep. */
export function widestVector({ vectors }: Capabilities): number {
  return vectors ? 4 : 1;
}

export interface PassContext {
  readonly capabilities: Capabilities;
  readonly enabled: ReadonlySet<string>;
  /** False when hoisting out of loops proved to cost occupancy or a spill. */
  readonly mayHoist: boolean;
  /** The most registers that fit the budget and give the same occupancy as this many. */
  readonly roomAround: (registers: number) => number;
}

export interface Pass {
  /** What `--print-after` takes. */
  readonly name: string;
  /** Absent when the pass is required. */
  readonly switch?: Switch;
  /** Returns whether it changed the shader. */
  readonly run: (shader: Shader, context: PassContext) => boolean;
}

/** Thrown by a pass or a selector when the target cannot compile something. */
export class Unsupported extends Error {
  constructor(
    /** A plural or mass noun, such as "tessellation shaders". */
    readonly feature: string,
    readonly origin: Origin,
  ) {
    super(feature);
  }
}

/** Thrown where a shader within the limits on text would still take all memory or stack. */
export class TooLarge extends Error {
  constructor(
    message: string,
    readonly origin: Origin,
  ) {
    super(message);
  }
}
