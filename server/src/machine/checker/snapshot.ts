import type { MachineInstruction, MachinePhi, MachineProgram, ValueId } from '../program';
import type { Fault } from '../target';
import { canRemake, isTransfer } from '../transfers';

/** The program as it was before allocation, which the allocated one must still amount to. */
export interface ProgramSnapshot {
  readonly instructions: readonly (readonly MachineInstruction[])[];
  readonly phis: readonly (readonly MachinePhi[])[];
  readonly descriptions: ReadonlyMap<MachineInstruction, string>;
  readonly cheapDefinitions: ReadonlyMap<ValueId, MachineInstruction>;
}

export function snapshotProgram(program: MachineProgram): ProgramSnapshot {
  const descriptions = new Map<MachineInstruction, string>();
  const cheapDefinitions = new Map<ValueId, MachineInstruction>();
  for (const block of program.blocks) {
    for (const instruction of block.instructions) {
      descriptions.set(instruction, describe(instruction));
      if (canRemake(instruction)) {
        cheapDefinitions.set(instruction.results[0].values[0], instruction);
      }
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
export function checkAgainstSnapshot(program: MachineProgram, snapshot: ProgramSnapshot): Fault[] {
  const faults: Fault[] = [];
  const report = ({ operation, origin }: MachineInstruction, problem: string): void => {
    faults.push({ message: `${operation.name} ${problem}`, origin });
  };
  for (const block of program.blocks) {
    const required = snapshot.instructions[block.id].filter(
      (instruction) => !canRemake(instruction),
    );
    let next = 0;
    for (const instruction of block.instructions) {
      if (isTransfer(instruction)) continue;
      const original = canRemake(instruction)
        ? remadeFrom(instruction, snapshot)
        : required[next++];
      if (!original || (original !== instruction && !canRemake(instruction))) {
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
    if (next < required.length) report(required[next], 'was lost in allocation');
  }
  return faults;
}

function remadeFrom(
  remake: MachineInstruction,
  snapshot: ProgramSnapshot,
): MachineInstruction | undefined {
  const original = snapshot.cheapDefinitions.get(remake.results[0].values[0]);
  return original?.operation === remake.operation && original.detail === remake.detail
    ? original
    : undefined;
}
