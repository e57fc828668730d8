import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Fields } from '../isa/instruction';
import type { Word } from './word';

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
export type Row = (word: Word, encoded: Encoded) => void;

export type Rows = Readonly<Record<string, Row>>;
