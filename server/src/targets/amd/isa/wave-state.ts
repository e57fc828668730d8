/**
 * What a wave has beside its allocated registers. The interpreter moves all its lanes together, and
 * `exec` says which of them vector instructions act for.
 */
import type { Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { highWord, joinWords, lowWord } from '../../../ops/bits';
import { SCALAR, VECTOR } from '../hardware';
import { DOUBLE, SHARED } from './operands';
import { isExec, Special } from './row';

export type Counter = 'vmcnt' | 'lgkmcnt';

export interface WaveState {
  exec: bigint;
  /** The lanes that are set in `exec`. */
  lanes: readonly number[];
  vcc: bigint;
  scc: boolean;
  /** Loads deliver only when they are waited for, so that a missing wait gives a wrong result. */
  readonly inFlight: Record<Counter, InFlight[]>;
}

interface InFlight {
  /** Scalar loads return in any order. */
  readonly isOrdered: boolean;
  readonly deliver: () => void;
}

export function stateOf(wave: Wave): WaveState {
  return (wave.state ??= {
    exec: (1n << BigInt(wave.laneCount)) - 1n,
    lanes: wave.active,
    vcc: 0n,
    scc: false,
    inFlight: { vmcnt: [], lgkmcnt: [] },
  } satisfies WaveState) as WaveState;
}

const everyLane = Array.from({ length: 64 }, (_, lane) => lane);

/** A partly filled wave has lanes without an invocation, and a macro may switch those on too. */
export function lanesIn(mask: bigint): number[] {
  const halves = [lowWord(mask), highWord(mask)];
  return everyLane.filter((lane) => (halves[lane >> 5] >>> lane) & 1);
}

export function maskOf(lanes: readonly number[]): bigint {
  const halves = [0, 0];
  for (const lane of lanes) halves[lane >> 5] |= 1 << lane;
  return joinWords(halves[0] >>> 0, halves[1] >>> 0);
}

/** One word of an operand, as a lane sees it. An operand that is left out reads as zero. */
export function readWord(wave: Wave, operand: Operand, lane = 0, word = 0): number {
  const { kind, bits } = operand;
  if (kind === 'register') {
    return wave.read(operand.file, operand.register + word, storageLane(operand, lane));
  }
  if (kind === 'special') return lowWord(readSpecial(wave, operand) >> BigInt(32 * word));
  if (operand.modifiers & DOUBLE) return word === 1 ? bits : 0;
  return word === 0 ? bits : (bits >> 31) >>> 0;
}

export function storageLane({ modifiers }: Operand, lane: number): number {
  return modifiers & SHARED ? lane % 32 : lane;
}

function readSpecial(wave: Wave, operand: Operand): bigint {
  if (isExec(operand)) return stateOf(wave).exec;
  return operand.bits === Special.Vcc || operand.bits === Special.VccLow ? stateOf(wave).vcc : 0n;
}

export function readWords(wave: Wave, operand: Operand, words: number, lane = 0): bigint {
  return joinWords(
    readWord(wave, operand, lane),
    words === 1 ? 0 : readWord(wave, operand, lane, 1),
  );
}

export function writeScalar(wave: Wave, operand: Operand, bits: bigint): void {
  const state = stateOf(wave);
  if (operand.kind === 'register') {
    for (let word = 0; word < operand.size; word++) {
      wave.write(SCALAR, operand.register + word, 0, lowWord(bits >> BigInt(32 * word)));
    }
  } else if (isExec(operand)) {
    setExec(wave, bits);
  } else if (operand.bits === Special.Vcc || operand.bits === Special.VccLow) {
    state.vcc = bits;
  }
}

export function setExec(wave: Wave, mask: bigint): void {
  const state = stateOf(wave);
  state.exec = mask;
  state.lanes = lanesIn(mask);
}

/** Asks `load` now for each lane's words (once, for SGPRs), and writes them at the wait. */
export function startLoad(
  wave: Wave,
  counter: Counter,
  result: Operand,
  load: (lane: number) => readonly number[],
): void {
  const state = stateOf(wave);
  const lanes = result.file === SCALAR ? [0] : state.lanes;
  const loaded = lanes.map(load);
  const deliver = (): void =>
    lanes.forEach((lane, position) =>
      loaded[position].forEach((bits, word) =>
        wave.write(result.file, result.register + word, lane, bits),
      ),
    );
  state.inFlight[counter].push({ isOrdered: result.file === VECTOR, deliver });
}

/** A write to shared memory counts among the reads, and has nothing to deliver. */
export function countSharedWrite(wave: Wave): void {
  stateOf(wave).inFlight.lgkmcnt.push({ isOrdered: true, deliver: () => undefined });
}

export function deliverLoads(wave: Wave, counter: Counter, leftInFlight: number): void {
  const loads = stateOf(wave).inFlight[counter];
  if (leftInFlight > 0 && loads.some(({ isOrdered }) => !isOrdered)) return;
  for (const { deliver } of loads.splice(0, loads.length - leftInFlight)) deliver();
}

/** The numbers below `count`, each turned into a word. */
export function wordsFrom(count: number, wordAt: (position: number) => number): number[] {
  const words = [];
  for (let position = 0; position < count; position++) words.push(wordAt(position));
  return words;
}
