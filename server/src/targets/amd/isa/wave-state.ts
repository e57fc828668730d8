/**
 * What a wave has beside its allocated registers. The interpreter moves all its lanes together, and
 * `exec` says which of them vector instructions act for.
 */
import type { Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { highWord, joinWords, lowWord } from '../../../ops/bits';
import { SCALAR, VECTOR } from '../hardware';
import { DOUBLE, isExec, Special } from './row';

export type Counter = 'vmcnt' | 'lgkmcnt';

export interface WaveState {
  exec: bigint;
  /** The lanes that are set in `exec`. */
  lanes: readonly number[];
  vcc: bigint;
  scc: boolean;
  /** Loads deliver only when they are waited for, so that a missing wait gives a wrong result. */
  readonly inFlight: Record<Counter, (() => void)[]>;
  /** The lanes of VGPRs that a partly filled wave has no invocation for. SGPR spills use them. */
  readonly spareLanes: Map<number, number>;
}

export function stateOf(wave: Wave): WaveState {
  return (wave.state ??= {
    exec: (1n << BigInt(wave.laneCount)) - 1n,
    lanes: wave.active,
    vcc: 0n,
    scc: false,
    inFlight: { vmcnt: [], lgkmcnt: [] },
    spareLanes: new Map(),
  } satisfies WaveState) as WaveState;
}

export function lanesIn(wave: Wave, mask: bigint): number[] {
  const halves = [lowWord(mask), highWord(mask)];
  return wave.active.filter((lane) => (halves[lane >> 5] >>> lane) & 1);
}

export function maskOf(lanes: readonly number[]): bigint {
  const halves = [0, 0];
  for (const lane of lanes) halves[lane >> 5] |= 1 << lane;
  return joinWords(halves[0] >>> 0, halves[1] >>> 0);
}

/** One word of an operand, as a lane sees it. An operand that is left out reads as zero. */
export function readWord(wave: Wave, operand: Operand, lane = 0, word = 0): number {
  const { kind, bits } = operand;
  if (kind === 'register') return wave.read(operand.file, operand.register + word, lane);
  if (kind === 'special') return lowWord(readSpecial(wave, operand) >> BigInt(32 * word));
  if (operand.modifiers & DOUBLE) return word === 1 ? bits : 0;
  return word === 0 ? bits : (bits >> 31) >>> 0;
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
  state.lanes = lanesIn(wave, mask);
}

export function readAnyLane(wave: Wave, register: number, lane: number): number {
  if (lane < wave.laneCount) return wave.read(VECTOR, register, lane);
  return stateOf(wave).spareLanes.get(register * 64 + lane) ?? 0;
}

export function writeAnyLane(wave: Wave, register: number, lane: number, bits: number): void {
  if (lane < wave.laneCount) wave.write(VECTOR, register, lane, bits);
  else stateOf(wave).spareLanes.set(register * 64 + lane, bits);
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
  state.inFlight[counter].push(() =>
    lanes.forEach((lane, position) =>
      loaded[position].forEach((bits, word) =>
        wave.write(result.file, result.register + word, lane, bits),
      ),
    ),
  );
}

export function deliverLoads(wave: Wave, counter: Counter, leftInFlight: number): void {
  const loads = stateOf(wave).inFlight[counter];
  for (const deliver of loads.splice(0, loads.length - leftInFlight)) deliver();
}

/** The numbers below `count`, each turned into a word. */
export function wordsFrom(count: number, wordAt: (position: number) => number): number[] {
  const words = [];
  for (let position = 0; position < count; position++) words.push(wordAt(position));
  return words;
}
