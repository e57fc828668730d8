/** What is known of each value before the first round, and where each lives after the spills so far. */
import { computeLiveness, type Liveness, type UseFilter } from '../../machine/liveness';
import { isPinned, resultTiedTo } from '../../machine/operands';
import {
  type MachineInstruction,
  type MachineProgram,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../machine/program';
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
  /** The members of the tuple that defines it, if one does. */
  readonly tupleOf: readonly (readonly ValueId[] | undefined)[];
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
  return isPinned(source) || resultTiedTo(instruction, source) !== null;
}

export function gatherFacts({ program, file, liveness }: AllocationJob): ValueFacts {
  const count = program.values.length;
  const uses = new Int32Array(count);
  const tupleOf = new Array<readonly ValueId[] | undefined>(count).fill(undefined);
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
        if (values.length > 1) {
          for (const value of values) if (value !== PADDING) tupleOf[value] = values;
        }
      }
      if (canRemake(instruction) && instruction.results[0].file === file) {
        const [value] = instruction.results[0].values;
        cheap[value] = instruction;
        home[value] = Home.Remade;
      }
    }
  }
  return {
    program,
    file,
    uses,
    tupleOf,
    cheap,
    home,
    slotOwner: new Int32Array(count).fill(NONE),
    liveness: withoutRemadeUses(program, liveness, cheap),
  };
}

function withoutRemadeUses(
  program: MachineProgram,
  liveness: Liveness,
  cheap: ValueFacts['cheap'],
): Liveness {
  if (!liveness.liveIn.some((live) => live.some((value) => cheap[value]))) return liveness;
  const isRemade: UseFilter = (value, instruction, source) =>
    cheap[value] !== undefined && (!instruction || !source || isConstrained(instruction, source));
  return computeLiveness(program, liveness.file, isRemade);
}
