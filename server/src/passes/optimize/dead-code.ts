import { ifAfter } from '../../nir/control-flow';
import type { Block, Instruction, NirFunction } from '../../nir/shader';
import type { Pass } from '../pass';

/** Required, because selectors take everything that they are given to be needed. */
export const removeDeadCode: Pass = {
  name: 'dce',
  isIdempotent: true,
  run({ entry, valueCount }) {
    const { needed, suspects } = findNeeded(entry, valueCount);
    let changed = false;
    for (const { instructions } of suspects) {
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

interface Needs {
  /** By id: whether an effect or a branch depends on the instruction. Cycles of phis do not count. */
  readonly needed: Uint8Array;
  /** The only blocks that may hold dead code. */
  readonly suspects: readonly Block[];
}

/**
 * A value comes before its readers, so one walk backwards settles it. The exception is what a loop's
 * phis read from the back edge: the walk has passed that, and it is followed from there.
 */
export function findNeeded({ blocks }: NirFunction, valueCount: number): Needs {
  const needed = new Uint8Array(valueCount);
  const suspects: Block[] = [];
  const late: Instruction[] = [];
  const needLate = ({ sources }: Instruction, reached: Block): void => {
    for (const { value } of sources) {
      if (!needed[value.id] && value.block!.index >= reached.index) late.push(value);
      needed[value.id] = 1;
    }
  };
  for (let index = blocks.length - 1; index >= 0; index--) {
    const block = blocks[index];
    const branch = ifAfter(block);
    if (branch) needed[branch.condition.value.id] = 1;
    const { instructions } = block;
    for (let position = instructions.length - 1; position >= 0; position--) {
      const user = instructions[position];
      if (needed[user.id] || hasEffect(user)) {
        needed[user.id] = 1;
        if (user.kind === 'phi') needLate(user, block);
        else for (const source of user.sources) needed[source.value.id] = 1;
      } else if (suspects.at(-1) !== block) suspects.push(block);
    }
    for (let user = late.pop(); user; user = late.pop()) needLate(user, block);
  }
  return { needed, suspects };
}

export function hasEffect(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (kind === 'intrinsic') return instruction.operation.effect === 'write';
  return kind === 'jump' || kind === 'call' || kind === 'unknown';
}
