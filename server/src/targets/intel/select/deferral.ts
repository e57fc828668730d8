/** Finds the ALU instructions that their users take in, and which so emit nothing where they stand. */
import { ifAfter } from '../../../nir/control-flow';
import { constantNumber, countUses, isAlu } from '../../../nir/queries';
import type { AluInstruction, Instruction, Shader } from '../../../nir/shader';
import { storeOf } from '../passes/vec-shapes';
import { computes, logicOperations, rowOf } from './operations';

export function findDeferred(shader: Shader): Uint8Array {
  const uses = countUses(shader);
  const conditionUses = new Int32Array(shader.valueCount);
  /** The block of the last such use. */
  const conditionBlocks = new Int32Array(shader.valueCount);
  for (const block of shader.entry.blocks) {
    const noteCondition = ({ id }: Instruction): void => {
      conditionUses[id]++;
      conditionBlocks[id] = block.index;
    };
    for (const user of block.instructions) {
      if (isAlu(user, 'bcsel')) noteCondition(user.sources[0].value);
    }
    const branch = ifAfter(block);
    if (branch) noteCondition(branch.condition.value);
  }

  const deferred = new Uint8Array(shader.valueCount);
  for (const { index, instructions } of shader.entry.blocks) {
    instructions.forEach((alu, position) => {
      if (alu.kind !== 'alu' || !computes(alu)) return;
      const operand = alu.sources[0].value;
      const isPrivate =
        operand.kind === 'alu' && uses[operand.id] === 1 && operand.block === alu.block;
      if (isAlu(alu, 'fsat') && isPrivate && rowOf(operand)?.resultType === 'F') {
        deferred[operand.id] = 1;
      }
      if (storeOf(instructions, position, uses)) deferred[alu.id] = 1;
      if (conditionUses[alu.id] !== uses[alu.id]) return;
      // There is one flag, so Mesa repeats a comparison at each use rather than keep its result.
      const isLocal = uses[alu.id] === 1 && conditionBlocks[alu.id] === index;
      if (!isComparison(alu) && !(isLocal && logicOperations.has(alu.operation.name))) return;
      deferred[alu.id] = 1;
      if (isPrivate && isZeroTest(alu) && isAlu(operand, 'iand')) deferred[operand.id] = 1;
    });
  }
  return deferred;
}

function isComparison(alu: AluInstruction): boolean {
  return rowOf(alu)?.name.startsWith('cmp') ?? false;
}

function isZeroTest(alu: AluInstruction): boolean {
  return (isAlu(alu, 'ine') || isAlu(alu, 'ieq')) && constantNumber(alu.sources[1]) === 0;
}
