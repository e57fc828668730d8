/** Recognises the instructions that the lowering of vecN deals with. */
import type { Origin } from '../../../base/locations';
import { isIntrinsic, isVector } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction } from '../../../nir/shader';
import type { VecRefusal } from '../decisions';

/** A vecN that one hardware register can hold. */
export function isRegisterVec(instruction: Instruction): boolean {
  return isVector(instruction) && instruction.components <= 4 && instruction.bitSize !== 64;
}

/** The store right after a value, when that is its only use: the value then writes a register. */
export function storeOf(
  instructions: readonly Instruction[],
  position: number,
  uses: Int32Array,
): IntrinsicInstruction | null {
  const value = instructions[position];
  const next = instructions.at(position + 1);
  if (!next || uses[value.id] !== 1 || !isIntrinsic(next, 'store_reg')) return null;
  return next.sources[0].value === value ? (next as IntrinsicInstruction) : null;
}

export function registerReadBy(instruction: Instruction): IntrinsicInstruction | null {
  if (!isIntrinsic(instruction, 'load_reg')) return null;
  return instruction.sources[0].value as IntrinsicInstruction;
}

/** It works component by component, or repeats one result in every component as this hardware's dot products do. */
export function canWriteAnyComponents(instruction: Instruction): boolean {
  if (instruction.kind !== 'alu') return false;
  const { name, inputs, output } = instruction.operation;
  if (name.startsWith('fdot') || name.startsWith('fdph')) return true;
  return output.components === 0 && inputs.every((input) => input.components === 0);
}

interface Access {
  readonly position: number;
  readonly by: Origin;
}

/** The latest read and writes of each register, during a walk over the shader in text order. */
export class RegisterAccesses {
  private readonly reads: (Access | undefined)[];
  /** For each register, by component. */
  private readonly writes: (Access[] | undefined)[];

  constructor(valueCount: number) {
    this.reads = new Array(valueCount);
    this.writes = new Array(valueCount);
  }

  noteRead(register: Instruction, position: number, by: Origin): void {
    this.reads[register.id] = { position, by };
  }

  noteWrite(register: Instruction, mask: number, position: number, by: Origin): void {
    const components = (this.writes[register.id] ??= []);
    for (let component = 0; component < 4; component++) {
      if (mask & (1 << component)) components[component] = { position, by };
    }
  }

  /** What forbids moving a write of these components from here back to the instruction at `position`. */
  hazardSince(position: number, register: Instruction, mask: number): VecRefusal | null {
    const read = this.reads[register.id];
    if (read && read.position > position) return { reason: 'register-read', obstacle: read.by };
    const write = this.writes[register.id]?.find(
      (access, component) => mask & (1 << component) && access?.position > position,
    );
    return write ? { reason: 'register-written', obstacle: write.by } : null;
  }
}
