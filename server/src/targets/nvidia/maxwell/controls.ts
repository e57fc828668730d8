/**
 * Chooses each instruction's stall count and scoreboard barriers, in one pass over the code. Every
 * change of flow waits for all barriers and outlasts every fixed latency, so nothing is under way
 * along a taken branch, and a label needs no care.
 */
import type { MachineInstruction } from '../../../machine/program';
import { BAR } from '../isa/control';
import {
  barrierCount,
  type Hazards,
  hazardsOf,
  isRegister,
  latencyOf,
  placeCount,
} from './hazards';

export const NO_BARRIER = 7;

export interface Control {
  /** Cycles until the next instruction issues. */
  stall: number;
  /** Released when the results are written, and when the sources have been read. */
  readonly writeBarrier: number;
  readonly readBarrier: number;
  /** The barriers to wait for before it issues, as a mask. */
  readonly waits: number;
}

export const idleControl: Control = {
  stall: 0,
  writeBarrier: NO_BARRIER,
  readBarrier: NO_BARRIER,
  waits: 0,
};

export function packControl({ stall, writeBarrier, readBarrier, waits }: Control): number {
  return stall | (writeBarrier << 5) | (readBarrier << 8) | (waits << 11);
}

export function barriersSetBy({ writeBarrier, readBarrier }: Control): number {
  return ((1 << writeBarrier) | (1 << readBarrier)) & ~(1 << NO_BARRIER);
}

export function assignControls(instructions: readonly MachineInstruction[]): Control[] {
  const board = new Scoreboard();
  const readyAt = new Int32Array(placeCount);
  const controls: Control[] = [];
  let cycle = 0;
  for (const instruction of instructions) {
    const hazards = hazardsOf(instruction);
    const { reads, writes, variable, leastStall } = hazards;
    const { operation } = instruction;
    const waits = board.wait(hazards, operation.effect === 'terminator' || operation === BAR);
    const previous = controls.at(-1);
    if (previous) {
      // A barrier takes a cycle to be set, so it cannot be awaited at once.
      const settle = waits & barriersSetBy(previous) ? 2 : 1;
      const ready = Math.max(0, ...[...reads, ...writes].map((place) => readyAt[place]));
      previous.stall = Math.max(previous.stall, settle, ready - cycle);
      cycle += previous.stall;
    }
    if (!variable) for (const place of writes) readyAt[place] = cycle + latencyOf(place);
    const stillRead = reads.filter((place) => isRegister(place) && !writes.includes(place));
    const writeBarrier = variable ? board.claim(writes, board.beingWritten) : NO_BARRIER;
    const readBarrier = variable ? board.claim(stillRead, board.beingRead) : NO_BARRIER;
    controls.push({ stall: leastStall, writeBarrier, readBarrier, waits });
  }
  return controls;
}

/** For each place, the mask of barriers that guard what is under way there. */
class Scoreboard {
  readonly beingWritten = new Uint8Array(placeCount);
  readonly beingRead = new Uint8Array(placeCount);
  private readonly guarded = Array.from({ length: barrierCount }, (): number[] => []);

  /** Returns the barriers that an instruction must wait for, and frees them. */
  wait({ reads, writes }: Hazards, forAll: boolean): number {
    let waits = 0;
    for (const place of reads) waits |= this.beingWritten[place];
    for (const place of writes) waits |= this.beingWritten[place] | this.beingRead[place];
    this.guarded.forEach((places, barrier) => {
      if (forAll && places.length > 0) waits |= 1 << barrier;
      if (!(waits & (1 << barrier))) return;
      for (const place of places.splice(0)) {
        this.beingWritten[place] &= ~(1 << barrier);
        this.beingRead[place] &= ~(1 << barrier);
      }
    });
    return waits;
  }

  /** A barrier counts, so when all are busy the last is shared. */
  claim(places: readonly number[], marks: Uint8Array): number {
    if (places.length === 0) return NO_BARRIER;
    const free = this.guarded.findIndex((held) => held.length === 0);
    const barrier = free < 0 ? barrierCount - 1 : free;
    for (const place of places) marks[place] |= 1 << barrier;
    this.guarded[barrier].push(...places);
    return barrier;
  }
}
