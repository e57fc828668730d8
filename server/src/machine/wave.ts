import type { Environment } from '../nir/environment';

/**
 * What an instruction's `execute` sees: physical registers and nothing of SSA values.
 *
 * Each lane has its own position in the code, and the lanes furthest behind run next, which
 * reconverges structured code. A target whose waves branch as one jumps all lanes together and
 * keeps its own mask in a register. Lanes count from the wave's first. Registers start as garbage.
 */
export interface Wave {
  readonly environment: Environment;
  /** Add this to a lane to get the environment's number for it. */
  readonly firstLane: number;
  /** How many lanes have an invocation, and how many there are. */
  readonly laneCount: number;
  readonly size: number;
  /** The lanes at this instruction, in order. */
  readonly active: readonly number[];
  /** Lanes beyond `laneCount` have registers too. A linear file ignores the lane. `word` is for files with several words a unit. */
  read(file: number, unit: number, lane: number, word?: number): number;
  write(file: number, unit: number, lane: number, bits: number, word?: number): void;
  /** Sends a lane to the instruction with this index rather than to the next one. */
  jump(lane: number, target: number): void;
  exit(lane: number): void;
  /** Lets the other waves of the workgroup catch up. */
  barrier(): void;
  /** For state of the target's own that is no register, such as a reconvergence stack. */
  state: unknown;
}
