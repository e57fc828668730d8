/** What an instruction reads and writes, and how long each takes. Maxwell interlocks none of it. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import { BAR, EXIT } from '../isa/control';
import { fieldsOf, noFields, type Operation, operationOf } from '../isa/instruction';
import { PREDICATE } from '../register-files';

/** Registers, predicates and the carry flag, numbered in one row. */
const firstPredicate = 256;
const carry = firstPredicate + 8;
export const placeCount = carry + 1;

export const barrierCount = 6;

export interface Hazards {
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** Its results and its reads of registers come at no fixed time, so barriers must track them. */
  readonly variable: boolean;
  /** The fewest cycles before the next instruction may issue. */
  readonly leastStall: number;
}

function placesOf(operands: readonly Operand[]): number[] {
  const places: number[] = [];
  for (const { kind, file, register, size } of operands) {
    if (kind !== 'register') continue;
    for (let unit = 0; unit < size; unit++) {
      places.push(register + unit + (file === PREDICATE ? firstPredicate : 0));
    }
  }
  return places;
}

export function hazardsOf(instruction: MachineInstruction): Hazards {
  const operation = operationOf(instruction);
  const { addsCarry, writesCarry } = operation ? fieldsOf(instruction) : noFields;
  const [reads, writes] = [placesOf(instruction.sources), placesOf(instruction.results)];
  if (addsCarry) reads.push(carry);
  if (writesCarry) writes.push(carry);
  return {
    reads,
    writes,
    variable: operation?.timing === 'variable',
    leastStall: leastStallOf(operation),
  };
}

function leastStallOf(operation: Operation | null): number {
  if (operation?.timing !== 'control') return 1;
  return operation === EXIT || operation === BAR ? 15 : 13;
}

export function isRegister(place: number): boolean {
  return place < firstPredicate;
}

/** The cycles from a fixed-latency instruction's issue until this place may be read. */
export function latencyOf(place: number): number {
  return isRegister(place) || place === carry ? 6 : 13;
}

export function placeName(place: number): string {
  return isRegister(place) ? `R${place}` : place === carry ? 'CC' : `P${place - firstPredicate}`;
}
