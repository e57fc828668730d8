/** A clause is a run of like loads, which the memory system serves without another wave's between them. */
import { createInstruction } from '../../../machine/create';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { clause } from '../isa/control';
import { type Family, rowOf } from '../isa/row';
import { isMemory } from '../isa/timing';
import type { LaidBlock } from './layout';

export const longestClause = 63;

/** The source that holds the descriptor, for the families that read through one. */
const descriptorSources: Partial<Record<Family, number>> = { smem: 0, mubuf: 1, mimg: 0 };

/**
 * Equal for loads that are likely to read memory close together: through one descriptor, or through
 * addresses. Null for any other instruction.
 */
export function clauseKeyOf(instruction: MachineInstruction): string | null {
  const row = rowOf(instruction);
  const { family, effect } = row;
  if (!isMemory(row) || effect === 'write' || effect === 'barrier') {
    return null;
  }
  const descriptor = instruction.sources[descriptorSources[family] ?? -1] as Operand | undefined;
  return descriptor && descriptor.size > 2 ? `${family} ${descriptor.values[0]}` : family;
}

const isAccess = (instruction: MachineInstruction): boolean => isMemory(rowOf(instruction));

export function markClauses(block: LaidBlock): void {
  const { instructions } = block;
  if (!instructions.some(isAccess)) return;
  const keys = instructions.map(clauseKeyOf);
  block.instructions = [];
  for (let first = 0; first < instructions.length;) {
    let end = first + 1;
    while (keys[first] !== null && keys[end] === keys[first] && end - first < longestClause) end++;
    if (end - first > 1) {
      block.instructions.push(
        createInstruction(clause, [], [], instructions[first].origin, 0, end - first - 1),
      );
    }
    while (first < end) block.instructions.push(instructions[first++]);
  }
}
