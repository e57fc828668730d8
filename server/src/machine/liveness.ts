/**
 * Which values of one file are live at block boundaries. Each use is traced back to its definition
 * (Brandner and others, "Computing liveness sets for SSA-form programs", 2011), so the cost follows
 * the size of the answer and not blocks times values.
 */
import { TooLarge } from '../passes/pass';
import { PADDING } from './program';
import type { MachineInstruction, MachineProgram, Operand, ValueId } from './program';

/** Summed over blocks. Beyond it, this and what the allocators keep for each block take gigabytes. */
const maxLiveValues = 20_000_000;

export interface Liveness {
  readonly file: number;
  /** By block, in ascending order. Leaves out the block's own phi results. */
  readonly liveIn: readonly (readonly ValueId[])[];
  /** By block, in ascending order. Includes what the successor's phis read from it. */
  readonly liveOut: readonly (readonly ValueId[])[];
}

/** Each value's uses outside its own block, as linked lists in flat arrays. */
interface DistantUses {
  readonly definingBlock: Int32Array;
  readonly first: Int32Array;
  readonly next: number[];
  /** The using block; for a phi, the bitwise complement of the predecessor. */
  readonly block: number[];
}

/** Picks out uses that do not keep a value live, because it is made again there. A phi's has no operand. */
export type UseFilter = (
  value: ValueId,
  instruction?: MachineInstruction,
  source?: Operand,
) => boolean;

export function computeLiveness(
  program: MachineProgram,
  file: number,
  ignores?: UseFilter,
): Liveness {
  const { blocks } = program;
  const edges = program.files[file].edges;
  const uses = findDistantUses(program, file, ignores);
  const liveIn = blocks.map((): ValueId[] => []);
  const liveOut = blocks.map((): ValueId[] => []);
  const pending: number[] = [];
  let total = 0;

  // Values are traced in ascending order, so one that is already in a list is at its end.
  const markLiveOut = (block: number, value: ValueId): void => {
    if (liveOut[block].at(-1) === value) return;
    liveOut[block].push(value);
    pending.push(block);
  };
  for (let value = 0 as ValueId; value < program.values.length; value++) {
    for (let use = uses.first[value]; use >= 0; use = uses.next[use]) {
      const block = uses.block[use];
      if (block < 0) markLiveOut(~block, value);
      else pending.push(block);
    }
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (block === uses.definingBlock[value] || liveIn[block].at(-1) === value) continue;
      liveIn[block].push(value);
      total++;
      for (const predecessor of blocks[block][edges].predecessors) markLiveOut(predecessor, value);
    }
    if (total > maxLiveValues) {
      const message = 'Too many values are live across too many blocks: over 20 million in all';
      throw new TooLarge(message, blocks[uses.definingBlock[value]].origin);
    }
  }
  return { file, liveIn, liveOut };
}

function findDistantUses(program: MachineProgram, file: number, ignores?: UseFilter): DistantUses {
  const count = program.values.length;
  const edges = program.files[file].edges;
  const uses: DistantUses = {
    definingBlock: new Int32Array(count).fill(-1),
    first: new Int32Array(count).fill(-1),
    next: [],
    block: [],
  };
  const addUse = (value: ValueId, block: number): void => {
    uses.next.push(uses.first[value]);
    uses.first[value] = uses.block.push(block) - 1;
  };
  for (const block of program.blocks) {
    for (const phi of block.phis) {
      if (program.values[phi.result].file !== file) continue;
      uses.definingBlock[phi.result] = block.id;
      phi.sources.forEach((value, position) => {
        if (!ignores?.(value)) addUse(value, ~block[edges].predecessors[position]);
      });
    }
    for (const instruction of block.instructions) {
      for (const source of instruction.sources) {
        if (source.file !== file) continue;
        for (const value of source.values) {
          if (value === PADDING || uses.definingBlock[value] === block.id) continue;
          if (!ignores?.(value, instruction, source)) addUse(value, block.id);
        }
      }
      for (const result of instruction.results) {
        if (result.file !== file) continue;
        for (const value of result.values) {
          if (value !== PADDING) uses.definingBlock[value] = block.id;
        }
      }
    }
  }
  return uses;
}
