/**
 * Which values of one file are live at block boundaries. Each use is traced back to its definition
 * (Brandner and others, "Computing liveness sets for SSA-form programs", 2011), so the cost follows
 * the size of the answer and not blocks times values.
 */
import { TooLarge } from '../base/errors';
import { edgesOfKind } from './control-flow';
import type { Cell } from './instruction-table';
import { type MachineProgram, NONE, PADDING, type ValueId } from './program';

/**
 * The most values that may be live into blocks, summed over all blocks. Beyond it, liveness and the
 * allocators would take gigabytes.
 */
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
export type UseFilter = (value: ValueId, source: Cell | null) => boolean;

/** Throws `TooLarge` when the live-in sets hold more than `limit` values in all. */
export function computeLiveness(
  program: MachineProgram,
  file: number,
  ignores?: UseFilter,
  limit = maxLiveValues,
): Liveness {
  const { blocks } = program;
  const uses = findDistantUses(program, file, ignores);
  const edges = edgesOfKind(program, program.files[file].edges);
  const predecessors = edges.map((each) => each.predecessors);
  // Most blocks lead to just one other that has no phis, and share its set.
  const heirs = edges.map(({ successors }) =>
    successors.length === 1 && blocks[successors[0]].phis.length === 0 ? successors[0] : NONE,
  );
  const [liveIn, liveOut] = [new SetsByBlock(blocks.length), new SetsByBlock(blocks.length)];
  const pending: number[] = [];
  for (let value = 0 as ValueId; value < program.values.count; value++) {
    if (uses.first[value] === NONE) continue;
    const definingBlock = uses.definingBlock[value];
    for (let use = uses.first[value]; use !== NONE; use = uses.next[use]) {
      const block = uses.block[use];
      if (block >= 0) pending.push(block);
      else if (liveOut.add(~block, value)) pending.push(~block);
    }
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (block === definingBlock || !liveIn.add(block, value)) continue;
      for (const other of predecessors[block]) {
        if (heirs[other] !== NONE || liveOut.add(other, value)) pending.push(other);
      }
    }
    if (liveIn.total > limit) {
      const message = `Too many values are live across too many blocks: over ${limit / 1e6} million in all`;
      throw new TooLarge(message, blocks[definingBlock].origin);
    }
  }
  heirs.forEach((heir, block) => {
    if (heir !== NONE) liveOut.sets[block] = liveIn.sets[heir];
  });
  return { file, liveIn: liveIn.sets, liveOut: liveOut.sets };
}

/** Values must be added in ascending order, so that only the latest can be a repeat. */
class SetsByBlock {
  readonly sets: ValueId[][];
  total = 0;
  /** Kept apart from the sets, because looking at the end of each would miss the cache. */
  private readonly latest: Int32Array;

  constructor(blocks: number) {
    this.sets = Array.from({ length: blocks }, () => []);
    this.latest = new Int32Array(blocks).fill(NONE);
  }

  /** Returns whether the value is new to the block. */
  add(block: number, value: ValueId): boolean {
    if (this.latest[block] === value) return false;
    this.latest[block] = value;
    this.sets[block].push(value);
    this.total++;
    return true;
  }
}

function findDistantUses(program: MachineProgram, file: number, ignores?: UseFilter): DistantUses {
  const { table, values } = program;
  const { count } = values;
  const edges = program.files[file].edges;
  const uses: DistantUses = {
    definingBlock: new Int32Array(count).fill(NONE),
    first: new Int32Array(count).fill(NONE),
    next: [],
    block: [],
  };
  const addUse = (value: ValueId, block: number): void => {
    uses.next.push(uses.first[value]);
    uses.first[value] = uses.block.push(block) - 1;
  };
  for (const block of program.blocks) {
    for (const phi of block.phis) {
      if (values.file(phi.result) !== file) continue;
      uses.definingBlock[phi.result] = block.id;
      phi.sources.forEach((value, position) => {
        if (!ignores?.(value, null)) addUse(value, ~block[edges].predecessors[position]);
      });
    }
    const { instructions } = block;
    for (let position = 0; position < instructions.length; position++) {
      const id = instructions[position];
      if (!table.hasValuesOf(id, file)) continue;
      const firstSource = table.firstSource(id);
      for (let cell = firstSource, end = table.end(id); cell < end; cell++) {
        const value = table.valueIn(cell, file);
        if (value === PADDING || uses.definingBlock[value] === block.id) continue;
        if (!ignores?.(value, cell)) addUse(value, block.id);
      }
      for (let cell = table.firstResult(id); cell < firstSource; cell++) {
        const value = table.valueIn(cell, file);
        if (value !== PADDING) uses.definingBlock[value] = block.id;
      }
    }
  }
  return uses;
}
