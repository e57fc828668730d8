/**
 * Everything outside a shader that a run can see or change. The NIR interpreter and the machine
 * interpreter each get a fresh one from the same case and seed, and must leave them equal.
 *
 * Words are unsigned 32-bit patterns. A lane is an invocation's index in the whole group; lanes 4n
 * to 4n+3 are a quad, with x in bit 0 and y in bit 1. A derivative whose partner lane is not
 * running the same instruction takes its own value for the partner's. A slot is Mesa's number for
 * an I/O location (`io-slots.ts`).
 */
import type { LookupKind, MemorySpace, TextureDimension } from '../ops/operation';

export type InterpolationPoint = 'pixel' | 'centroid' | 'sample';

/** A lookup's operands by role. The result is a function of all of them. */
export interface Lookup {
  readonly kind: LookupKind;
  /** As `plainDimension` gives it. */
  readonly dimension: TextureDimension;
  /** The index plus any dynamic offset; for a bindless texture, its handle's first word. */
  readonly texture: number;
  /** Counts only for `sample`, `gather` and `lod`. */
  readonly sampler: number;
  /** Without the layer. */
  readonly coordinates: readonly number[];
  /** An unsigned integer, a float layer being rounded to even first. All above 511 are alike. */
  readonly layer?: number;
  /** Absent when implicit. Level zero is 0: a fetch without a lod, `tex` outside a fragment shader. */
  readonly lod?: number;
  readonly bias?: number;
  readonly comparator?: number;
  readonly sampleIndex?: number;
  /** Only the low 4 bits of each count (6 in a gather), and all zeros are the same as none. */
  readonly offsets?: readonly number[];
  readonly ddx?: readonly number[];
  readonly ddy?: readonly number[];
  readonly gatherComponent?: number;
}

export interface Environment {
  readonly laneCount: number;
  readonly seed: number;

  /** Out of bounds, a load gives 0 and a store or an atomic does nothing. */
  load(space: MemorySpace, buffer: number, offset: number, bytes: 1 | 2 | 4, lane: number): number;
  store(
    space: MemorySpace,
    buffer: number,
    offset: number,
    bytes: 1 | 2 | 4,
    lane: number,
    word: number,
  ): void;
  /** `operation` is NIR's `atomic_op`. For `cmpxchg`, `data` is what is stored on a match. */
  atomic(
    space: MemorySpace,
    buffer: number,
    offset: number,
    lane: number,
    operation: string,
    data: number,
    compare: number,
  ): number;
  bufferBytes(space: 'ubo' | 'ssbo', buffer: number): number;

  /** An attribute, a flat input or a per-vertex input; `vertex` is 0 when there is none. */
  input(lane: number, vertex: number, slot: number, component: number): number;
  /**
   * The two float weights that `load_barycentric_*` gives. They ignore the interpolation mode.
   * `offset` moves them from the pixel's centre (`sample-offsets.ts`).
   */
  barycentric(lane: number, point: InterpolationPoint, offset?: number): readonly [number, number];
  /** Floats p0, p10, p20: the input is ffma(j, p20, ffma(i, p10, p0)). */
  inputPlane(slot: number, component: number): readonly [number, number, number];
  /**
   * By the name of its intrinsic without `load_`, such as `local_invocation_id`. A boolean is 0 or
   * 1. `frag_coord`'s w is a power of two, so a perspective multiply by its reciprocal is exact.
   */
  systemValue(lane: number, name: string, component: number): number;

  storeOutput(lane: number, vertex: number, slot: number, component: number, word: number): void;
  loadOutput(lane: number, vertex: number, slot: number, component: number): number;
  emitVertex(lane: number, stream: number): void;
  endPrimitive(lane: number, stream: number): void;
  /**
   * Drops the lane's outputs and later stores. Under every kind of discard the lane runs on as a
   * helper, and the run ends once all lanes are discarded.
   */
  discard(lane: number): void;
  isDiscarded(lane: number): boolean;

  lookup(request: Lookup, component: number): number;
  /** Coordinates are those that the image's dimension has, then the layer, then the sample. */
  loadImage(image: number, coordinates: readonly number[], component: number): number;
  storeImage(
    image: number,
    coordinates: readonly number[],
    component: number,
    lane: number,
    word: number,
  ): void;
  imageAtomic(
    image: number,
    coordinates: readonly number[],
    lane: number,
    operation: string,
    data: number,
    compare: number,
  ): number;
  /** Component 3 is the number of samples. */
  imageSize(image: number, component: number): number;
}

/** Both interpreters run each wave in turn up to its next barrier, and its lanes in order. */
export interface RunLimits {
  readonly waveSize: number;
  /** Instructions that the waves may issue in all. */
  readonly maxSteps: number;
}

/** A run that cannot go on, with a message for the user. */
export class RunError extends Error {}

export class StepLimitError extends RunError {
  constructor(maxSteps: number) {
    super(`stopped after ${maxSteps} steps: the shader may loop forever on these inputs`);
  }
}
