/** Says where a colouring got stuck, and what is stuck there. */
import type { Cell, InstructionTable } from '../../machine/instruction-table';
import { isConstrained, resultsIn, sourcesIn } from '../../machine/operands';
import {
  type InstructionId,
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
import type { Temporary } from './plan';
import { Home, type ValueFacts } from './value-facts';
import type { Web, Webs } from './webs';

/** No spill can help an instruction whose own operands do not fit. */
export function findOversizedInstruction({
  program,
  file,
  budget,
}: AllocationJob): AllocationFailure | null {
  const { table } = program;
  for (const block of program.blocks) {
    for (const id of block.instructions) {
      const needed = mayExceed(table, id, budget)
        ? unitsNeeded(table, id, file, program.files[file])
        : 0;
      if (needed <= budget) continue;
      const stuck = stuckOperands(table, id, file);
      return { kind: 'failed', cause: 'instruction', origin: table.origin(id), needed, stuck };
    }
  }
  return null;
}

/** A cheap bound on `unitsNeeded`, which nearly every instruction passes. */
function mayExceed(table: InstructionTable, id: InstructionId, budget: number): boolean {
  let units = 0;
  for (
    let operand = table.firstResult(id);
    operand < table.end(id);
    operand = table.next(operand)
  ) {
    units += Math.max(table.fixed(operand), 0) + table.size(operand) + 1;
  }
  return units > budget;
}

function unitsNeeded(
  table: InstructionTable,
  id: InstructionId,
  file: number,
  { alignment }: RegisterFile,
): number {
  const isRepeat = (source: Cell, position: number, all: Cell[]): boolean =>
    !isConstrained(table, source) &&
    all.slice(0, position).some((earlier) => table.members(earlier).includes(table.value(source)));
  const sources = sourcesIn(table, id, file)
    .filter((source, position, all) => !isRepeat(source, position, all))
    .map((source) => table.describe(source));
  const results = resultsIn(table, id, file).map((result) => table.describe(result));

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
  const temporaries = stuck.flatMap((web) => webs.temporariesOf(web));
  const changes = new Int32Array(plan.origins.length + 1);
  for (const temporary of temporaries) {
    plan.ranges.intervalsOf(temporary).forEach((point, at) => {
      changes[point] += (at % 2 === 0 ? 1 : -1) * plan.sizes.at(temporary);
    });
  }
  let [units, needed, worst] = [0, 0, 0];
  changes.forEach((change, point) => {
    units += change;
    if (units > needed) [needed, worst] = [units, point];
  });

  const reasonFor = (temporary: Temporary): StuckReason => {
    if (cause === 'out-of-rounds') return 'uncoloured';
    const web = webs.of(temporary);
    if (webs.isFixed[web]) return 'fixed';
    if (facts.home[plan.values.at(temporary)] !== Home.Register) return 'spill-temporary';
    return webs.isConstrained[web] ? 'constrained-tuple' : 'operand';
  };
  const live = temporaries.filter(
    (temporary) => plan.values.at(temporary) !== PADDING && plan.ranges.covers(temporary, worst),
  );
  return {
    kind: 'failed',
    cause,
    origin: plan.origins.at(worst),
    needed,
    stuck: live.map((temporary) => ({
      value: plan.values.at(temporary),
      reason: reasonFor(temporary),
    })),
  };
}
