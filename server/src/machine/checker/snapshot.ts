import type { InstructionTable } from '../instruction-table';
import type {
  InstructionId,
  MachineInstruction,
  MachinePhi,
  MachineProgram,
  UnpackedProgram,
  ValueId,
} from '../program';
import type { Fault } from '../target';
import { canRemake, isTransfer } from '../transfers';

/** The program as it was before allocation, which the allocated one must still amount to. */
export interface ProgramSnapshot {
  readonly instructions: readonly (readonly InstructionId[])[];
  readonly phis: readonly (readonly MachinePhi[])[];
  readonly descriptions: ReadonlyMap<InstructionId, string>;
  readonly cheapDefinitions: ReadonlyMap<ValueId, InstructionId>;
}

export function snapshotProgram(program: MachineProgram): ProgramSnapshot {
  const { table } = program;
  const descriptions = new Map<InstructionId, string>();
  const cheapDefinitions = new Map<ValueId, InstructionId>();
  for (const block of program.blocks) {
    for (const id of block.instructions) {
      descriptions.set(id, describe(table.unpack(id)));
      if (canRemake(table, id)) cheapDefinitions.set(table.soleResult(id), id);
    }
  }
  return {
    instructions: program.blocks.map((block) => [...block.instructions]),
    phis: program.blocks.map((block) =>
      block.phis.map((phi) => ({ ...phi, sources: [...phi.sources] })),
    ),
    descriptions,
    cheapDefinitions,
  };
}

/** Everything about an instruction that allocation may not change. */
function describe({ operation, flags, results, sources }: MachineInstruction): string {
  let text = `${operation.name} ${flags}`;
  for (const { kind, file, values, bits, modifiers, fixed, tiedTo, lateKill } of [
    ...results,
    ...sources,
  ]) {
    text += ` ${kind},${file},${values.join('+')},${bits},${modifiers},${fixed},${tiedTo},${lateKill}`;
  }
  return text;
}

/** Each block must hold its instructions unchanged and in order, with transfers and remakes between. */
export function checkAgainstSnapshot(program: UnpackedProgram, snapshot: ProgramSnapshot): Fault[] {
  const faults: Fault[] = [];
  const report = ({ operation, origin }: MachineInstruction, problem: string): void => {
    faults.push({ message: `${operation.name} ${problem}`, origin });
  };
  const { table } = program;
  for (const block of program.blocks) {
    const required = snapshot.instructions[block.id].filter((id) => !canRemake(table, id));
    let next = 0;
    for (const instruction of block.instructions) {
      if (isTransfer(instruction)) continue;
      const isCheap = canRemake(table, instruction.id);
      const original = isCheap ? remadeFrom(table, instruction, snapshot) : required[next++];
      if (original === undefined || (original !== instruction.id && !isCheap)) {
        report(instruction, 'is not the instruction that stood here before allocation');
        break;
      }
      if (snapshot.descriptions.get(original) !== describe(instruction)) {
        report(instruction, 'was changed by allocation');
      }
      if (
        instruction.operation.effect === 'terminator' &&
        instruction !== block.instructions.at(-1)
      ) {
        report(instruction, 'no longer ends its block');
      }
    }
    if (next < required.length) report(table.unpack(required[next]), 'was lost in allocation');
  }
  return faults;
}

function remadeFrom(
  table: InstructionTable,
  remake: MachineInstruction,
  snapshot: ProgramSnapshot,
): InstructionId | undefined {
  const original = snapshot.cheapDefinitions.get(table.soleResult(remake.id));
  const isSame =
    original !== undefined &&
    table.operation(original) === remake.operation &&
    table.detail(original) === remake.detail;
  return isSame ? original : undefined;
}
