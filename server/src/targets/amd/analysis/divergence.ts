/**
 * Which values differ between the lanes of a wave, and so which ifs and loops must run by masking
 * lanes rather than by branching. It takes loop-closed SSA, and ignores a dump's own marks.
 *
 * Every value starts as scalar and only ever rises, along its uses, so the cost is linear.
 */
import { phisOf } from '../../../nir/control-flow';
import { forEachInstruction } from '../../../nir/queries';
import type { If, Instruction, Shader } from '../../../nir/shader';
import type { AluOperation, IntrinsicOperation } from '../../../ops/operation';
import { scalarArithmetic } from '../isa/scalar';
import type { Construct, Structure } from './structure';

export enum Spread {
  /** The same in every lane, and in an SGPR. */
  Scalar,
  /** The same in every lane, but made by the vector unit, as all float arithmetic is. */
  UniformVector,
  Divergent,
}

export interface Divergence {
  /** By instruction id. */
  readonly spreads: Uint8Array;
  readonly masked: ReadonlySet<Construct>;
}

/** Whether its result is the same in every lane when its sources are. */
function readsSharedState({ name, memory, effect }: IntrinsicOperation): boolean {
  if (!memory) return name === 'get_ssbo_size';
  return effect !== 'write' && memory.space !== 'scratch';
}

function ignoresSources(instruction: Instruction): boolean {
  if (instruction.kind !== 'intrinsic') return false;
  const { name, isUniform } = instruction.operation;
  return isUniform || (name === 'reduce' && !instruction.detail.cluster_size);
}

/** The spread of an instruction whose sources are all scalar. */
function ownSpread(instruction: Instruction): Spread {
  switch (instruction.kind) {
    case 'alu':
      return instruction.bitSize === 1 || hasScalarForm(instruction.operation)
        ? Spread.Scalar
        : Spread.UniformVector;
    case 'texture':
      return Spread.UniformVector;
    case 'intrinsic': {
      const { name } = instruction.operation;
      if (name.endsWith('image_size')) return Spread.UniformVector;
      return ignoresSources(instruction) || readsSharedState(instruction.operation)
        ? Spread.Scalar
        : Spread.Divergent;
    }
    case 'unknown':
      return Spread.Divergent;
    default:
      return Spread.Scalar;
  }
}

function spreadThrough(user: Instruction, spread: Spread): Spread {
  if (spread === Spread.Divergent) return ignoresSources(user) ? Spread.Scalar : spread;
  return user.bitSize === 1 || user.kind === 'intrinsic' ? Spread.Scalar : spread;
}

export function analyseDivergence(shader: Shader, structure: Structure): Divergence {
  const spreads = new Uint8Array(shader.valueCount);
  const masked = new Set<Construct>();
  const risen: Instruction[] = [];
  const newlyMasked: Construct[] = [];
  const raise = (value: Instruction, spread: Spread): void => {
    if (spread <= spreads[value.id]) return;
    spreads[value.id] = spread;
    risen.push(value);
  };
  const mask = (construct: Construct | undefined): void => {
    if (!construct || masked.has(construct)) return;
    masked.add(construct);
    newlyMasked.push(construct);
  };

  const { firstUse, nextUse, users } = findUses(shader, structure.ifs);
  forEachInstruction(shader, (instruction) => raise(instruction, ownSpread(instruction)));
  maskEndlessLoops(structure, mask, masked);
  while (risen.length > 0 || newlyMasked.length > 0) {
    for (let value = risen.pop(); value; value = risen.pop()) {
      for (let use = firstUse[value.id]; use >= 0; use = nextUse[use]) {
        const user = users[use];
        if (user.kind !== 'if') raise(user, spreadThrough(user, spreads[value.id]));
        else if (spreads[value.id] === Spread.Divergent) mask(user);
      }
    }
    for (let construct = newlyMasked.pop(); construct; construct = newlyMasked.pop()) {
      for (const phi of phisOf(structure.blockAfter(construct))) raise(phi, Spread.Divergent);
      if (construct.kind === 'if') {
        mask(structure.leaves.get(construct));
      } else {
        // All its breaks work on the mask. A loop inside it may be reached with no lane left, and
        // only a masked one is sure to end then.
        const { breakingIfs, innerLoops } = structure.loops.get(construct)!;
        breakingIfs.forEach(mask);
        innerLoops.forEach(mask);
      }
    }
  }
  return { spreads, masked };
}

/** No lane gets past an endless loop but a wave without lanes does, which only masking expresses. */
function maskEndlessLoops(
  structure: Structure,
  mask: (construct: Construct) => void,
  masked: ReadonlySet<Construct>,
): void {
  for (const [loop, { hasBreak }] of structure.loops) {
    if (hasBreak) continue;
    for (
      let around: Construct | null = loop;
      around && !masked.has(around);
      around = around.parent
    ) {
      mask(around);
    }
  }
}

/** Each value's users, as linked lists in flat arrays. */
function findUses(
  shader: Shader,
  ifs: readonly If[],
): { firstUse: Int32Array; nextUse: number[]; users: (Instruction | If)[] } {
  const firstUse = new Int32Array(shader.valueCount).fill(-1);
  const nextUse: number[] = [];
  const users: (Instruction | If)[] = [];
  const addUse = ({ id }: Instruction, user: Instruction | If): void => {
    nextUse.push(firstUse[id]);
    firstUse[id] = users.push(user) - 1;
  };
  forEachInstruction(shader, (instruction) => {
    for (const source of instruction.sources) addUse(source.value, instruction);
  });
  for (const branch of ifs) addUse(branch.condition.value, branch);
  return { firstUse, nextUse, users };
}

/** Those that only give registers another name. */
export const renamings: ReadonlySet<string> = new Set([
  ...['mov', 'vec2', 'vec3', 'vec4', 'vec5', 'vec8', 'vec16', 'u2u8', 'u2u16'],
  ...['pack_64_2x32_split', 'unpack_64_2x32_split_x', 'unpack_64_2x32_split_y'],
]);

const scalarForms = new Set([
  ...renamings,
  ...scalarArithmetic.keys(),
  ...['ineg', 'fneg', 'fabs', 'bcsel', 'b2f32', 'b2i32', 'b2b32', 'i2i32', 'u2u32', 'ubfe', 'ibfe'],
  ...['extract_u8', 'extract_i8', 'extract_u16', 'extract_i16'],
]);

function hasScalarForm({ name }: AluOperation): boolean {
  return scalarForms.has(name);
}
