/** What the checks of the validator share. */
import type { Origin } from '../../base/locations';
import { counted } from '../../base/wording';
import type { Instruction, Shader } from '../shader';

export interface Problem {
  readonly message: string;
  readonly origin: Origin;
  /** Null for the condition of an if. */
  readonly instruction: Instruction | null;
  /** The index of the source at fault, or the part of the instruction. */
  readonly part: number | 'result' | 'opcode';
  /** It follows from the shape of the control flow, and not from the instruction alone. */
  readonly aboutFlow: boolean;
  /** The definition of the value that it is about. */
  readonly related?: Origin;
}

export class Problems {
  readonly all: Problem[] = [];

  constructor(private readonly shader: Shader) {}

  add(instruction: Instruction, part: Problem['part'], message: string, aboutFlow = false): void {
    const related = typeof part === 'number' ? instruction.sources[part]?.value.origin : undefined;
    this.all.push({ message, origin: instruction.origin, instruction, part, aboutFlow, related });
  }

  nameOf(value: Instruction): string {
    return this.shader.names[value.id] ?? 'this operand';
  }

  /** Reports a source that does not read exactly `components` components. */
  expectComponents(
    instruction: Instruction,
    index: number,
    components: number,
    reader: string,
  ): void {
    const { value, swizzle } = instruction.sources[index];
    if (swizzle.length === components) return;
    const given = `${this.nameOf(value)} gives ${counted(swizzle.length, 'lane')}`;
    this.add(instruction, index, `${given} here, but ${reader} takes ${components}`);
  }

  expectBits(instruction: Instruction, index: number, bitSize: number, reason: string): void {
    const { value } = instruction.sources[index];
    if (value.bitSize === bitSize) return;
    const given = `${this.nameOf(value)} is ${counted(value.bitSize, 'bit')} wide`;
    this.add(instruction, index, `${given}, but ${reason} ${counted(bitSize, 'bit')}`);
  }

  /** False, and reported, when the instruction has another number of sources. */
  expectCount(instruction: Instruction, count: number, name: string, roles = ''): boolean {
    const { length } = instruction.sources;
    if (length === count) return true;
    const message = `${name} takes ${counted(count, 'operand')}${roles}, but has ${length}`;
    this.add(instruction, length > count ? count : 'opcode', message);
    return false;
  }
}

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
