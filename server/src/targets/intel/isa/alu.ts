/** The shape of an arithmetic instruction, and how one runs. */
import type { MachineInstruction, MachineOperation } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { aluOperation, nirFunction } from '../../../ops/alu';
import { componentsOf } from '../../../ops/bits';
import type { BitSize } from '../../../ops/operation';
import { readChannel } from './operands';
import { FIXED_FILE, FLAG } from './registers';

/** Bits of `MachineInstruction.flags`. */
export const SATURATE = 1;
export const PREDICATED = 2;
export const INVERTED = 4;
/** The flag gets whether each written channel is not zero. */
export const SETS_FLAG = 8;

export type DataType = 'F' | 'D' | 'UD' | 'W' | 'UW' | 'B' | 'UB';

/** Two-source forms take an immediate last. Three-source forms and the math unit take none. */
export type Form = 'plain' | 'three-source' | 'math';

export interface AluRow extends MachineOperation {
  readonly form: Form;
  readonly sourceType: DataType;
  readonly resultType: DataType;
  readonly arity: number;
  /** How many channels of each source it reads; 0 for the channel that it writes. */
  readonly widths: readonly number[];
  /** The hardware lists its sources in the opposite order to NIR. */
  readonly reversed: boolean;
  readonly takesModifiers: boolean;
  /** What computes the same with the two sources exchanged. */
  exchanged: AluRow | null;
  readonly compute: (inputs: number[]) => number;
}

export interface Traits {
  readonly form?: Form;
  readonly resultType?: DataType;
  readonly reversed?: boolean;
  readonly takesModifiers?: boolean;
  readonly compute?: AluRow['compute'];
  readonly execute?: AluRow['execute'];
}

const saturate = evaluator('fsat');

export function evaluator(name: string, bitSize: BitSize = 32): AluRow['compute'] {
  const compute = nirFunction(name, bitSize);
  return (inputs) => compute(...inputs) as number;
}

export function aluRow(
  name: string,
  operation: string,
  sourceType: DataType,
  traits: Traits = {},
): AluRow {
  const { inputs, commutative } = aluOperation(operation);
  const made: AluRow = {
    name,
    effect: 'none',
    form: 'plain',
    sourceType,
    resultType: sourceType,
    arity: inputs.length,
    widths: inputs.map((input) => input.components),
    reversed: false,
    takesModifiers: sourceType === 'F',
    exchanged: null,
    compute: evaluator(operation),
    execute: executeAlu,
    ...traits,
  };
  if (commutative && inputs.length === 2 && !made.reversed) made.exchanged = made;
  return made;
}

export function isAluRow(operation: MachineOperation): operation is AluRow {
  return 'compute' in operation;
}

export function executeAlu(wave: Wave, instruction: MachineInstruction): void {
  const { widths, reversed, compute } = instruction.operation as AluRow;
  writeChannels(wave, instruction, (lane, channel) => {
    const inputs = widths.flatMap((width, position) =>
      (width === 0 ? [channel] : componentsOf((1 << width) - 1)).map((from) =>
        readChannel(wave, instruction.sources[position], lane, from),
      ),
    );
    return compute(reversed ? inputs.reverse() : inputs);
  });
}

/** All reads come before any write, in every lane. */
export function writeChannels(
  wave: Wave,
  { results: [result], flags }: MachineInstruction,
  compute: (lane: number, channel: number) => number,
): void {
  const channels = componentsOf(result.modifiers);
  const words = wave.active.map((lane) => channels.map((channel) => compute(lane, channel)));
  wave.active.forEach((lane, position) => {
    channels.forEach((channel, at) => {
      const word = flags & SATURATE ? saturate([words[position][at]]) : words[position][at];
      wave.write(result.file, result.register, lane, word, channel);
      if (flags & SETS_FLAG) wave.write(FIXED_FILE, FLAG, lane, word === 0 ? 0 : 1, channel);
    });
  });
}

export function isEnabled(wave: Wave, flags: number, lane: number, channel: number): boolean {
  if (!(flags & PREDICATED)) return true;
  return (wave.read(FIXED_FILE, FLAG, lane, channel) === 0) === Boolean(flags & INVERTED);
}

const messageWriters = new Map<AluRow, AluRow>();

/** The same instruction with a message register as its result, which makes it a side effect. */
export function writingMessage(plain: AluRow): AluRow {
  const writer = messageWriters.get(plain) ?? {
    ...plain,
    effect: 'write',
    space: 'message',
  };
  messageWriters.set(plain, writer);
  return writer;
}
