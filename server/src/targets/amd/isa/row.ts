/** The shape of a row of the instruction table, and the operands that only this hardware has. */
import type { MachineInstruction, MachineOperation, Operand } from '../../../machine/program';
import { applySign } from '../../../machine/select/folding';
import { SIGN_BIT } from '../../../ops/bits';
import { VECTOR } from '../hardware';

/** The ISA's encoding families. A `note` is a comment in the listing, and a `macro` is expanded. */
export type Family =
  | 'salu'
  | 'sopp'
  | 'smem'
  | 'vop1'
  | 'vop2'
  | 'vop3'
  | 'dpp'
  | 'vintrp'
  | 'mubuf'
  | 'ds'
  | 'flat'
  | 'mimg'
  | 'exp'
  | 'note'
  | 'macro';

export interface Row extends MachineOperation {
  readonly family: Family;
  /** The text after the name, when it is more than the results and then the sources. */
  readonly print?: (instruction: MachineInstruction, name: (operand: Operand) => string) => string;
  /** The row that computes the same from its first two sources exchanged. */
  exchanged?: Row;
  readonly expand?: (instruction: MachineInstruction) => MachineInstruction[];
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

/** A modifier, beside `NEGATE` and `ABSOLUTE`: the immediate holds the high word of a double. */
export const DOUBLE = 4;

/** An instruction's flag: its float result is clamped to 0..1. */
export const CLAMP = 1;

const signed = (entries: [number, string][]): [number, string][] =>
  entries.flatMap(([bits, text]) => [
    [bits, text],
    [(bits | SIGN_BIT) >>> 0, `-${text}`],
  ]);

const inlineFloats = new Map([
  ...signed([
    [0x3f000000, '0.5'],
    [0x3f800000, '1.0'],
    [0x40000000, '2.0'],
    [0x40800000, '4.0'],
  ]),
  [0x3e22f983, '0.15915494'],
]);

/** By their high word; the low word is zero. */
export const inlineDoubles: ReadonlyMap<number, string> = new Map([
  [0, '0'],
  ...signed([
    [0x3fe00000, '0.5'],
    [0x3ff00000, '1.0'],
    [0x40000000, '2.0'],
    [0x40100000, '4.0'],
  ]),
]);

/** An inline constant fits in the operand's field. Any other is a literal, in a word of its own. */
export function isInline(bits: number): boolean {
  return ((bits | 0) >= -16 && (bits | 0) <= 64) || inlineFloats.has(bits);
}

export function isLiteral({ kind, bits, modifiers }: Operand): boolean {
  return kind === 'immediate' && !(modifiers & DOUBLE) && !isInline(bits);
}

export function immediateText({ bits, modifiers }: Operand): string {
  if (modifiers & DOUBLE) return inlineDoubles.get(bits)!;
  return isInline(bits) ? (inlineFloats.get(bits) ?? String(bits | 0)) : `0x${bits.toString(16)}`;
}

export function applyModifiers(word: number, modifiers: number): number {
  return applySign(word, modifiers, 'float');
}
