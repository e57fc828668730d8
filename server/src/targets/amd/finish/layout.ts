/** Flattens the linear graph: drops the blocks that allocation left empty, and places branches. */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { specialOperand } from '../../../machine/operands';
import { type UnpackedBlock, type MachineInstruction, NONE } from '../../../machine/program';
import { type BranchRow, branchToEarlyExit, endProgram, jump } from '../isa/control';
import { isExec, Special } from '../isa/row';
import { emptyExport, exportOutputs } from '../isa/stage';

export function layOut(blocks: readonly UnpackedBlock[]): MachineInstruction[] {
  const destinations = findDestinations(blocks);
  const kept = blocks.filter(({ id }) => destinations[id] === id);
  const code: MachineInstruction[] = [];
  /** By block, with the early exit after the last. Until the end, targets are indices into this. */
  const starts = new Int32Array(blocks.length + 1);
  let earlyExit: Origin | null = null;

  kept.forEach((block, position) => {
    starts[block.id] = code.length;
    for (const instruction of block.instructions) {
      code.push(instruction);
      if (instruction.operation !== branchToEarlyExit) continue;
      instruction.target = blocks.length;
      earlyExit = instruction.origin;
    }
    const successors = block.linear.successors.map((id) => destinations[id]);
    appendBranches(code, successors, kept[position + 1]?.id, block.origin);
  });
  starts[blocks.length] = code.length;
  if (earlyExit !== null) appendEarlyExit(code, earlyExit);
  return resolveTargets(code, starts);
}

/** By block: itself, or if it is empty, the first block after it that is not. */
function findDestinations(blocks: readonly UnpackedBlock[]): Int32Array {
  const destinations = new Int32Array(blocks.length);
  for (const { id, instructions, linear } of blocks.toReversed()) {
    const [next] = linear.successors;
    const isLoopHeader = linear.predecessors.some((predecessor) => predecessor >= id);
    if (instructions.length > 0 || linear.successors.length !== 1 || isLoopHeader) {
      destinations[id] = id;
    } else destinations[id] = next > id ? destinations[next] : next;
  }
  return destinations;
}

function appendBranches(
  code: MachineInstruction[],
  successors: number[],
  next: number | undefined,
  blockOrigin: Origin,
): void {
  if (successors.length === 0) return;
  const { operation, origin } =
    successors.length === 2 ? code.pop()! : { operation: jump, origin: blockOrigin };
  const branchTo = (row: BranchRow, target: number): void => {
    const branch = createInstruction(row, [], [], origin);
    branch.target = target;
    code.push(branch);
  };
  const [otherwise, taken = otherwise] = successors;
  if (taken !== otherwise && taken === next) {
    return branchTo((operation as BranchRow).inverse!, otherwise);
  }
  if (taken !== otherwise) branchTo(operation as BranchRow, taken);
  if (otherwise !== next) branchTo(jump, otherwise);
}

function appendEarlyExit(code: MachineInstruction[], origin: Origin): void {
  const nothing = Array.from({ length: 4 }, () => specialOperand(Special.Off));
  code.push(
    createInstruction(exportOutputs, [], nothing, origin, 0, emptyExport),
    createInstruction(endProgram, [], [], origin),
  );
}

const writesExec = ({ results }: MachineInstruction): boolean =>
  results.length === 1 && isExec(results[0]);

/** An empty arm leaves a change of exec that the next instruction undoes without reading it. */
function isOverwritten(
  instruction: MachineInstruction,
  next: MachineInstruction | undefined,
): boolean {
  return (
    writesExec(instruction) && next !== undefined && writesExec(next) && !next.sources.some(isExec)
  );
}

function resolveTargets(code: MachineInstruction[], starts: Int32Array): MachineInstruction[] {
  const kept: MachineInstruction[] = [];
  const indices = code.map((instruction, index) =>
    isOverwritten(instruction, code[index + 1]) ? kept.length : kept.push(instruction) - 1,
  );
  for (const instruction of kept) {
    if (instruction.target !== NONE) instruction.target = indices[starts[instruction.target]];
  }
  return kept;
}
