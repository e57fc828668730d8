/** The rules that one instruction's registers must obey, whatever they hold. */
import { type MachineInstruction, NONE, type Operand, type UnpackedProgram } from '../program';
import { canRemake, isTransfer } from '../transfers';

/** What the allocation of one file claims, in units. */
export interface FileBounds {
  readonly budget: number;
  readonly units: number;
  readonly slots: number;
}

export function isPlaceOf(
  operand: Operand,
  file: number,
  instruction: MachineInstruction,
): boolean {
  // A target may name a register that is outside allocation, such as the one that reads as zero.
  return operand.file === file && (operand.values.length > 0 || isTransfer(instruction));
}

export function findBrokenConstraint(
  program: UnpackedProgram,
  instruction: MachineInstruction,
  file: number,
  bounds: FileBounds,
): string | null {
  const results = instruction.results.filter((operand) => isPlaceOf(operand, file, instruction));
  const sources = instruction.sources.filter((operand) => isPlaceOf(operand, file, instruction));
  for (const operand of [...results, ...sources]) {
    const problem =
      operand.kind === 'slot'
        ? checkSlot(program, operand, bounds)
        : (checkRegister(program, operand, bounds) ?? checkLimit(program, instruction, operand));
    if (problem) return problem;
  }
  for (const result of results) {
    if (result.tiedTo !== NONE && instruction.sources[result.tiedTo].register !== result.register) {
      return 'a result is not in the register of the source that it is tied to';
    }
    if (results.some((other) => other !== result && overlap(other, result))) {
      return 'two results overlap';
    }
    const tied = instruction.sources[result.tiedTo];
    if (sources.some((source) => source.lateKill && source !== tied && overlap(source, result))) {
      return 'a result overlaps a source that is still needed while it is written';
    }
  }
  return null;
}

function overlap(first: Operand, second: Operand): boolean {
  return (
    first.kind === second.kind &&
    first.register < second.register + second.size &&
    second.register < first.register + first.size
  );
}

function checkSlot(
  program: UnpackedProgram,
  { file, register, size }: Operand,
  bounds: FileBounds,
): string | null {
  const { alignment, widestSpill } = program.files[file];
  if (register < 0 || register + size > bounds.slots) {
    return `slot ${register} is outside the ${bounds.slots} that are counted`;
  }
  if (register % alignment(size) !== 0) return `slot ${register} is not aligned`;
  return size > widestSpill ? `no spill is ${size} units wide` : null;
}

function checkRegister(
  program: UnpackedProgram,
  operand: Operand,
  bounds: FileBounds,
): string | null {
  const { register, size, fixed } = operand;
  const file = program.files[operand.file];
  if (register < 0) return 'an operand has no register';
  const name = (): string => file.format(register, size);
  if (register + size > bounds.budget) return `${name()} is over the budget`;
  if (register + size > bounds.units) return `${name()} is above the registers that are counted`;
  if (register % file.alignment(size) !== 0) return `${name()} is not aligned`;
  if (fixed !== NONE && register !== fixed) {
    return `${name()} should be the fixed ${file.format(fixed, size)}`;
  }
  return null;
}

function checkLimit(
  program: UnpackedProgram,
  instruction: MachineInstruction,
  { file, register, size, values }: Operand,
): string | null {
  // A constant has its limit from a reader, which is checked itself. Remade for a phi, it may lie anywhere.
  if (canRemake(program.table, instruction.id)) return null;
  const overLimit = values.some((value, position) => {
    const limit = program.values.limits.get(value);
    return limit !== undefined && register + ((position + 1) * size) / values.length > limit.units;
  });
  const name = (): string => program.files[file].format(register, size);
  return overLimit ? `${name()} is above the limit of a value in it` : null;
}
