/** What the sources of intrinsics, lookups and derefs may be. */
import { counted } from '../../syntax/counted';
import type { Instruction } from '../shader';
import type { Problems } from './problem';

export function refuseBoolean(
  user: Instruction,
  index: number,
  role: string,
  problems: Problems,
): void {
  const { value } = user.sources[index];
  if (value.bitSize !== 1) return;
  problems.add(user, index, `${problems.nameOf(value)} is a boolean, but the ${role} is a number`);
}

export function expectWordOrHalf(
  user: Instruction,
  index: number,
  role: string,
  problems: Problems,
): void {
  const { value } = user.sources[index];
  if (value.bitSize === 16 || value.bitSize === 32) return;
  const given = `${problems.nameOf(value)} is ${counted(value.bitSize, 'bit')} wide`;
  problems.add(user, index, `${given}, but the ${role} takes 16 or 32 bits`);
}

export function expectDeref(instruction: Instruction, index: number, problems: Problems): void {
  const { value } = instruction.sources[index];
  if (value.kind === 'deref' || value.kind === 'unknown') return;
  problems.add(instruction, index, `${problems.nameOf(value)} is not a deref`);
}
