/** Where each machine value ended up, and over which lines it is live. */
import { lineOf } from '../../base/locations';
import { phiPredecessors } from '../../machine/control-flow';
import { NONE, PADDING, type ValueId } from '../../machine/program';
import type { FileAllocation } from '../allocate';
import type { Compilation } from '../pipeline';
import { Fate } from '../result';

/** All by value id. */
export interface MachineValues {
  /** `Dead` for a value that is not in the program, or that nothing reads. */
  readonly fate: Uint8Array;
  readonly register: Int32Array;
  readonly liveFrom: Int32Array;
  readonly liveTo: Int32Array;
}

export function describeMachineValues(compilation: Compilation): MachineValues {
  const count = compilation.program.values.count;
  const values = {
    fate: new Uint8Array(count),
    register: new Int32Array(count).fill(NONE),
    liveFrom: new Int32Array(count).fill(NONE),
    liveTo: new Int32Array(count).fill(NONE),
  };
  findLiveRanges(compilation, values);
  const { allocation } = compilation;
  if (allocation.kind === 'failed') return values;
  findRegisters(compilation, allocation.files, values);
  for (const { spillChoices } of allocation.files) {
    for (const { value, remade } of spillChoices) {
      values.fate[value] = remade ? Fate.Remade : Fate.Spilled;
    }
  }
  return values;
}

function findLiveRanges(
  { unallocated: program, analyses, shader: { locations } }: Compilation,
  { fate, liveFrom, liveTo }: MachineValues,
): void {
  const { table } = program;
  const touch = (value: ValueId, line: number): void => {
    if (value === PADDING) return;
    if (liveFrom[value] === NONE || line < liveFrom[value]) liveFrom[value] = line;
    if (line > liveTo[value]) liveTo[value] = line;
  };
  const lastLines = new Int32Array(program.blocks.length);
  for (const { id, instructions, origin } of program.blocks) {
    let lastLine = lineOf(locations, origin);
    for (let position = 0; position < instructions.length; position++) {
      const instruction = instructions[position];
      const line = lineOf(locations, table.origin(instruction));
      const firstSource = table.firstSource(instruction);
      for (
        let cell = table.firstResult(instruction), end = table.end(instruction);
        cell < end;
        cell++
      ) {
        const value = table.value(cell);
        touch(value, line);
        if (cell >= firstSource && value !== PADDING) fate[value] = Fate.InRegister;
      }
      lastLine = Math.max(lastLine, line);
    }
    lastLines[id] = lastLine;
  }
  for (const block of program.blocks) {
    for (const phi of block.phis) {
      const predecessors = phiPredecessors(program, block, phi);
      touch(phi.result, lineOf(locations, phi.origin));
      phi.sources.forEach((source, edge) => {
        fate[source] = Fate.InRegister;
        touch(source, lastLines[predecessors[edge]]);
      });
    }
    // What the next round of a loop needs is live to the loop's end.
    analyses.forEach((analysis, file) => {
      if (!analysis || !block[program.files[file].edges].successors.some((id) => id <= block.id)) {
        return;
      }
      for (const value of analysis.liveness.liveOut[block.id]) touch(value, lastLines[block.id]);
    });
  }
}

function findRegisters(
  { program }: Compilation,
  files: readonly FileAllocation[],
  { register }: MachineValues,
): void {
  const { table, values } = program;
  for (const { phis, instructions } of program.blocks) {
    for (const { result } of phis) {
      register[result] = files[values.file(result)].phiRegisters[result];
    }
    for (let position = 0; position < instructions.length; position++) {
      const end = table.firstSource(instructions[position]);
      for (
        let result = table.firstResult(instructions[position]);
        result < end;
        result = table.next(result)
      ) {
        for (let member = 0; member < table.memberCount(result); member++) {
          const value = table.member(result, member);
          if (value !== PADDING && register[value] === NONE) {
            register[value] = table.register(result) + member * values.size(value);
          }
        }
      }
    }
  }
}
