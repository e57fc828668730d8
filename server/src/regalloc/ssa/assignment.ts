/**
 * The state that the parts of register assignment share, and the fallback for when an instruction's
 * operands do not fit.
 */
import { NONE, type ValueId } from '../../machine/program';
import { NEVER } from '../live-ranges';
import { type Arrangement, Arranger, type Problem } from './arrange';
import { positionAt } from './flow';
import { Homes } from './homes';
import { Registers, type Resident } from './registers';
import { SpillCode } from './spill-code';
import { spillChoice, type SpillPlan } from './spill-plan';
import type { Steps } from './steps';

export interface Assignment {
  readonly steps: Steps;
  readonly plan: SpillPlan;
  readonly budget: number;
  readonly homes: Homes;
  readonly registers: Registers;
  readonly arranger: Arranger;
  readonly spillCode: SpillCode;
  /** By value: the position of its next use in layout order. */
  readonly nextUse: Int32Array;
  /** The values that had to leave although the plan did not say so. */
  readonly forcedOut: Set<ValueId>;
  /** By block. Only a join has an entry of its own. */
  readonly atEntry: (readonly Resident[] | undefined)[];
  readonly atExit: (readonly Resident[])[];
}

export function createAssignment(steps: Steps, plan: SpillPlan, budget: number): Assignment {
  const need = steps.need.reduce((most, units) => Math.max(most, units), steps.reach);
  const bound = steps.program.files[steps.file].costsNothing ? budget : Math.min(budget, need);
  const homes = new Homes(steps, plan, bound);
  const registers = new Registers(steps, homes, bound, budget);
  const { blocks } = steps.program;
  return {
    steps,
    plan,
    budget,
    homes,
    registers,
    arranger: new Arranger(steps, homes, registers),
    spillCode: new SpillCode(steps),
    nextUse: steps.firstUse.slice(),
    forcedOut: new Set(),
    atEntry: blocks.map(() => undefined),
    atExit: blocks.map(() => []),
  };
}

export interface Squeeze {
  readonly problem: () => Problem;
  /** The values that could give up their register, in groups: the first is tried first. */
  readonly victims: () => readonly (readonly ValueId[])[];
  readonly evict: (value: ValueId) => void;
}

/**
 * The spill plan only counts units, so alignment and ceilings can still leave the operands no legal
 * places. This then takes one more register or, at the budget, evicts one more value. Null when
 * neither is possible.
 */
export function squeeze(assignment: Assignment, job: Squeeze): Arrangement | null {
  const { arranger, registers } = assignment;
  for (;;) {
    const problem = job.problem();
    const { bound } = registers;
    const outcome = arranger.arrange(problem, bound);
    if (outcome.kind === 'arranged') return outcome;
    const canGrow = bound < assignment.budget;
    const limited = outcome.ceiling <= bound;
    const victim =
      limited || !canGrow
        ? chooseVictim(assignment, job.victims(), outcome.ceiling, positionAt(problem.time))
        : undefined;
    if (victim !== undefined) job.evict(victim);
    else if (canGrow) registers.bound++;
    else return null;
  }
}

function chooseVictim(
  { steps, plan, registers, nextUse, forcedOut }: Assignment,
  groups: readonly (readonly ValueId[])[],
  ceiling: number,
  position: number,
): ValueId | undefined {
  // When the low registers have run out, only a value that needs one of them makes room.
  const competes = (value: ValueId): boolean =>
    steps.ceiling[value] < registers.bound && registers.of[value] < ceiling;
  const rivals = ceiling < registers.bound ? groups.map((group) => group.filter(competes)) : [];
  const candidates = [...rivals, ...groups].find((group) => group.length > 0);
  if (candidates === undefined) return undefined;
  // A value with no use further down is read again at the top of a loop.
  const distance = (value: ValueId): number =>
    (nextUse[value] === NEVER ? positionAt(steps.lastLive(value)) : nextUse[value]) - position;
  const [victim, runnerUp] = candidates.toSorted((a, b) => distance(b) - distance(a));
  if (plan.firstEviction[victim] === NEVER && !forcedOut.has(victim)) {
    plan.choices.push(spillChoice(steps, victim, runnerUp, distance));
  }
  forcedOut.add(victim);
  return victim;
}

/** Evicts a value. Its home was reserved only until its first eviction, so it loses that too. */
export function dismiss({ registers, homes }: Assignment, value: ValueId): void {
  registers.release(value);
  homes.of[value] = NONE;
}
