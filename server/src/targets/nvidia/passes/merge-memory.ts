/**
 * Joins neighbouring accesses at known addresses into wider ones, within a block. A joined load takes
 * the place of its first part, and a joined store that of its last.
 */
import { tupleOperand } from '../../../machine/operands';
import type {
  InstructionId,
  MachineBlock,
  MachineInstruction,
  MachineOperation,
  MachineProgram,
} from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { ALD, ALD_OUTPUT, AST } from '../isa/attributes';
import { fieldsOf, isZero } from '../isa/instruction';
import { LDL, LDS, STL, STS } from '../isa/memory';

const loads: ReadonlySet<unknown> = new Set([LDL, LDS, ALD, ALD_OUTPUT]);
const stores: ReadonlySet<unknown> = new Set([STL, STS, AST]);

export const mergeMemory: MachinePass = {
  name: 'merge-memory',
  switch: {
    name: 'merge-memory',
    help: 'Join neighbouring loads and stores of attributes, local and shared memory',
    onByDefault: true,
  },
  run(program) {
    for (const block of program.blocks) mergeInBlock(program, block);
  },
};

/** An access that later ones may still join, and its position in the block. */
interface Open {
  readonly instruction: MachineInstruction;
  readonly position: number;
}

/** The open accesses of one space, all loads or all stores, by the 16 bytes that they lie in. */
interface OpenSpace {
  readonly storing: boolean;
  readonly lines: Map<number, Open[]>;
}

function mergeInBlock(program: MachineProgram, block: MachineBlock): void {
  const { table } = program;
  const spaces = new Map<string | undefined, OpenSpace>();
  const instructions: (InstructionId | null)[] = block.instructions;
  let merged = false;
  block.instructions.forEach((id, position) => {
    const { effect, space } = table.operation(id);
    if (effect === 'barrier') spaces.clear();
    const instruction = isAccess(table.operation(id)) ? table.unpack(id) : null;
    if (!instruction || !isMergeable(instruction)) {
      if (effect === 'write' || (effect === 'read' && spaces.get(space)?.storing)) {
        spaces.delete(space);
      }
      return;
    }
    const storing = effect === 'write';
    if (spaces.get(space)?.storing !== storing) spaces.set(space, { storing, lines: new Map() });
    const { lines } = spaces.get(space) as OpenSpace;
    const line = lineOf(instruction);
    let open = (lines.get(line) ?? []).filter((other) => !overlap(other.instruction, instruction));
    let latest: Open = { instruction, position };
    for (;;) {
      const partner = open.find((other) => canJoin(other.instruction, latest.instruction));
      if (!partner) break;
      const [first, last] =
        partner.position < latest.position ? [partner, latest] : [latest, partner];
      const [kept, gone] = storing ? [last, first] : [first, last];
      join(program, kept.instruction, gone.instruction);
      instructions[gone.position] = null;
      open = open.filter((other) => other !== partner);
      [latest, merged] = [kept, true];
    }
    lines.set(line, [...open, latest]);
  });
  if (merged) block.instructions = instructions.filter((instruction) => instruction !== null);
}

function isAccess(operation: MachineOperation): boolean {
  return loads.has(operation) || stores.has(operation);
}

function isMergeable(instruction: MachineInstruction): boolean {
  const { sources } = instruction;
  const { system, bytes = 0, offset = 0 } = fieldsOf(instruction);
  return isZero(sources[0]) && !system && bytes >= 4 && offset % 4 === 0;
}

function vertexOf({ operation, sources }: MachineInstruction): number {
  return sources[stores.has(operation) ? 2 : 1]?.values[0] ?? -1;
}

/** Stores to different vertices share a line, since the vertices may turn out to be the same. */
function lineOf(instruction: MachineInstruction): number {
  const line = spanOf(instruction)[0] >> 4;
  return loads.has(instruction.operation) ? line + 64 * (vertexOf(instruction) + 1) : line;
}

function spanOf(instruction: MachineInstruction): [start: number, end: number] {
  const { offset = 0, bytes = 0 } = fieldsOf(instruction);
  return [offset, offset + bytes];
}

function overlap(a: MachineInstruction, b: MachineInstruction): boolean {
  const [[start, end], [otherStart, otherEnd]] = [spanOf(a), spanOf(b)];
  return start < otherEnd && otherStart < end;
}

function byAddress(a: MachineInstruction, b: MachineInstruction): MachineInstruction[] {
  return spanOf(a)[0] < spanOf(b)[0] ? [a, b] : [b, a];
}

/** Only attributes move 96 bits at once. */
function canJoin(a: MachineInstruction, b: MachineInstruction): boolean {
  const [low, high] = byAddress(a, b);
  const [[start, middle], [next, end]] = [spanOf(low), spanOf(high)];
  const [{ varying, perVertex }, other] = [fieldsOf(low), fieldsOf(high)];
  if (middle !== next || vertexOf(a) !== vertexOf(b)) return false;
  if (varying?.slot !== other.varying?.slot || perVertex !== other.perVertex) return false;
  const bytes = end - start;
  return bytes === 8
    ? start % 8 === 0
    : start % 16 === 0 && (bytes === 16 || varying !== undefined);
}

function join(program: MachineProgram, kept: MachineInstruction, gone: MachineInstruction): void {
  const parts = byAddress(kept, gone);
  const storing = stores.has(kept.operation);
  const values = parts.flatMap((part) => (storing ? part.sources[1] : part.results[0]).values);
  kept.detail = { ...fieldsOf(parts[0]), bytes: 4 * values.length };
  if (storing) kept.sources[1] = tupleOperand(program, values);
  else kept.results[0] = tupleOperand(program, values);
  program.table.replace(kept);
}
