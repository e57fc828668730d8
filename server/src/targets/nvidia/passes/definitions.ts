/** What the machine passes need to know about values, and how they replace one. */
import { PADDING } from '../../../machine/program';
import type { MachineInstruction, MachineProgram, ValueId } from '../../../machine/program';

/** By value. */
export interface Definitions {
  /** Only for an instruction whose one result is that value alone. */
  readonly instructions: (MachineInstruction | undefined)[];
  readonly uses: Int32Array;
}

export function findDefinitions(program: MachineProgram): Definitions {
  const instructions = new Array<MachineInstruction | undefined>(program.values.length);
  const uses = new Int32Array(program.values.length);
  for (const block of program.blocks) {
    for (const phi of block.phis) for (const value of phi.sources) uses[value]++;
    for (const instruction of block.instructions) {
      const { results, sources } = instruction;
      if (results.length === 1 && results[0].size === 1) {
        instructions[results[0].values[0]] = instruction;
      }
      for (const { values } of sources) {
        for (const value of values) if (value !== PADDING) uses[value]++;
      }
    }
  }
  return { instructions, uses };
}

function current({ values }: MachineProgram, value: ValueId): ValueId {
  return value === PADDING ? value : (values[value].replacement ?? value);
}

/** A replacement is never itself replaced within one pass, so one step is enough. */
export function followReplacements(program: MachineProgram, { sources }: MachineInstruction): void {
  for (const source of sources) {
    for (const value of source.values) {
      if (current(program, value) === value) continue;
      source.values = source.values.map((member) => current(program, member));
      break;
    }
  }
}

export function followReplacementsInPhis(program: MachineProgram): void {
  for (const block of program.blocks) {
    for (const { sources } of block.phis) {
      sources.forEach((value, edge) => (sources[edge] = current(program, value)));
    }
  }
}
