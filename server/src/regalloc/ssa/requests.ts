/** What an instruction asks of the register file, in the form that `arrange.ts` works on. */
import type { Cell } from '../../machine/instruction-table';
import {
  isConstrained,
  noValues,
  resultsIn,
  sourcesIn,
  tiedSourceOf,
} from '../../machine/operands';
import { type InstructionId, NONE, PADDING, type ValueId } from '../../machine/program';
import { NEVER } from '../live-ranges';
import type { Steps } from './steps';

/** Whether a value's register is free by the time that the instruction writes. */
export type Lifetime = 'dying' | 'lasting';

export interface Request {
  /** The operands that lie here: two for a tie, none for a value that only needs some register. */
  readonly operands: readonly Cell[];
  /** The values that must be here when the instruction reads. */
  readonly read: readonly ValueId[];
  /** Whether they must still be here when it writes, and whether it writes here. */
  readonly keeps: boolean;
  readonly writes: boolean;
  /** The values that keep these registers after the instruction. */
  readonly settles: readonly ValueId[];
  readonly size: number;
  readonly alignment: number;
  readonly fixed: number;
  readonly ceiling: number;
  /** A request is served before, and may displace, what has a lower rank. */
  readonly rank: number;
}

const noOperands: readonly Cell[] = [];

/** Fixed operands go first, then tuples, then values with a limit, the lowest limit first. */
const fixedRank = 1 << 24;
const tupleRank = 1 << 20;
const limitedRank = 1 << 16;

export function claimsOf(steps: Steps, id: InstructionId): Request[] {
  const { table, file } = steps;
  const results = resultsIn(table, id, file);
  const isUntied = (result: Cell): boolean => table.tiedTo(result) === NONE;
  const tiedTo = (source: Cell): Cell | null =>
    results.find((result) => !isUntied(result) && tiedSourceOf(table, id, result) === source) ??
    null;
  const claims: Request[] = [];
  for (const source of sourcesIn(table, id, file)) {
    if (isConstrained(table, source)) claims.push(claim(steps, source, tiedTo(source)));
  }
  for (const result of results) if (isUntied(result)) claims.push(claim(steps, null, result));
  return claims;
}

function claim(steps: Steps, source: Cell | null, result: Cell | null): Request {
  const { table } = steps;
  const operands = [source, result].filter((operand) => operand !== null);
  const size = table.size(operands[0]);
  let [alignment, fixed, ceiling] = [1, NONE, NEVER];
  for (const operand of operands) {
    alignment = Math.max(alignment, steps.alignmentOf(operand));
    fixed = Math.max(fixed, table.fixed(operand));
    ceiling = Math.min(ceiling, ceilingOf(steps, operand));
  }
  const keeps = result === null && source !== null && table.isKilledLate(source);
  const moments = keeps || operands.length === 2 ? 2 : source === null ? 0 : 1;
  const base =
    fixed !== NONE
      ? fixedRank
      : operands.some((operand) => table.isPinned(operand))
        ? tupleRank
        : 0;
  return {
    operands,
    read: source === null ? noValues : table.members(source),
    keeps,
    writes: result !== null,
    settles: result === null ? noValues : table.members(result),
    size,
    alignment,
    fixed,
    ceiling,
    rank: base + rankOf(size, ceiling, moments),
  };
}

/** The request of a value that only needs some register, such as one that was displaced. */
export function floater(steps: Steps, value: ValueId, lifetime: Lifetime): Request {
  const size = steps.size[value];
  const read = [value];
  const keeps = lifetime === 'lasting';
  return {
    operands: noOperands,
    read,
    keeps,
    writes: false,
    settles: keeps ? read : noValues,
    size,
    alignment: size,
    fixed: NONE,
    ceiling: steps.ceiling[value],
    rank: rankOfValue(steps, value, lifetime),
  };
}

export function rankOfValue(steps: Steps, value: ValueId, lifetime: Lifetime): number {
  return rankOf(steps.size[value], steps.ceiling[value], lifetime === 'lasting' ? 2 : 1);
}

/** `moments` is 2 for what is needed at both reading and writing, 1 for a source, 0 for a result. */
function rankOf(size: number, ceiling: number, moments: number): number {
  return (ceiling === NEVER ? 0 : limitedRank - 128 * ceiling) + 4 * size + moments;
}

/** The unit that an operand must end at or below, for each of its members to keep its limit. */
export function ceilingOf(steps: Steps, operand: Cell): number {
  const { table } = steps;
  let ceiling = NEVER;
  for (let member = 0; member < table.memberCount(operand); member++) {
    const value = table.member(operand, member);
    if (value === PADDING) continue;
    const above = table.size(operand) - (member + 1) * table.memberSize(operand);
    ceiling = Math.min(ceiling, steps.ceiling[value] + above);
  }
  return ceiling;
}
