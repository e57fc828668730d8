/** The shape of a row of the instruction table, and the operands that only this hardware has. */
import type {
  MachineEffect,
  MachineInstruction,
  MachineOperation,
  Operand,
} from '../../../machine/program';
import { VECTOR, type WaveSize } from '../hardware';

/** The ISA's encoding families. A `note` is a comment in the listing, and a `macro` is expanded. */
export type Family =
  | 'salu'
  | 'sopp'
  | 'smem'
  | 'vop1'
  | 'vop2'
  | 'vopc'
  | 'vop3'
  | 'vop3p'
  | 'dpp'
  | 'vintrp'
  | 'mubuf'
  | 'ds'
  | 'flat'
  | 'mimg'
  | 'exp'
  | 'note'
  | 'macro';

export type Rate = 'half' | 'quarter' | 'transcendental' | 'double';

export interface Row extends MachineOperation {
  readonly family: Family;
  /** The text after the name, when it is more than the results and then the sources. */
  readonly print?: (instruction: MachineInstruction, name: (operand: Operand) => string) => string;
  /** For a vector ALU instruction that is slower than the common ones. */
  readonly rate?: Rate;
  /** What its sources are, if it can read a byte or a half of a register. */
  readonly fields?: 'integers' | 'halves';
  /** The row that computes the same from its first two sources exchanged. */
  exchanged?: Row;
  /** For a conditional branch: the one that is taken when this is not. */
  readonly inverse?: Row;
  readonly expand?: (
    instruction: MachineInstruction,
    spare: SpareRegisters,
  ) => MachineInstruction[];
}

/** The VGPRs above the allocated ones that macros may use, as `ProgramFacts` asks for them. */
export interface SpareRegisters {
  readonly waveSize: WaveSize;
  /** The first of those that hold no value in any lane. */
  readonly wholeWave: number;
  /** The first of those whose upper and lower 32 lanes are the same storage. */
  readonly shared: number;
}

/** Gives every row all the columns, so that rows have one shape. */
export function createRow(row: Row): Row {
  const { name, family, effect, space, cheap, rate, fields, exchanged, inverse } = row;
  const { print, expand, execute } = row;
  return {
    name,
    family,
    effect,
    space,
    cheap,
    rate,
    fields,
    exchanged,
    inverse,
    print,
    expand,
    execute,
  };
}

export function rowOf(instruction: MachineInstruction): Row {
  return instruction.operation as Row;
}

/** The numbers of special operands. `Off` and `Null` stand for an operand that is left out. */
export enum Special {
  Exec,
  ExecLow,
  Vcc,
  VccLow,
  M0,
  Null,
  Off,
}

export const specialNames = ['exec', 'exec_lo', 'vcc', 'vcc_lo', 'm0', 'null', 'off'];

export function isExec({ kind, bits }: Operand): boolean {
  return kind === 'special' && (bits === Special.Exec || bits === Special.ExecLow);
}

export function isVectorRegister(operand: Operand): boolean {
  return operand.kind === 'register' && operand.file === VECTOR;
}

/** Instruction flags. A float result is scaled first, and then clamped to 0..1. */
export const CLAMP = 1;
export const SCALE_SHIFT = 1;

/** By the value of the flags' scale field. */
export const outputScales = [
  { factor: 1, text: '' },
  { factor: 2, text: ' mul:2' },
  { factor: 4, text: ' mul:4' },
  { factor: 0.5, text: ' div:2' },
];

const variants = new Map<Row, Partial<Record<MachineEffect, Row>>>();

/**
 * The same row for a use that changes how it may move: one that reads or changes exec, which no value
 * stands for, or a load of memory that nothing writes.
 */
export function withEffect(row: Row, effect: MachineEffect): Row {
  if (!variants.has(row)) variants.set(row, {});
  return (variants.get(row)![effect] ??= createRow({ ...row, effect }));
}
