/** What an instruction asks of the register file, in the form that `arrange.ts` works on. */
import { isPinned, resultTiedTo } from '../../machine/operands';
import {
  type MachineInstruction,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { NEVER } from './flow';
import type { Steps } from './steps';

/** Whether a value's register is free by the time that the instruction writes. */
export type Lifetime = 'dying' | 'lasting';

export interface Request {
  /** The operands that lie here: two for a tie, none for a value that only needs some register. */
  readonly operands: readonly Operand[];
  /** The values that must be here when the instruction reads. */
  readonly read: readonly ValueId[];
  /** Whether they must still be here when it writes, and whether it writes here. */
  readonly keeps: boolean;
  readonly writes: boolean;
  /** The values that go on living here. */
  readonly settles: readonly ValueId[];
  readonly size: number;
  readonly alignment: number;
  readonly fixed: number;
  readonly ceiling: number;
  /** A request is served before, and may displace, what has a lower rank. */
  readonly rank: number;
}

const noValues: readonly ValueId[] = [];
const noOperands: readonly Operand[] = [];

/** Fixed operands go first, then tuples, then values with a limit, the lowest limit first. */
const fixedRank = 1 << 24;
const tupleRank = 1 << 20;
const limitedRank = 1 << 16;

export function claimsOf(steps: Steps, instruction: MachineInstruction): Request[] {
  const claims: Request[] = [];
  for (const source of instruction.sources) {
    if (!steps.owns(source)) continue;
    const result = resultTiedTo(instruction, source);
    if (result !== null || isPinned(source)) claims.push(claim(steps, source, result));
  }
  for (const result of instruction.results) {
    if (steps.owns(result) && result.tiedTo === NONE) claims.push(claim(steps, null, result));
  }
  return claims;
}

function claim(steps: Steps, source: Operand | null, result: Operand | null): Request {
  const operands = [source, result].filter((operand) => operand !== null);
  const { size } = operands[0];
  let [alignment, fixed, ceiling] = [1, NONE, NEVER];
  for (const operand of operands) {
    alignment = Math.max(alignment, steps.alignmentOf(operand));
    fixed = Math.max(fixed, operand.fixed);
    ceiling = Math.min(ceiling, ceilingOf(steps, operand));
  }
  const keeps = result === null && source?.lateKill === true;
  const moments = keeps || operands.length === 2 ? 2 : source === null ? 0 : 1;
  const base = fixed !== NONE ? fixedRank : operands.some(isPinned) ? tupleRank : 0;
  return {
    operands,
    read: source?.values ?? noValues,
    keeps,
    writes: result !== null,
    settles: result?.values ?? noValues,
    size,
    alignment,
    fixed,
    ceiling,
    rank: base + rankOf(size, ceiling, moments),
  };
}

/** A request for any register at all. */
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
export function ceilingOf(steps: Steps, { values, size }: Operand): number {
  let ceiling = NEVER;
  for (let member = 0; member < values.length; member++) {
    if (values[member] === PADDING) continue;
    const above = size - ((member + 1) * size) / values.length;
    ceiling = Math.min(ceiling, steps.ceiling[values[member]] + above);
  }
  return ceiling;
}
