/** Lays the linear graph out: drops the blocks that allocation left empty, and places branches. */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { specialOperand } from '../../../machine/operands';
import { type MachineInstruction, NONE, type UnpackedBlock } from '../../../machine/program';
import { branchIfNoLanes, branchToEarlyExit, endProgram, jump } from '../isa/control';
import { type Family, isExec, type Row, rowOf, Special } from '../isa/row';
import { emptyExport, exportOutputs } from '../isa/stage';

/** Until `flatten`, a branch's target is a block's id. */
export interface LaidBlock {
  readonly id: number;
  instructions: MachineInstruction[];
  readonly successors: readonly number[];
  readonly loopDepth: number;
  readonly origin: Origin;
}

export function layOut(blocks: readonly UnpackedBlock[]): LaidBlock[] {
  const destinations = findDestinations(blocks);
  const kept = blocks.filter(({ id }) => destinations[id] === id);
  const laid = kept.map(({ id, instructions, linear, loopDepth, origin }, position): LaidBlock => {
    const successors = linear.successors.map((successor) => destinations[successor]);
    appendBranches(instructions, successors, kept[position + 1]?.id, origin);
    return { id, instructions, successors, loopDepth, origin };
  });
  for (let position = laid.length - 1; position >= 0; position--) {
    if (skipsTooLittle(laid, position)) laid[position].instructions.pop();
  }
  dropUnreadExecChanges(laid);
  return laid;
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
  const branchTo = (row: Row, target: number): void => {
    const branch = createInstruction(row, [], [], origin);
    branch.target = target;
    code.push(branch);
  };
  const [otherwise, taken = otherwise] = successors;
  if (taken !== otherwise && taken === next) {
    return branchTo((operation as Row).inverse!, otherwise);
  }
  if (taken !== otherwise) branchTo(operation as Row, taken);
  if (otherwise !== next) branchTo(jump, otherwise);
}

/** What running some code with no lanes may cost, in cycles, before a branch around it pays. */
const mostIdleCycles = 16;

const idleCycles: Partial<Record<Family, number>> = {
  salu: 2,
  vop1: 1,
  vop2: 1,
  vop3: 1,
  vop3p: 1,
  vopc: 3,
  vintrp: 1,
  dpp: 1,
};

/** Whether a block ends by skipping a masked arm that is short, and that is nothing but arithmetic. */
function skipsTooLittle(laid: readonly LaidBlock[], position: number): boolean {
  const branch = laid[position].instructions.at(-1);
  if (branch?.operation !== branchIfNoLanes || branch.target <= laid[position].id) return false;
  let cycles = 0;
  for (let next = position + 1; laid[next].id !== branch.target; next++) {
    for (const instruction of laid[next].instructions) {
      cycles += idleCycles[rowOf(instruction).family] ?? Infinity;
      if (cycles > mostIdleCycles) return false;
    }
  }
  return true;
}

const writesExec = ({ results }: MachineInstruction): boolean =>
  results.length === 1 && isExec(results[0]);

/** An empty arm leaves a change of exec that the next instruction undoes, or that the program ends after. */
function dropUnreadExecChanges(laid: readonly LaidBlock[]): void {
  let next: MachineInstruction | undefined;
  for (let position = laid.length - 1; position >= 0; position--) {
    const { instructions } = laid[position];
    for (let at = instructions.length - 1; at >= 0; at--) {
      if (next && writesExec(instructions[at]) && ignoresExec(next)) instructions.splice(at, 1);
      else next = instructions[at];
    }
  }
}

function ignoresExec(next: MachineInstruction): boolean {
  return next.operation === endProgram || (writesExec(next) && !next.sources.some(isExec));
}

/** The code in one list, with branch targets as indices. */
export function flatten(laid: readonly LaidBlock[]): MachineInstruction[] {
  const starts = new Int32Array(laid.at(-1)!.id + 1);
  const code: MachineInstruction[] = [];
  for (const { id, instructions } of laid) {
    starts[id] = code.length;
    for (const instruction of instructions) code.push(instruction);
  }
  let earlyExit: Origin | null = null;
  for (const instruction of code) {
    if (instruction.operation === branchToEarlyExit) {
      instruction.target = code.length;
      earlyExit = instruction.origin;
    } else if (instruction.target !== NONE) instruction.target = starts[instruction.target];
  }
  return earlyExit === null ? code : code.concat(exitWithoutFragments(earlyExit));
}

function exitWithoutFragments(origin: Origin): MachineInstruction[] {
  const nothing = Array.from({ length: 4 }, () => specialOperand(Special.Off));
  return [
    createInstruction(exportOutputs, [], nothing, origin, 0, emptyExport),
    createInstruction(endProgram, [], [], origin),
  ];
}
