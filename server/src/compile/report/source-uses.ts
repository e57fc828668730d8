/** Who reads each value in the text, noted before the passes rewrite it. */
import { addToGroup } from '../../base/grouping';
import { IntList } from '../../base/int-list';
import type { Origin } from '../../base/locations';
import type { Instruction, Shader, Source } from '../../nir/shader';

export interface RegisterWrite {
  readonly value: Source;
  readonly mask: number;
}

export interface SourceUses {
  /** By instruction id, in text order. */
  readonly instructions: readonly (Instruction | undefined)[];
  /** Four numbers a use, in text order: the value's id, its components as a mask, the user's id, its origin. */
  readonly uses: IntList;
  /** By the register's declaration. */
  readonly registerWrites: ReadonlyMap<Instruction, readonly RegisterWrite[]>;
}

export const numbersPerUse = 4;

/** In place of a user's id, for one that defines nothing. */
export const NO_RESULT = -1;

export function recordSourceUses(shader: Shader): SourceUses {
  const instructions = new Array<Instruction | undefined>(shader.valueCount);
  const uses = new IntList(2 * numbersPerUse * (shader.valueCount + 1));
  const registerWrites = new Map<Instruction, RegisterWrite[]>();
  const add = ({ value, swizzle }: Source, user: number, origin: Origin): void => {
    let mask = 0;
    for (let at = 0; at < swizzle.length; at++) mask |= 1 << swizzle[at];
    uses.push(value.id);
    uses.push(mask);
    uses.push(user);
    uses.push(origin);
  };
  for (const owner of shader.functions) {
    for (const block of owner.blocks) {
      const { parent } = block;
      if (parent?.kind === 'if' && parent.thenArm[0] === block) {
        add(parent.condition, NO_RESULT, parent.origin);
      }
      for (const instruction of block.instructions) {
        instructions[instruction.id] = instruction;
        const user = instruction.components > 0 ? instruction.id : NO_RESULT;
        for (const source of instruction.sources) add(source, user, instruction.origin);
        if (instruction.kind === 'intrinsic' && instruction.operation.name === 'store_reg') {
          const [value, register] = instruction.sources;
          const write = { value, mask: Number(instruction.detail.wrmask ?? -1) };
          addToGroup(registerWrites, register.value, write);
        }
      }
    }
  }
  return { instructions, uses, registerWrites };
}
