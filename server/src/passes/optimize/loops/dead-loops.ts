/** Removes the loops that write nothing, and whose results nothing reads. As in C, such a loop is taken to end. */
import {
  blocksOf,
  firstBlock,
  holds,
  ifAfter,
  jumpOf,
  lastBlock,
  loopsOf,
  outerLoop,
} from '../../../nir/control-flow';
import { createInstruction } from '../../../nir/create';
import { pruneControlFlow } from '../../../nir/edit/prune';
import { setInstructions } from '../../../nir/edit/rewrite';
import type { Block, Instruction, Loop, Shader, Source } from '../../../nir/shader';
import type { Pass } from '../../pass';
import { hasEffect } from '../dead-code';

export const removeDeadLoops: Pass = {
  name: 'dead-loops',
  switch: { name: 'dead-loops', help: 'Remove loops that do nothing', onByDefault: true },
  needs: ({ kind }) => kind === 'jump',
  run(shader) {
    const needed = findNeededLoops(shader);
    const dead = loopsOf(shader).filter(
      (loop) => !needed.has(loop) && hasBreak(shader, loop) && !isEmptied(loop),
    );
    for (const loop of dead) {
      // What is left runs once, and unrolling takes it away.
      setInstructions(firstBlock(loop.body), [
        createInstruction(shader, 'jump', null, 'break', [], 0, 32, loop.origin),
      ]);
    }
    if (dead.length > 0) pruneControlFlow(shader, shader.entry);
    return dead.length > 0;
  },
};

function hasBreak(shader: Shader, loop: Loop): boolean {
  return blocksOf(shader, loop).some((block) => block.loop === loop && jumpOf(block) === 'break');
}

function isEmptied({ body }: Loop): boolean {
  return firstBlock(body).instructions[0]?.kind === 'jump';
}

function findNeededLoops({ entry }: Shader): Set<Loop> {
  const needed = new Set<Loop>();
  const writing = new Set<Loop>();
  /** The loops that the walk has left, and that nothing needs so far. Only for them are sources looked at. */
  const unread = new Set<Loop>();
  /** Needs the loops around a block, as far out as they do not hold `reader` too. */
  const need = (block: Block, reader: Block | null): void => {
    for (let { loop } = block; loop && !(reader && holds(loop, reader)); loop = outerLoop(loop)) {
      needed.add(loop);
      unread.delete(loop);
    }
  };
  const read = ({ value }: Source, reader: Block): void => {
    if (value.block!.loop !== reader.loop) need(value.block!, reader);
  };
  for (const block of entry.blocks) {
    const { loop, instructions } = block;
    if (loop && !writing.has(loop) && instructions.some(isWrite)) {
      writing.add(loop);
      need(block, null);
    }
    for (const instruction of instructions) {
      if (instruction.kind !== 'phi' && unread.size === 0) break;
      for (const source of instruction.sources) read(source, block);
      // A phi after a loop tells which break was taken.
      if (instruction.kind === 'phi') for (const from of instruction.detail) need(from, block);
    }
    const branch = ifAfter(block);
    if (branch) read(branch.condition, block);
    if (loop && block === lastBlock(loop.body) && !needed.has(loop)) unread.add(loop);
  }
  return needed;
}

function isWrite(instruction: Instruction): boolean {
  return instruction.kind !== 'jump' && hasEffect(instruction);
}
