/** Questions about single instructions, and walks over all of them. */
import { sameItems } from '../base/objects';
import type { Bits } from '../ops/operation';
import { ifAfter } from './control-flow';
import { identitySwizzle } from './create';
import { hasAccess } from './operands';
import type {
  AluInstruction,
  Block,
  Instruction,
  IntrinsicInstruction,
  Shader,
  Source,
  TextureInstruction,
} from './shader';

/** The name is in the type, so that a failed test leaves the instruction's type as it was. */
type Named<Kind, Name> = Kind & { readonly operation: { readonly name: Name } };

export function isAlu<Name extends string>(
  instruction: Instruction,
  name: Name,
): instruction is Named<AluInstruction, Name> {
  return instruction.kind === 'alu' && instruction.operation.name === name;
}

export function isIntrinsic<Name extends string>(
  instruction: Instruction,
  name: Name,
): instruction is Named<IntrinsicInstruction, Name> {
  return instruction.kind === 'intrinsic' && instruction.operation.name === name;
}

/** Whether it is a vecN, the only operations that have a one-component input for each result component. */
export function isVector(instruction: Instruction): boolean {
  return (
    instruction.kind === 'alu' &&
    instruction.operation.output.components === instruction.sources.length &&
    instruction.operation.name.startsWith('vec')
  );
}

export function readsConstant({ value }: Source): boolean {
  return value.kind === 'constant';
}

/** The bits of a constant, if every component that the source reads has the same. */
export function constantBits({ value, swizzle }: Source): Bits | undefined {
  if (value.kind !== 'constant') return undefined;
  const bits = value.detail[swizzle[0]];
  for (let at = 1; at < swizzle.length; at++) {
    if (value.detail[swizzle[at]] !== bits) return undefined;
  }
  return bits;
}

export function constantNumber(source: Source): number | undefined {
  const bits = constantBits(source);
  return bits === undefined ? undefined : Number(bits);
}

export function sameSource(first: Source, second: Source): boolean {
  return first.value === second.value && sameItems(first.swizzle, second.swizzle);
}

/** Whether it reads all of its value's components, in order. */
export function readsWhole({ value, swizzle }: Source): boolean {
  return sameItems(swizzle, identitySwizzle(value.components));
}

/** Whether it gives the same result wherever its sources are available. */
export function isReorderable(instruction: Instruction): boolean {
  switch (instruction.kind) {
    case 'alu':
    case 'constant':
    case 'undefined':
    case 'texture':
      return true;
    case 'intrinsic': {
      const { effect } = instruction.operation;
      if (effect !== 'read') return effect === 'pure';
      return hasAccess(instruction, 'reorderable');
    }
    default:
      return false;
  }
}

const constantBufferLoads = new Set(['load_ubo', 'load_uniform', 'load_push_constant']);

/** A constant or a direct constant-buffer load, which usually ends up inside its user's encoding. */
export function isOperandLike(instruction: Instruction): boolean {
  if (instruction.kind === 'constant' || instruction.kind === 'undefined') return true;
  return (
    instruction.kind === 'intrinsic' &&
    constantBufferLoads.has(instruction.operation.name) &&
    instruction.sources.every(readsConstant)
  );
}

/** Older releases print the scope as a number, with 0 for none. */
export function hasScope(
  { detail }: IntrinsicInstruction,
  scope: 'execution_scope' | 'memory_scope',
): boolean {
  return detail[scope] !== undefined && detail[scope] !== 'NONE' && detail[scope] !== 0;
}

export function isImageAccess({ operation }: Pick<IntrinsicInstruction, 'operation'>): boolean {
  return operation.name.includes('image_');
}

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

/**
 * Like `someInstruction`, without looking at ALU, constants and phis, which are nine in ten. A yes may be
 * for one that has been dropped. Ask it only while every instruction that was emitted is in its block.
 */
export function mayHave(
  { uncommon }: Shader,
  test: (instruction: Instruction) => boolean,
): boolean {
  for (let position = uncommon.length - 1; position >= 0; position--) {
    const instruction = uncommon[position];
    if (instruction.block === null) {
      uncommon[position] = uncommon.at(-1)!;
      uncommon.pop();
    } else if (test(instruction)) return true;
  }
  return false;
}

export function isLookup(instruction: Instruction): instruction is TextureInstruction {
  return instruction.kind === 'texture';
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

export function countInstructions(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { instructions }) => sum + instructions.length, 0);
}
