/**
 * Loop-closed SSA: a value that is read after the loop that defines it passes through a phi at the
 * loop's exit. Lanes may leave a loop in different rounds, so a value that is the same for all of
 * them inside it need not be after it, and the phi is where it becomes one a lane.
 */
import { ifAfter, lastBlock } from '../../../nir/control-flow';
import { createPhi, wholeOf } from '../../../nir/create';
import { insertAtStart } from '../../../nir/edit/rewrite';
import type { Block, Instruction, Loop, Shader, Source } from '../../../nir/shader';
import type { Pass } from '../../../passes/pass';

export const closeLoops: Pass = {
  name: 'close-loops',
  run: (shader) => shader.entry.blocks.some((block) => block.loop !== null) && addExitPhis(shader),
};

function addExitPhis(shader: Shader): boolean {
  const { blocks } = shader.entry;
  const exitOf = (loop: Loop): Block => blocks[lastBlock(loop.body).index + 1];
  const exitPhis = new Map<Instruction, Instruction>();

  function exitPhiOf(value: Instruction, exit: Block): Instruction {
    let phi = exitPhis.get(value);
    if (!phi) {
      const sources = exit.predecessors.map(() => wholeOf(value));
      phi = createPhi(shader, value, value.origin, sources, [...exit.predecessors]);
      phi.block = exit;
      exitPhis.set(value, phi);
    }
    return phi;
  }

  function closed(source: Source, reader: Block): Source {
    let { value } = source;
    if (value.kind === 'constant' || value.kind === 'undefined') return source;
    for (let loop = value.block!.loop; loop; loop = value.block!.loop) {
      const exit = exitOf(loop);
      if (reader.index < exit.index || exit.predecessors.length === 0) break;
      value = exitPhiOf(value, exit);
    }
    return value === source.value ? source : { value, swizzle: source.swizzle };
  }

  for (const block of blocks) {
    for (const instruction of block.instructions) {
      const { sources } = instruction;
      for (let position = 0; position < sources.length; position++) {
        sources[position] = closed(
          sources[position],
          instruction.kind === 'phi' ? instruction.detail[position] : block,
        );
      }
    }
    const branch = ifAfter(block);
    if (branch) branch.condition = closed(branch.condition, block);
  }

  const byBlock = blocks.map((): Instruction[] => []);
  for (const phi of exitPhis.values()) byBlock[phi.block!.index].push(phi);
  for (const block of blocks) insertAtStart(block, byBlock[block.index]);
  return exitPhis.size > 0;
}
