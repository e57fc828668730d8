/** How long instructions take, as ACO models RDNA 2. The times of memory are its guesses. */
import type { ShaderInfo } from '../../../nir/shader';
import { invocationsOf } from '../../../nir/workgroups';
import type { WaveSize } from '../hardware';
import type { Family, Rate, Row } from './row';

/** The parts of a SIMD that an instruction keeps busy. `Complex` works out transcendentals. */
export enum Unit {
  Vector,
  Complex,
  Scalar,
  Branch,
  Shared,
  Memory,
  Export,
  Count,
}

export interface Timing {
  /** Cycles from its issue to its result. A load's result is waited for instead. */
  readonly latency: number;
  readonly holds: readonly { readonly unit: Unit; readonly cycles: number }[];
  /** A wave64 issues it twice, for 32 lanes each. */
  readonly isPerLane: boolean;
}

const onVectorUnit = (latency: number, vector: number, complex = 0): Timing => ({
  latency,
  holds:
    complex > 0
      ? [
          { unit: Unit.Vector, cycles: vector },
          { unit: Unit.Complex, cycles: complex },
        ]
      : [{ unit: Unit.Vector, cycles: vector }],
  isPerLane: true,
});

const fullRate = onVectorUnit(5, 1);

const byRate: Readonly<Record<Rate, Timing>> = {
  half: onVectorUnit(6, 2, 2),
  quarter: onVectorUnit(8, 4, 4),
  transcendental: onVectorUnit(10, 1, 4),
  double: onVectorUnit(22, 16, 16),
};

const onUnit = (unit: Unit, isPerLane: boolean, latency = 0, cycles = 1): Timing => ({
  latency,
  holds: [{ unit, cycles }],
  isPerLane,
});

const scalar = onUnit(Unit.Scalar, false, 2);
const memory = onUnit(Unit.Memory, true);
const branch = onUnit(Unit.Branch, false, 0, 3);
const bookkeeping: Timing = { latency: 0, holds: [], isPerLane: false };

const byFamily = new Map<Family, Timing>([
  ['salu', scalar],
  ['macro', scalar],
  ['smem', onUnit(Unit.Scalar, false)],
  ['sopp', bookkeeping],
  ['note', bookkeeping],
  ['ds', onUnit(Unit.Shared, true)],
  ['exp', onUnit(Unit.Export, true)],
  ['mubuf', memory],
  ['flat', memory],
  ['mimg', memory],
]);

/** An unknown operation counts as one of the vector unit. */
export function timingOf(row: Row): Timing {
  const { family, rate } = row;
  if (family === 'sopp' && row.name.includes('branch')) return branch;
  return rate ? byRate[rate] : (byFamily.get(family) ?? fullRate);
}

/** Cycles until a memory instruction is done. A scalar load is `cached` when it has a fixed place. */
export const memoryCycles = { vector: 320, shared: 20, export: 16, cached: 30, scalar: 200 };

export function isVectorMemory({ family }: Pick<Row, 'family'>): boolean {
  return family === 'mubuf' || family === 'flat' || family === 'mimg';
}

/** Scalar or vector, but not shared memory. */
export function isMemory(row: Pick<Row, 'family'>): boolean {
  return row.family === 'smem' || isVectorMemory(row);
}

/** Two halves of a wave64 issue one after the other, unless the workgroup fills only one. */
export function issuesPerInstruction(info: ShaderInfo, waveSize: WaveSize): number {
  const isHalfEmpty =
    info.stage === 'compute' && info.workgroupSize !== null && invocationsOf(info) <= 32;
  return waveSize === 64 && !isHalfEmpty ? 2 : 1;
}

/** Plays instructions in order through one wave's units. */
export class Clock {
  cycle = 0;
  private readonly freeAt = new Array<number>(Unit.Count).fill(0);

  constructor(private readonly issues: number) {}

  /** The first cycle at which an instruction whose sources are there at `ready` can start. */
  earliest({ holds }: Timing, ready: number): number {
    let cycle = Math.max(this.cycle, ready);
    for (const { unit } of holds) cycle = Math.max(cycle, this.freeAt[unit]);
    return cycle;
  }

  issuesOf({ isPerLane }: Timing): number {
    return isPerLane ? this.issues : 1;
  }

  /** Returns the cycle at which its result is there. */
  issue(timing: Timing, ready: number): number {
    for (let half = this.issuesOf(timing); half > 0; half--) {
      const start = this.earliest(timing, ready);
      for (const { unit, cycles } of timing.holds) this.freeAt[unit] = start + cycles;
      this.cycle = start + 1;
    }
    return this.cycle - 1 + timing.latency;
  }
}
