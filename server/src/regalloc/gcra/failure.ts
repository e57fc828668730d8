/** Says where a colouring got stuck, and what is stuck there. */
import { holdsValuesOf } from '../../machine/operands';
import {
  type MachineInstruction,
  NONE,
  type Operand,
  PADDING,
  type RegisterFile,
} from '../../machine/program';
import {
  type AllocationFailure,
  type AllocationJob,
  stuckOperands,
  type StuckReason,
} from '../allocator';
import { covers, type Ranges, type Temporary } from './plan';
import { Home, isConstrained, type ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

/** No spill can help an instruction whose own operands do not fit. */
export function findOversizedInstruction({
  program,
  file,
  budget,
}: AllocationJob): AllocationFailure | null {
  for (const block of program.blocks) {
    for (const instruction of block.instructions) {
      const needed = mayExceed(instruction, budget)
        ? unitsNeeded(instruction, file, program.files[file])
        : 0;
      if (needed <= budget) continue;
      const stuck = stuckOperands(instruction, file);
      return { kind: 'failed', cause: 'instruction', origin: instruction.origin, needed, stuck };
    }
  }
  return null;
}

/** A cheap bound on `unitsNeeded`, which nearly every instruction passes. */
function mayExceed({ sources, results }: MachineInstruction, budget: number): boolean {
  let units = 0;
  for (const { size, fixed } of sources) units += Math.max(fixed, 0) + size + 1;
  for (const { size, fixed } of results) units += Math.max(fixed, 0) + size + 1;
  return units > budget;
}

function unitsNeeded(
  instruction: MachineInstruction,
  file: number,
  { alignment }: RegisterFile,
): number {
  const isOurs = (operand: Operand): boolean => holdsValuesOf(operand, file);
  const isRepeat = (source: Operand, position: number, all: Operand[]): boolean =>
    !isConstrained(instruction, source) &&
    all.slice(0, position).some((earlier) => earlier.values.includes(source.values[0]));
  const sources = instruction.sources
    .filter(isOurs)
    .filter((source, position, all) => !isRepeat(source, position, all));
  const results = instruction.results.filter(isOurs);

  const fixedEnds = [...sources, ...results].map(({ fixed, size }) =>
    fixed === NONE ? 0 : fixed + size,
  );
  const whileWriting = [...results, ...sources.filter(({ lateKill }) => lateKill)];
  return Math.max(
    unitsSideBySide(sources, alignment),
    unitsSideBySide(whileWriting, alignment),
    ...fixedEnds,
  );
}

/** A lower bound. An aligned tuple of odd size leaves a hole, which only a single unit can fill. */
function unitsSideBySide(
  operands: readonly Operand[],
  alignment: RegisterFile['alignment'],
): number {
  const sizes = operands.map(({ size }) => size);
  const aligned = sizes.filter((size) => alignment(size) > 1);
  const holes = Math.max(0, aligned.filter((size) => size % 2 === 1).length - 1);
  const sum = (all: number[]): number => all.reduce((total, size) => total + size, 0);
  return Math.max(sum(sizes), sum(aligned) + holes);
}

/** Blames the point where the stuck webs take the most units. */
export function describeStuck(
  cause: AllocationFailure['cause'],
  stuck: readonly Web[],
  webs: Webs,
  facts: ValueFacts,
): AllocationFailure {
  const { plan } = webs;
  const temporaries = stuck.flatMap((web) => web.temporaries);
  const changes = new Int32Array(plan.origins.length + 1);
  for (const temporary of temporaries) {
    (plan.ranges[temporary] as Ranges).forEach((point, at) => {
      changes[point] += at % 2 === 0 ? plan.sizes[temporary] : -plan.sizes[temporary];
    });
  }
  let [units, needed, worst] = [0, 0, 0];
  changes.forEach((change, point) => {
    units += change;
    if (units > needed) [needed, worst] = [units, point];
  });

  const reasonFor = (temporary: Temporary): StuckReason => {
    if (cause === 'out-of-rounds') return 'uncoloured';
    const { fixed, constrained } = webs.of(temporary);
    if (fixed) return 'fixed';
    if (facts.home[plan.values[temporary]] !== Home.Register) return 'spill-temporary';
    return constrained ? 'constrained-tuple' : 'operand';
  };
  const live = temporaries.filter(
    (temporary) =>
      plan.values[temporary] !== PADDING && covers(plan.ranges[temporary] as Ranges, worst),
  );
  return {
    kind: 'failed',
    cause,
    origin: plan.origins[worst],
    needed,
    stuck: live.map((temporary) => ({
      value: plan.values[temporary],
      reason: reasonFor(temporary),
    })),
  };
}
