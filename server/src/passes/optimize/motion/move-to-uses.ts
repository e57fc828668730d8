/**
 * Takes the values that are cheaper to make than to keep down to their readers: first into the deepest
 * block that all of those lie in, and then to just before the first. Lookups and other arithmetic stay.
 */
import { addToGroup } from '../../../base/grouping';
import { allPhisOf, holds, ifAfter, preheaderOf } from '../../../nir/control-flow';
import { DominatorTree } from '../../../nir/dominance';
import { insertAtStart } from '../../../nir/edit/rewrite';
import { isIntrinsic, isReorderable, isVector } from '../../../nir/queries';
import type { AluInstruction, Block, Instruction, Shader, Source } from '../../../nir/shader';
import type { Thresholds } from '../../pass';
import { type Pass, thresholdsOf } from '../../pass';

export const sinkValues: Pass = {
  name: 'sink',
  switch: {
    name: 'sink',
    help: 'Sink cheap values and read-only loads into the blocks that use them',
    onByDefault: true,
  },
  run: (shader, context) =>
    shader.entry.blocks.length > 1 && sink(shader, thresholdsOf(context).movedToUses),
};

export const moveValues: Pass = {
  name: 'move',
  switch: {
    name: 'move',
    help: 'Move cheap values to just before their first use in a block',
    onByDefault: true,
  },
  run(shader, context) {
    const isPending = new Uint8Array(shader.valueCount);
    const { movedToUses } = thresholdsOf(context);
    const moves = (instruction: Instruction): boolean => isCheap(instruction, shader, movedToUses);
    return shader.entry.blocks.map((block) => moveInBlock(block, moves, isPending)).includes(true);
  },
};

/** It keeps at most as many registers live below its old place as it frees there. */
function isCheapAlu(alu: AluInstruction): boolean {
  const { operation, sources, bitSize } = alu;
  if (operation.name === 'mov' || isVector(alu) || operation.name === 'b2i32') return true;
  if (bitSize === 1 && sources[0].value.bitSize > 1) return true;
  let first: Source | undefined;
  for (const source of sources) {
    const { value, swizzle } = source;
    if (value.kind === 'constant') continue;
    first ??= source;
    if (value !== first.value || swizzle[0] !== first.swizzle[0]) return false;
    if (value.bitSize * swizzle.length > bitSize * alu.components) return false;
  }
  return true;
}

const cheapLoads = new Set([
  'load_ubo',
  'load_uniform',
  'load_push_constant',
  'load_interpolated_input',
  'load_frag_coord',
]);

type Moved = Thresholds['movedToUses'];

function isCheap(instruction: Instruction, { info }: Shader, moved: Moved): boolean {
  if (instruction.kind === 'alu') return moved.includes('cheap-alu') && isCheapAlu(instruction);
  if (instruction.kind !== 'intrinsic') {
    return instruction.kind === 'constant' || instruction.kind === 'undefined';
  }
  const { name } = instruction.operation;
  if (name === 'load_input' || name === 'load_per_vertex_input') {
    return info.stage === 'fragment' || moved.includes('vertex-inputs');
  }
  return cheapLoads.has(name) || name.startsWith('load_barycentric');
}

function maySink(instruction: Instruction, shader: Shader, moved: Moved): boolean {
  if (!isIntrinsic(instruction, 'load_ssbo')) return isCheap(instruction, shader, moved);
  return moved.includes('buffer-loads') && isReorderable(instruction);
}

function sink(shader: Shader, moved: Moved): boolean {
  const { blocks } = shader.entry;
  const tree = new DominatorTree(blocks.length, (index) =>
    blocks[index].predecessors.map((block) => block.index),
  );
  /** By id: the deepest block that dominates all the readers seen so far. */
  const homes = new Int32Array(shader.valueCount).fill(-1);
  const read = ({ id }: Instruction, { index }: Block): void => {
    homes[id] = !tree.reaches(index)
      ? 0
      : homes[id] < 0
        ? index
        : tree.commonDominator(homes[id], index);
  };
  for (const phi of allPhisOf(shader.entry)) {
    phi.sources.forEach(({ value }, edge) => read(value, phi.detail[edge]));
  }
  const arriving = new Map<Block, Instruction[]>();
  for (const block of blocks.toReversed()) {
    const branch = ifAfter(block);
    if (branch) read(branch.condition.value, block);
    const { instructions } = block;
    let hasLost = false;
    for (let position = instructions.length - 1; position >= 0; position--) {
      const instruction = instructions[position];
      const wanted = homes[instruction.id];
      const sinks = wanted > block.index && maySink(instruction, shader, moved);
      const home = sinks ? outsideLoops(instruction, blocks[wanted]) : block;
      if (instruction.kind !== 'phi') {
        for (const { value } of instruction.sources) read(value, home);
      }
      if (home === block) continue;
      hasLost = true;
      instruction.block = home;
      addToGroup(arriving, home, instruction);
    }
    if (hasLost) block.instructions = instructions.filter((each) => each.block === block);
  }
  for (const [home, instructions] of arriving) insertAtStart(home, instructions.reverse());
  return arriving.size > 0;
}

/** Nothing sinks into a loop. A load stays in its own, where its operands may be uniform though they are not after it. */
function outsideLoops({ kind, block }: Instruction, wanted: Block): Block {
  let home = wanted;
  while (home.loop && !holds(home.loop, block!)) home = preheaderOf(home.loop);
  return kind === 'intrinsic' && home.loop !== block!.loop ? block! : home;
}

/** What has no reader in the block goes to its end. */
function moveInBlock(
  block: Block,
  moves: (instruction: Instruction) => boolean,
  isPending: Uint8Array,
): boolean {
  const { instructions } = block;
  if (instructions.length < 2) return false;
  const ordered: Instruction[] = [];
  const stack: Instruction[] = [];
  const isWaiting = ({ value }: Source): boolean => isPending[value.id] === 1;
  const place = (root: Instruction): void => {
    for (let top: Instruction | undefined = root; top;) {
      isPending[top.id] = 0;
      const needed: Source | undefined =
        top.kind === 'phi' ? undefined : top.sources.find(isWaiting);
      (needed ? stack : ordered).push(top);
      top = needed ? needed.value : stack.pop();
    }
  };
  const jump = instructions.at(-1)?.kind === 'jump' ? instructions.at(-1) : undefined;
  for (const instruction of instructions) {
    if (moves(instruction)) isPending[instruction.id] = 1;
    else if (instruction !== jump) place(instruction);
  }
  for (const instruction of instructions) {
    if (isPending[instruction.id] || instruction === jump) place(instruction);
  }
  block.instructions = ordered;
  return ordered.some((instruction, position) => instruction !== instructions[position]);
}
