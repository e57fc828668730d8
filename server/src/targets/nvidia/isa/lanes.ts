/** Reading and writing an instruction's operands for one lane of a running wave. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { nirFunction } from '../../../ops/alu';
import { highWord, joinWords, lowWord } from '../../../ops/bits';
import type { Bits } from '../../../ops/operation';
import { readConstant } from './constant-banks';
import {
  applyModifiers,
  type Execute,
  type Fields,
  fieldsOf,
  guardOf,
  HIGH_HALF,
  type Logic,
  NOT,
  SATURATE,
} from './instruction';

export interface StackToken {
  readonly kind: 'SSY' | 'PBK';
  readonly target: number;
}

/** By lane. */
interface WaveState {
  readonly carry: Uint8Array;
  readonly stacks: StackToken[][];
}

export function stateOf(wave: Wave): WaveState {
  wave.state ??= {
    carry: new Uint8Array(wave.laneCount),
    stacks: Array.from({ length: wave.laneCount }, () => []),
  };
  return wave.state as WaveState;
}

/** The active lanes whose guard holds. */
export function runningLanes(wave: Wave, instruction: MachineInstruction): readonly number[] {
  const guard = guardOf(instruction);
  return guard ? wave.active.filter((lane) => readPredicate(wave, guard, lane)) : wave.active;
}

/** Without modifiers. `word` counts registers from the operand's first. */
export function readWord(wave: Wave, operand: Operand, lane: number, word = 0): number {
  if (operand.kind === 'register') return wave.read(operand.file, operand.register + word, lane);
  if (operand.kind === 'constant') return readConstant(wave, lane, operand.file, operand.bits);
  return operand.bits;
}

export function writeWord(wave: Wave, to: Operand, lane: number, bits: number, word = 0): void {
  if (to.kind === 'register') wave.write(to.file, to.register + word, lane, bits >>> 0);
}

export function readPredicate(wave: Wave, operand: Operand, lane: number): boolean {
  const set = operand.kind === 'special' || readWord(wave, operand, lane) !== 0;
  return set !== ((operand.modifiers & NOT) !== 0);
}

/** One lane's view of an instruction. Sources go by position. */
export class Lane {
  index = 0;
  readonly fields: Fields;

  constructor(
    readonly wave: Wave,
    readonly instruction: MachineInstruction,
  ) {
    this.fields = fieldsOf(instruction);
  }

  /** The environment's number for this lane. */
  get invocation(): number {
    return this.wave.firstLane + this.index;
  }

  word(source: number, word = 0): number {
    return readWord(this.wave, this.instruction.sources[source], this.index, word);
  }

  float(source: number): number {
    return applyModifiers(this.word(source), this.instruction.sources[source].modifiers, 'float');
  }

  integer(source: number): number {
    return applyModifiers(this.word(source), this.instruction.sources[source].modifiers, 'integer');
  }

  double(source: number): bigint {
    return joinWords(this.word(source), this.word(source, 1));
  }

  predicate(source: number): boolean {
    return readPredicate(this.wave, this.instruction.sources[source], this.index);
  }

  /** Fills the results' registers in order. All of `words` exist already, so results may overlap sources. */
  writeAll(words: readonly number[]): void {
    let next = 0;
    for (const result of this.instruction.results) {
      for (let word = 0; word < result.size && next < words.length; word++) {
        writeWord(this.wave, result, this.index, words[next++], word);
      }
    }
  }
}

export function forEachLane(run: (lane: Lane) => void): Execute {
  return (wave, instruction) => {
    const lane = new Lane(wave, instruction);
    for (const index of runningLanes(wave, instruction)) {
      lane.index = index;
      run(lane);
    }
  };
}

const saturate = nirFunction('fsat');

/** For an instruction with one result: a word, a 64-bit pair or a predicate. */
export function computing(compute: (lane: Lane) => Bits | boolean): Execute {
  return forEachLane((lane) => {
    const { wave, instruction, index } = lane;
    const [result] = instruction.results;
    const bits = compute(lane);
    if (typeof bits === 'bigint') {
      lane.writeAll([lowWord(bits), highWord(bits)]);
    } else {
      writeWord(wave, result, index, Number(instruction.flags & SATURATE ? saturate(+bits) : bits));
    }
  });
}

export function applyLogic(logic: Logic | undefined, a: number, b: number): number {
  if (logic === 'PASS_B') return b;
  return logic === 'OR' ? a | b : logic === 'XOR' ? a ^ b : a & b;
}

/** The 16 bits of a source that its `HIGH_HALF` modifier picks. */
export function halfOf(lane: Lane, source: number): number {
  const word = lane.word(source);
  return lane.instruction.sources[source].modifiers & HIGH_HALF ? word >>> 16 : word & 0xffff;
}
