/** What is known of each value before the first round, and where each lives after the spills so far. */
import { computeLiveness } from '../../machine/liveness';
import type { Liveness } from '../../machine/liveness';
import { NONE, PADDING } from '../../machine/program';
import type { MachineInstruction, MachineProgram, Operand } from '../../machine/program';
import { canRemake } from '../../machine/transfers';
import type { AllocationJob } from '../allocator';

export enum Home {
  Register,
  Slot,
  /** Nowhere: it is made again for each use. */
  Remade,
}

/** Arrays are by value id. */
export interface ValueFacts {
  readonly program: MachineProgram;
  readonly file: number;
  readonly uses: Int32Array;
  readonly fromTuple: Uint8Array;
  /** The definition of a value that is cheap to make again. */
  readonly cheap: readonly (MachineInstruction | undefined)[];
  readonly home: Uint8Array;
  /** Values that were spilled from the same register share a slot, and go by one of them. */
  readonly slotOwner: Int32Array;
  /** A cheap value is always made again for a phi or a constrained source, so those do not count. */
  readonly liveness: Liveness;
}

/** Such a source gets registers of its own, which coalescing may then share with its values. */
export function isConstrained(instruction: MachineInstruction, source: Operand): boolean {
  if (source.values.length > 1 || source.fixed !== NONE) return true;
  for (const { tiedTo } of instruction.results) {
    if (tiedTo !== NONE && instruction.sources[tiedTo] === source) return true;
  }
  return false;
}

export function gatherFacts({ program, file, liveness }: AllocationJob): ValueFacts {
  const count = program.values.length;
  const uses = new Int32Array(count);
  const fromTuple = new Uint8Array(count);
  const cheap = new Array<MachineInstruction | undefined>(count).fill(undefined);
  const home = new Uint8Array(count);
  for (const block of program.blocks) {
    for (const phi of block.phis) for (const value of phi.sources) uses[value]++;
    for (const instruction of block.instructions) {
      for (const source of instruction.sources) {
        if (source.file !== file) continue;
        for (const value of source.values) {
          if (value === PADDING) continue;
          uses[value]++;
          if (cheap[value] && !isConstrained(instruction, source)) home[value] = Home.Register;
        }
      }
      for (const { values } of instruction.results) {
        if (values.length > 1)
          for (const value of values) if (value !== PADDING) fromTuple[value] = 1;
      }
      if (canRemake(instruction) && instruction.results[0].file === file) {
        const [value] = instruction.results[0].values;
        cheap[value] = instruction;
        home[value] = Home.Remade;
      }
    }
  }
  const crossesBlocks = liveness.liveIn.some((live) => live.some((value) => cheap[value]));
  const withoutRemakes = (): Liveness =>
    computeLiveness(
      program,
      file,
      (value, instruction, source) =>
        cheap[value] !== undefined &&
        (!instruction || !source || isConstrained(instruction, source)),
    );
  return {
    program,
    file,
    uses,
    fromTuple,
    cheap,
    home,
    slotOwner: new Int32Array(count).fill(NONE),
    liveness: crossesBlocks ? withoutRemakes() : liveness,
  };
}
