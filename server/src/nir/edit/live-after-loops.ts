/**
 * Finds the registers that need a phi at a loop's exit. A needless one is costly, since it has a
 * source for every break.
 */
import { outerLoop } from '../control-flow';
import { isIntrinsic } from '../queries';
import { widthOfRegister, writesAll } from '../registers';
import type { Block, Instruction, IntrinsicInstruction, Loop, NirFunction } from '../shader';

interface Accesses {
  /** The blocks that read the register before they write all of it. */
  readonly readIn: Block[];
  /** The blocks that write all of it. */
  readonly replacedIn: Block[];
  readonly writtenIn: Set<Loop>;
}

/**
 * For each loop, the ids of the `decl_reg`s that it writes and that are live after it. Reads are
 * traced back to writes, so the cost follows the length of each register's life.
 */
export function findLiveAfterLoops({ blocks }: NirFunction): Map<Loop, Set<number>> {
  const liveAfter = new Map<Loop, Set<number>>();
  if (blocks.every(({ loop }) => loop === null)) return liveAfter;
  const replaced = new Int32Array(blocks.length).fill(-1);
  const live = new Int32Array(blocks.length).fill(-1);
  for (const [{ id }, { readIn: pending, replacedIn, writtenIn }] of findAccesses(blocks)) {
    if (writtenIn.size === 0) continue;
    for (const { index } of replacedIn) replaced[index] = id;
    for (let block = pending.pop(); block; block = pending.pop()) {
      if (live[block.index] === id || block.index === 0) continue;
      live[block.index] = id;
      const { loop, loopDepth } = blocks[block.index - 1];
      if (loop && loopDepth > block.loopDepth && writtenIn.has(loop)) {
        liveAfter.set(loop, (liveAfter.get(loop) ?? new Set<number>()).add(id));
      }
      for (const predecessor of block.predecessors) {
        if (replaced[predecessor.index] !== id) pending.push(predecessor);
      }
    }
  }
  return liveAfter;
}

function findAccesses(blocks: readonly Block[]): Map<Instruction, Accesses> {
  const registers = new Map<Instruction, Accesses>();
  for (const block of blocks) {
    for (const access of block.instructions) {
      const isStore = isIntrinsic(access, 'store_reg');
      if (!isStore && !isIntrinsic(access, 'load_reg')) continue;
      const register = access.sources[isStore ? 1 : 0].value as IntrinsicInstruction;
      const accesses = registers.get(register) ?? {
        readIn: [],
        replacedIn: [],
        writtenIn: new Set(),
      };
      registers.set(register, accesses);
      const { readIn, replacedIn, writtenIn } = accesses;
      if (isStore && writesAll(access as IntrinsicInstruction, widthOfRegister(register))) {
        replacedIn.push(block);
      } else if (replacedIn.at(-1) !== block) {
        readIn.push(block);
      }
      if (!isStore) continue;
      for (let { loop } = block; loop && !writtenIn.has(loop); loop = outerLoop(loop)) {
        writtenIn.add(loop);
      }
    }
  }
  return registers;
}
