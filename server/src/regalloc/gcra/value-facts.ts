/** What is known of each value before the first round, and where each lives after the spills so far. */
import { computeLiveness, type Liveness, type UseFilter } from '../../machine/liveness';
import { isConstrained, resultsIn } from '../../machine/operands';
import {
  type InstructionId,
  type MachineProgram,
  NO_INSTRUCTION,
  NONE,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { canRemake } from '../../machine/transfers';
import type { AllocationJob } from '../allocator';

export enum Home {
  Register,
  Slot,
  /** Nowhere: it is made again for each use. */
  Remade,
}

/** Arrays are by value id. */
export interface ValueFacts {
  readonly program: MachineProgram;
  readonly file: number;
  readonly uses: Int32Array;
  /** The tuple that defines it, or `NONE`. */
  readonly tupleOf: Int32Array;
  /** The definition of a value that is cheap to make again, or `NO_INSTRUCTION`. */
  readonly cheapDefinition: Int32Array;
  readonly home: Uint8Array;
  /** Values that were spilled from the same register share a slot, and go by one of them. */
  readonly slotOwner: Int32Array;
  /** A cheap value is always made again for a phi or a constrained source, so those do not count. */
  liveness: Liveness;
}

export function isCheap({ cheapDefinition }: ValueFacts, value: ValueId): boolean {
  return cheapDefinition[value] !== NO_INSTRUCTION;
}

export function gatherFacts({ program, file, liveness }: AllocationJob): ValueFacts {
  const { count } = program.values;
  const facts = {
    program,
    file,
    uses: new Int32Array(count),
    tupleOf: new Int32Array(count).fill(NONE),
    cheapDefinition: new Int32Array(count).fill(NO_INSTRUCTION),
    home: new Uint8Array(count),
    slotOwner: new Int32Array(count).fill(NONE),
    liveness,
  };
  for (const { phis, instructions } of program.blocks) {
    for (const phi of phis) for (const value of phi.sources) facts.uses[value]++;
    for (let position = 0; position < instructions.length; position++) {
      if (program.table.hasValuesOf(instructions[position], file)) {
        noteInstruction(facts, instructions[position]);
      }
    }
  }
  facts.liveness = withoutRemadeUses(facts);
  return facts;
}

function noteInstruction(facts: ValueFacts, id: InstructionId): void {
  const { program, file, uses, home } = facts;
  const { table } = program;
  for (let cell = table.firstSource(id), end = table.end(id); cell < end; cell++) {
    const value = table.valueIn(cell, file);
    if (value === PADDING) continue;
    uses[value]++;
    if (isCheap(facts, value) && !isConstrained(table, cell)) home[value] = Home.Register;
  }
  if (canRemake(table, id)) {
    facts.cheapDefinition[table.soleResult(id)] = id;
    home[table.soleResult(id)] = Home.Remade;
  }
  if (!table.hasConstraints(id)) return;
  for (const result of resultsIn(table, id, file)) {
    if (table.memberCount(result) === 1) continue;
    for (const value of table.members(result)) if (value !== PADDING) facts.tupleOf[value] = result;
  }
}

function withoutRemadeUses(facts: ValueFacts): Liveness {
  const { program, file, liveness } = facts;
  if (!liveness.liveIn.some((live) => live.some((value) => isCheap(facts, value)))) return liveness;
  const isRemade: UseFilter = (value, source) =>
    isCheap(facts, value) && (source === null || isConstrained(program.table, source));
  return computeLiveness(program, file, isRemade);
}
