/** Walks over all of a shader's instructions. */
import { ifAfter } from './control-flow';
import type { Block, Instruction, Shader } from './shader';

export function forEachInstruction(
  shader: Shader,
  visit: (instruction: Instruction, block: Block) => void,
): void {
  for (const owner of shader.functions) {
    for (const block of owner.blocks) {
      for (const instruction of block.instructions) visit(instruction, block);
    }
  }
}

export function someInstruction(
  shader: Shader,
  test: (instruction: Instruction) => boolean,
): boolean {
  return shader.functions.some((owner) =>
    owner.blocks.some((block) => block.instructions.some(test)),
  );
}

/** How many sources and conditions name each value, by id. */
export function countUses(shader: Shader): Int32Array {
  const uses = new Int32Array(shader.valueCount);
  for (const owner of shader.functions) {
    for (const block of owner.blocks) {
      for (const instruction of block.instructions) {
        for (const source of instruction.sources) uses[source.value.id]++;
      }
      const branch = ifAfter(block);
      if (branch) uses[branch.condition.value.id]++;
    }
  }
  return uses;
}
