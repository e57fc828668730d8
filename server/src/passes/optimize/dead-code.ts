import { ifAfter } from '../../nir/control-flow';
import type { Instruction, NirFunction } from '../../nir/shader';
import type { Pass } from '../pass';

/** Required, because selectors take everything that they are given to be needed. */
export const removeDeadCode: Pass = {
  name: 'dce',
  run({ entry, valueCount }) {
    const needed = findNeeded(entry, valueCount);
    let changed = false;
    for (const { instructions } of entry.blocks) {
      let kept = 0;
      for (const instruction of instructions) {
        if (needed[instruction.id]) instructions[kept++] = instruction;
        else instruction.block = null;
      }
      if (kept === instructions.length) continue;
      instructions.length = kept;
      changed = true;
    }
    return changed;
  },
};

/** By id: whether an effect or a branch depends on the instruction. Cycles of phis do not count. */
export function findNeeded(owner: NirFunction, valueCount: number): Uint8Array {
  const needed = new Uint8Array(valueCount);
  const pending: Instruction[] = [];
  const need = (instruction: Instruction): void => {
    if (needed[instruction.id]) return;
    needed[instruction.id] = 1;
    pending.push(instruction);
  };
  for (const block of owner.blocks) {
    for (const instruction of block.instructions) if (hasEffect(instruction)) need(instruction);
    const branch = ifAfter(block);
    if (branch) need(branch.condition.value);
  }
  for (let user = pending.pop(); user; user = pending.pop()) {
    for (const source of user.sources) need(source.value);
  }
  return needed;
}

export function hasEffect(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (kind === 'intrinsic') return instruction.operation.effect === 'write';
  return kind === 'jump' || kind === 'call' || kind === 'unknown';
}
