/** A 64-bit instruction word, built from named fields. Bit 0 is the least significant. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { WordField } from '../../../machine/target';
import { type Fields, isZero } from '../isa/instruction';

export const RZ = 255;
export const PT = 7;

/** The instruction has something that its word cannot hold. */
export class EncodingError extends Error {}

export class EncodedWord {
  low = 0;
  high = 0;

  /** With a list, each field is also described in it. */
  constructor(readonly fields: WordField[] | null = null) {}

  /** The opcode is bits 48 to 63, and fields that lie in its zeros are added afterwards. */
  opcode(bits: number | undefined): void {
    if (bits === undefined) throw new EncodingError('no form takes these operands');
    this.high |= bits << 16;
  }

  put(name: string, lowBit: number, width: number, value: number, meaning?: string): void {
    if (!Number.isInteger(value) || value < 0 || value >= 2 ** width) {
      throw new EncodingError(`${value} does not fit the ${width} bits of the field "${name}"`);
    }
    if (lowBit >= 32) {
      this.high |= value << (lowBit - 32);
    } else {
      this.low |= value << lowBit;
      if (lowBit + width > 32) this.high |= value >>> (32 - lowBit);
    }
    this.fields?.push({
      name,
      lowBit,
      highBit: lowBit + width - 1,
      meaning: meaning ?? String(value),
    });
  }

  signed(name: string, lowBit: number, width: number, value: number): void {
    if (Math.abs(value + 0.5) > 2 ** (width - 1)) {
      throw new EncodingError(`${value} does not fit the ${width} bits of the field "${name}"`);
    }
    this.put(name, lowBit, width, value < 0 ? value + 2 ** width : value);
  }

  flag(name: string, bit: number, on: unknown): void {
    this.put(name, bit, 1, on ? 1 : 0, on ? 'yes' : 'no');
  }

  /** A field whose values are numbered in the order of `names`. */
  choice(
    name: string,
    lowBit: number,
    width: number,
    names: readonly (string | null)[],
    chosen: string | undefined,
  ): void {
    this.put(name, lowBit, width, chosen === undefined ? -1 : names.indexOf(chosen), chosen);
  }

  /** An absent operand and an immediate zero are both RZ. */
  register(name: string, lowBit: number, operand: Operand | undefined): void {
    const isRz = !operand || isZero(operand);
    if (!isRz && operand.kind !== 'register') throw new EncodingError(`${name} must be a register`);
    this.put(name, lowBit, 8, isRz ? RZ : operand.register, isRz ? 'RZ' : `R${operand.register}`);
  }

  predicate(name: string, lowBit: number, operand?: Operand | null): void {
    const number = operand?.kind === 'register' ? operand.register : PT;
    this.put(name, lowBit, 3, number, number === PT ? 'PT' : `P${number}`);
  }

  hex(): string {
    return [this.high, this.low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
  }
}

/** An instruction, taken apart for its encoder. */
export interface Encoded extends Fields {
  readonly instruction: MachineInstruction;
  readonly results: readonly Operand[];
  /** Without the guard. */
  readonly sources: readonly Operand[];
  /** For a branch: its target's address less its own and 8. */
  readonly distance: number;
}

/** Puts everything but the guard into the word. */
export type Row = (word: EncodedWord, encoded: Encoded) => void;

export type Rows = Readonly<Record<string, Row>>;
