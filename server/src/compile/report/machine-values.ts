/** Where each machine value ended up, and over which lines it is live. */
import type { Origin } from '../../base/locations';
import { phiPredecessors } from '../../machine/control-flow';
import { type MachineBlock, NONE, PADDING, type ValueId } from '../../machine/program';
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
  const count = compilation.program.values.length;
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

function lastLineOf(block: MachineBlock): Origin {
  return block.instructions.reduce((last, { origin }) => Math.max(last, origin), block.origin);
}

function findLiveRanges(
  { unallocated: program, analyses }: Compilation,
  { fate, liveFrom, liveTo }: MachineValues,
): void {
  const touch = (value: ValueId, line: Origin): void => {
    if (value === PADDING) return;
    if (liveFrom[value] === NONE || line < liveFrom[value]) liveFrom[value] = line;
    if (line > liveTo[value]) liveTo[value] = line;
  };
  const use = (value: ValueId, line: Origin): void => {
    if (value !== PADDING) fate[value] = Fate.InRegister;
    touch(value, line);
  };
  const lastLines = program.blocks.map(lastLineOf);
  for (const block of program.blocks) {
    for (const phi of block.phis) {
      const predecessors = phiPredecessors(program, block, phi);
      touch(phi.result, phi.origin);
      phi.sources.forEach((source, edge) => use(source, lastLines[predecessors[edge]]));
    }
    for (const { results, sources, origin } of block.instructions) {
      for (const result of results) for (const value of result.values) touch(value, origin);
      for (const source of sources) for (const value of source.values) use(value, origin);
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
  for (const block of program.blocks) {
    for (const { result } of block.phis) {
      register[result] = files[program.values[result].file].phiRegisters[result];
    }
    for (const { results } of block.instructions) {
      for (const { values, size, register: first } of results) {
        for (let position = 0; position < values.length; position++) {
          const value = values[position];
          if (value !== PADDING && register[value] === NONE) {
            register[value] = first + (position * size) / values.length;
          }
        }
      }
    }
  }
}
