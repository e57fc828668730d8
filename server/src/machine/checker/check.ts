/**
 * The allocation checker. It follows values through registers and spill slots by symbolic dataflow,
 * as regalloc2's checker does, and shares no analysis with the allocators: it knows nothing of
 * liveness or interference, only what each place holds on every path.
 */
import { isReached } from '../control-flow';
import { unpackProgram } from '../create';
import { printInstruction } from '../print';
import type {
  MachineInstruction,
  MachineProgram,
  UnpackedBlock,
  UnpackedProgram,
} from '../program';
import type { Fault } from '../target';
import { type FileBounds, findBrokenConstraint, isPlaceOf } from './constraints';
import {
  applyInstruction,
  type Contents,
  copyContents,
  crossEdge,
  emptyContents,
  findMisread,
  meet,
} from './contents';
import { checkAgainstSnapshot, type ProgramSnapshot } from './snapshot';

export { snapshotProgram } from './snapshot';
export type { FileBounds } from './constraints';

/** `bounds` is by file. No faults means that every use reads its value and every constraint holds. */
export function checkAllocation(
  packed: MachineProgram,
  snapshot: ProgramSnapshot,
  bounds: readonly FileBounds[],
): Fault[] {
  const program = unpackProgram(packed);
  const faults = checkAgainstSnapshot(program, snapshot);
  if (faults.length > 0) return faults;
  return bounds.flatMap((fileBounds, file) => {
    const broken = checkConstraints(program, file, fileBounds);
    return broken.length > 0
      ? broken
      : checkReads(program, file, solve(program, snapshot, file, fileBounds));
  });
}

function faultAt(
  program: UnpackedProgram,
  instruction: MachineInstruction,
  problem: string,
): Fault {
  return {
    message: `${printInstruction(instruction, program.files)}: ${problem}`,
    origin: instruction.origin,
  };
}

function checkConstraints(program: UnpackedProgram, file: number, bounds: FileBounds): Fault[] {
  const faults: Fault[] = [];
  for (const block of program.blocks) {
    const reached = isReached(block, program.files[file].edges);
    for (const instruction of block.instructions) {
      const stray =
        !reached && instruction.results.some((result) => isPlaceOf(result, file, instruction));
      const problem = stray
        ? 'its file does not reach this block'
        : findBrokenConstraint(program, instruction, file, bounds);
      if (problem) faults.push(faultAt(program, instruction, problem));
    }
  }
  return faults;
}

/** The contents on entry to each block, at the fixed point; undefined for a block that is not reached. */
function solve(
  program: UnpackedProgram,
  snapshot: ProgramSnapshot,
  file: number,
  bounds: FileBounds,
): (Contents | undefined)[] {
  const edges = program.files[file].edges;
  const phis = snapshot.phis.map((all) =>
    all.filter((phi) => program.values.file(phi.result) === file),
  );
  const entries: (Contents | undefined)[] = [emptyContents(bounds.units, bounds.slots)];
  const stale = new Uint8Array(program.blocks.length);
  stale[0] = 1;

  const visit = (block: UnpackedBlock, entry: Contents): void => {
    const contents = copyContents(entry);
    for (const instruction of block.instructions) applyInstruction(contents, instruction, file);
    for (const id of block[edges].successors) {
      const arriving = crossEdge(
        contents,
        phis[id],
        program.blocks[id][edges].predecessors.indexOf(block.id),
      );
      const known = entries[id];
      if (!known) entries[id] = arriving;
      if (!known || meet(known, arriving)) stale[id] = 1;
    }
  };
  while (stale.includes(1)) {
    for (const block of program.blocks) {
      if (!stale[block.id]) continue;
      stale[block.id] = 0;
      visit(block, entries[block.id] as Contents);
    }
  }
  return entries;
}

function checkReads(
  program: UnpackedProgram,
  file: number,
  entries: readonly (Contents | undefined)[],
): Fault[] {
  const faults: Fault[] = [];
  for (const block of program.blocks) {
    const contents = entries[block.id];
    if (!contents) continue;
    for (const instruction of block.instructions) {
      for (const source of instruction.sources) {
        const misread =
          source.file === file && source.values.length > 0 ? findMisread(contents, source) : null;
        if (!misread) continue;
        const found = misread.found.map((value) => `$${value}`).join(' or ') || 'nothing known';
        const register = program.files[file].format(misread.unit, 1);
        faults.push(
          faultAt(
            program,
            instruction,
            `${register} should hold $${misread.expected}, but holds ${found}`,
          ),
        );
      }
      applyInstruction(contents, instruction, file);
    }
  }
  return faults;
}
