/** Records what a graphics stage puts out. */
import { slotName } from '../../nir/io-slots';
import type { Stage } from '../../ops/operation';
import { maxPatchVertices } from './seeded-system-values';

type Slots = Map<number, number[]>;

export class Outputs {
  readonly discarded: Uint8Array;
  /** One for each lane; but the lanes of a tessellation control shader share one for each vertex. */
  private readonly rows: Slots[] = [];
  private readonly emissions: Emission[][];

  constructor(
    private readonly stage: Stage,
    laneCount: number,
  ) {
    this.discarded = new Uint8Array(laneCount);
    this.emissions = Array.from({ length: laneCount }, () => []);
  }

  load(lane: number, vertex: number, slot: number, component: number): number {
    return this.rowOf(lane, vertex).get(slot)?.[component] ?? 0;
  }

  store(lane: number, vertex: number, slot: number, component: number, word: number): void {
    const row = this.rowOf(lane, vertex);
    row.set(slot, (row.get(slot) ?? [0, 0, 0, 0]).with(component, word >>> 0));
  }

  emitVertex(lane: number, stream: number): void {
    const slots = [...this.rowOf(lane, 0)].sort(([a], [b]) => a - b);
    const outputs = Object.fromEntries(slots.map(([slot, words]) => [this.nameOf(slot), words]));
    this.emissions[lane].push({ stream, outputs });
  }

  endPrimitive(lane: number, stream: number): void {
    this.emissions[lane].push({ stream, end: true });
  }

  outcome(): Pick<RunOutcome, 'outputs' | 'emitted' | 'discarded'> {
    const { stage } = this;
    if (stage === 'compute') return {};
    if (stage === 'geometry') return { emitted: this.emissions };
    const rows = Array.from(
      { length: Math.max(this.rows.length, this.discarded.length) },
      (_, row) => this.rows[row],
    );
    const slots = [...new Set(rows.flatMap((row) => [...(row?.keys() ?? [])]))].sort(
      (a, b) => a - b,
    );
    const outputs = Object.fromEntries(
      slots.map((slot) => [
        this.nameOf(slot),
        rows.map((row, lane) => (this.discarded[lane] ? null : (row?.get(slot) ?? [0, 0, 0, 0]))),
      ]),
    );
    const discarded = [...this.discarded.keys()].filter((lane) => this.discarded[lane]);
    return discarded.length > 0 ? { discarded, outputs } : { outputs };
  }

  private nameOf(slot: number): string {
    return slotName(slot, this.stage, 'output');
  }

  private rowOf(lane: number, vertex: number): Slots {
    if (this.stage !== 'tess_ctrl') return (this.rows[lane] ??= new Map());
    return vertex < maxPatchVertices ? (this.rows[vertex] ??= new Map()) : new Map();
  }
}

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
