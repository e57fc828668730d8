/** How long instructions take, as ACO models RDNA 2. The times of memory are its guesses. */
import type { ShaderInfo } from '../../../nir/shader';
import { invocationsOf } from '../../../nir/workgroups';
import type { WaveSize } from '../hardware';
import type { Rate, Row } from './row';

/** The parts of a SIMD that an instruction keeps busy. `Complex` works out transcendentals. */
export enum Unit {
  Vector,
  Complex,
  Scalar,
  Branch,
  Shared,
  Memory,
  Export,
  /** For an instruction that keeps none busy. */
  None,
  Count,
}

export interface Timing {
  /** Cycles from its issue to its result. A load's result is waited for instead. */
  readonly latency: number;
  /** The unit that it keeps busy, and for how long. */
  readonly unit: Unit;
  readonly cycles: number;
  /** How long it keeps `Complex` busy too. */
  readonly complexCycles: number;
  /** A wave64 issues it twice, for 32 lanes each. */
  readonly isPerLane: boolean;
}

const onUnit = (
  unit: Unit,
  isPerLane: boolean,
  latency = 0,
  cycles = 1,
  complexCycles = 0,
): Timing => ({
  latency,
  unit,
  cycles,
  complexCycles,
  isPerLane,
});

const onVectorUnit = (latency: number, cycles: number, complexCycles = 0): Timing =>
  onUnit(Unit.Vector, true, latency, cycles, complexCycles);

const fullRate = onVectorUnit(5, 1);

const byRate: Readonly<Record<Rate, Timing>> = {
  half: onVectorUnit(6, 2, 2),
  quarter: onVectorUnit(8, 4, 4),
  transcendental: onVectorUnit(10, 1, 4),
  double: onVectorUnit(22, 16, 16),
};

const scalar = onUnit(Unit.Scalar, false, 2);
const scalarLoad = onUnit(Unit.Scalar, false);
const memory = onUnit(Unit.Memory, true);
const sharedMemory = onUnit(Unit.Shared, true);
const exporting = onUnit(Unit.Export, true);
const branch = onUnit(Unit.Branch, false, 0, 3);
const bookkeeping = onUnit(Unit.None, false, 0, 0);

/** An unknown operation counts as one of the vector unit. */
export function timingOf(row: Row): Timing {
  if (row.rate) return byRate[row.rate];
  switch (row.family) {
    case 'salu':
    case 'macro':
      return scalar;
    case 'smem':
      return scalarLoad;
    case 'sopp':
      return row.name.includes('branch') ? branch : bookkeeping;
    case 'note':
      return bookkeeping;
    case 'ds':
      return sharedMemory;
    case 'exp':
      return exporting;
    default:
      return isVectorMemory(row) ? memory : fullRate;
  }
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

  reset(): void {
    this.cycle = 0;
    this.freeAt.fill(0);
  }

  /** The first cycle at which an instruction whose sources are there at `ready` can start. */
  earliest({ unit, complexCycles }: Timing, ready: number): number {
    const { cycle, freeAt } = this;
    return Math.max(cycle, ready, freeAt[unit], complexCycles > 0 ? freeAt[Unit.Complex] : 0);
  }

  issuesOf({ isPerLane }: Timing): number {
    return isPerLane ? this.issues : 1;
  }

  /** Returns the cycle at which its result is there. */
  issue(timing: Timing, ready: number): number {
    for (let half = this.issuesOf(timing); half > 0; half--) {
      const start = this.earliest(timing, ready);
      this.freeAt[timing.unit] = start + timing.cycles;
      if (timing.complexCycles > 0) this.freeAt[Unit.Complex] = start + timing.complexCycles;
      this.cycle = start + 1;
    }
    return this.cycle - 1 + timing.latency;
  }
}
