/** Checks the invariants of `program.ts` on a program that is still in SSA. */
import type { Origin } from '../base/locations';
import { isReached, phiPredecessors } from './control-flow';
import { unpackProgram } from './create';
import { computeLiveness } from './liveness';
import { memberSizeOf, valuesRead, valuesWritten } from './operands';
import { printInstruction } from './print';
import {
  type EdgeKind,
  type MachineInstruction,
  type MachineProgram,
  NONE,
  PADDING,
  type UnpackedBlock,
  type UnpackedProgram,
  type ValueId,
} from './program';
import type { Fault } from './target';

type Report = (message: string, origin: Origin) => void;

export function validateProgram(packed: MachineProgram): Fault[] {
  const program = unpackProgram(packed);
  const faults: Fault[] = [];
  const report: Report = (message, origin) => faults.push({ message, origin });
  const edgeKinds = new Set(program.files.map((file) => file.edges));
  for (const block of program.blocks) {
    for (const kind of edgeKinds) checkEdges(program, block, kind, report);
    checkPhis(program, block, report);
    for (const instruction of block.instructions) {
      const problem = findProblem(program, block, instruction);
      if (problem) {
        report(`${printInstruction(instruction, program.files)}: ${problem}`, instruction.origin);
      }
    }
  }
  if (faults.length === 0) checkDefinitions(packed, report);
  return faults;
}

function checkEdges(
  program: UnpackedProgram,
  block: UnpackedBlock,
  kind: EdgeKind,
  report: Report,
): void {
  const { successors } = block[kind];
  for (const id of successors) {
    const { predecessors } = program.blocks[id][kind];
    const edge = `the ${kind} edge from b${block.id} to b${id}`;
    if (!predecessors.includes(block.id)) report(`${edge} is missing at its end`, block.origin);
    if (successors.length > 1 && predecessors.length > 1) {
      report(`${edge} is critical`, block.origin);
    }
  }
}

function checkPhis(program: UnpackedProgram, block: UnpackedBlock, report: Report): void {
  for (const phi of block.phis) {
    const { result, sources, origin } = phi;
    const [file, size] = [program.values.file(result), program.values.size(result)];
    const expected = phiPredecessors(program, block, phi).length;
    if (sources.length !== expected) {
      report(`phi $${result} has ${sources.length} sources for ${expected} predecessors`, origin);
    }
    if (!sources.every((source) => isOfKind(program, source, file, size))) {
      report(`phi $${result} mixes files or sizes`, origin);
    }
  }
}

function isOfKind(
  { values }: UnpackedProgram,
  value: ValueId,
  file: number,
  size: number,
): boolean {
  return (
    value >= 0 && value < values.count && values.file(value) === file && values.size(value) === size
  );
}

function findProblem(
  program: UnpackedProgram,
  block: UnpackedBlock,
  instruction: MachineInstruction,
): string | null {
  const { operation, results, sources } = instruction;
  const misplaced =
    operation.effect === 'terminator' && findTerminatorProblem(program, block, instruction);
  if (misplaced) return misplaced;
  for (const operand of [...results, ...sources]) {
    if (operand.values.length === 0) continue;
    const fits = (value: ValueId): boolean =>
      value === PADDING || isOfKind(program, value, operand.file, memberSizeOf(operand));
    if (!operand.values.every(fits)) {
      return 'an operand does not match the file or size of its values';
    }
    if (!isReached(block, program.files[operand.file].edges)) {
      return 'its file does not reach this block';
    }
  }
  for (const result of results) {
    if (result.fixed !== NONE && instruction !== program.blocks[0].instructions[0]) {
      return 'only the first instruction may fix its results';
    }
    if (result.tiedTo === NONE) continue;
    const source = sources.at(result.tiedTo);
    if (source?.kind !== 'register' || source.file !== result.file || source.size !== result.size) {
      return 'a result does not match the source that it is tied to';
    }
  }
  return null;
}

/** Stores of its results, and the copies on its edge into a join, would have nowhere to go. */
function findTerminatorProblem(
  program: UnpackedProgram,
  block: UnpackedBlock,
  terminator: MachineInstruction,
): string | null {
  if (terminator !== block.instructions.at(-1)) return 'a terminator must end its block';
  if (terminator.results.some(({ values }) => values.length > 0)) {
    return 'a terminator may define no value';
  }
  const leadsToJoin = (file: number): boolean =>
    block[program.files[file].edges].successors.some(
      (id) => program.blocks[id][program.files[file].edges].predecessors.length > 1,
    );
  return terminator.sources.some(({ file, values }) => values.length > 0 && leadsToJoin(file))
    ? 'a terminator that leads to a join may read no value'
    : null;
}

/** In strict SSA each value has one definition, and nothing is live into the first block. */
function checkDefinitions(program: MachineProgram, report: Report): void {
  const { table } = program;
  const defined = new Uint8Array(program.values.count);
  const define = (value: ValueId, origin: Origin): void => {
    if (defined[value]++ > 0) report(`$${value} is defined twice`, origin);
  };
  for (const block of program.blocks) {
    for (const phi of block.phis) define(phi.result, phi.origin);
    for (const id of block.instructions) {
      const origin = table.origin(id);
      for (const value of valuesRead(table, id)) {
        if (!defined[value]) report(`$${value} is used before its definition`, origin);
      }
      for (const value of valuesWritten(table, id)) define(value, origin);
    }
  }
  program.files.forEach((_, file) => {
    for (const value of computeLiveness(program, file).liveIn[0]) {
      report(
        `the definition of $${value} does not dominate its uses`,
        program.values.origin(value),
      );
    }
  });
}
