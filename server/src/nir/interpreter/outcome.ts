/** What a run leaves behind, in the shape that `nirls run` prints. */

export type SlotWords = Record<string, number[]>;

export type Emission = { stream: number; outputs: SlotWords } | { stream: number; end: true };

export interface RunOutcome {
  /** Each buffer of the case whole, and each other one up to the last word that was written. */
  ssbo: Record<string, number[]>;
  /**
   * By location, the four words of each lane, or null for a discarded one. In a tessellation
   * control shader they are each vertex's.
   */
  outputs?: Record<string, (number[] | null)[]>;
  /** For each lane of a geometry shader, its vertices and the ends of its strips. */
  emitted?: Emission[][];
  discarded?: number[];
  /** By image, then by coordinates. */
  images?: Record<string, SlotWords>;
  /** By address. */
  global?: Record<string, number>;
}
