/**
 * Finds the registers that need a phi at a loop's exit. A needless one is costly, since it has a
 * source for every break.
 */
import { withAdded } from '../../base/objects';
import { outerLoop } from '../control-flow';
import { writesAll } from '../registers';
import type { Block, IntrinsicInstruction, Loop, NirFunction, Width } from '../shader';

export interface Accesses extends Width {
  /** The blocks that read the register before they write all of it. */
  readIn: Block[];
  /** The blocks that write all of it. */
  replacedIn: Block[];
}

/** Adds a load or a store to its register's accesses, and a store to those of its loops. Call it in text order. */
export function noteAccess<Register extends Accesses>(
  register: Register,
  access: IntrinsicInstruction,
  writtenIn: Map<Loop, Set<Register>>,
): void {
  const { readIn, replacedIn } = register;
  const block = access.block!;
  const isStore = access.components === 0;
  if (replacedIn.at(-1) !== block) {
    if (isStore && writesAll(access, register)) register.replacedIn = withAdded(replacedIn, block);
    else if (readIn.at(-1) !== block) register.readIn = withAdded(readIn, block);
  }
  for (let { loop } = block; isStore && loop; loop = outerLoop(loop)) {
    const written = writtenIn.get(loop) ?? new Set();
    if (written.has(register)) return;
    writtenIn.set(loop, written.add(register));
  }
}

/**
 * For each loop, those of the registers that it writes that are live after it. Reads are traced back
 * to writes, so the cost follows the length of each register's life.
 */
export function findLiveAfterLoops<Register extends Accesses>(
  { blocks }: NirFunction,
  writtenIn: ReadonlyMap<Loop, ReadonlySet<Register>>,
): Map<Loop, Set<Register>> {
  const liveAfter = new Map([...writtenIn.keys()].map((loop) => [loop, new Set<Register>()]));
  const written = new Set<Register>();
  for (const registers of writtenIn.values()) for (const each of registers) written.add(each);
  const replaced = new Int32Array(blocks.length);
  const live = new Int32Array(blocks.length);
  let mark = 0;
  for (const register of written) {
    mark++;
    for (const { index } of register.replacedIn) replaced[index] = mark;
    const pending = register.readIn.slice();
    for (let block = pending.pop(); block; block = pending.pop()) {
      if (live[block.index] === mark || block.index === 0) continue;
      live[block.index] = mark;
      const { loop, loopDepth } = blocks[block.index - 1];
      if (loop && loopDepth > block.loopDepth && writtenIn.get(loop)?.has(register)) {
        liveAfter.get(loop)!.add(register);
      }
      for (const predecessor of block.predecessors) {
        if (replaced[predecessor.index] !== mark) pending.push(predecessor);
      }
    }
  }
  return liveAfter;
}
