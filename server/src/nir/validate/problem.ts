import { counted } from '../../syntax/counted';
import type { Instruction, Origin, Shader } from '../shader';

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

  /** Reports a source that does not read exactly `lanes` lanes. */
  expectLanes(instruction: Instruction, index: number, lanes: number, reader: string): void {
    const { value, swizzle } = instruction.sources[index];
    if (swizzle.length === lanes) return;
    const given = `${this.nameOf(value)} gives ${counted(swizzle.length, 'lane')}`;
    this.add(instruction, index, `${given} here, but ${reader} takes ${lanes}`);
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
