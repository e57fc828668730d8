/** Why allocation failed here, or would fail in the driver. */
import { counted } from '../../base/wording';
import type { BudgetSearch } from '../../compile/budget-search';
import type { CompileResult, FailureReport } from '../../compile/result';
import { MAIN_FILE } from '../../machine/program';
import type { StuckReason } from '../../regalloc/allocator';
import { describeBudget } from './figures';
import { groupBy } from '../../base/grouping';
import {
  lineLink,
  list,
  paragraph,
  type Passage,
  phrase,
  type Phrase,
  series,
  strong,
} from './prose';
import { type Extras, nameComponents, type AnySubject } from './subject';

export const stuckReasons: Readonly<Record<StuckReason, string>> = {
  operand: 'an operand of this instruction',
  'spill-temporary': 'already the short-lived temporary of a spill',
  'constrained-tuple': 'part of a constrained tuple, which only soft-spill may spill',
  fixed: 'bound to a fixed register',
  uncoloured: 'left without a register in the last round',
};

/** What happened, and whether the demand or the allocator is to blame. */
export function summarizeFailure(result: CompileResult, failure: FailureReport): string {
  const { pressure } = result;
  const { name } = result.files[failure.file];
  const budget =
    pressure && failure.file === MAIN_FILE ? describeBudget(result, pressure) : 'the budget';
  const { needed, setAside } = failure;
  if (failure.cause === 'minimum') {
    return `the driver counts at least ${needed} ${name} for any shader, more than ${budget}.`;
  }
  if (failure.cause === 'instruction') {
    const including = setAside > 0 ? ` (with ${setAside} set aside)` : '';
    return `this one instruction needs ${needed} ${name}${including}, more than ${budget}, so no spilling can help.`;
  }
  const what =
    failure.cause === 'no-candidates'
      ? 'no viable spill candidates left.'
      : 'still no colouring after three rounds, where the driver stops (retry is disabled).';
  if (!pressure || failure.file !== MAIN_FILE) return `out of ${name}: ${what}`;
  const demand = `The demand of ${pressure.peak}${setAside > 0 ? `, with ${setAside} more set aside,` : ''}`;
  return pressure.peak + setAside > pressure.budget
    ? `${what} ${demand} exceeds ${budget}.`
    : `${what} ${demand} fits ${budget}: the allocator gave up.`;
}

/** For each reason, the values that it keeps from spilling. */
export function describeStuck(subject: AnySubject, failure: FailureReport, most: number): Phrase[] {
  return groupBy(failure.stuck, ({ reason }) => reason).map((stuck) => {
    const names = groupBy(stuck, ({ line, component }) => `${line} ${component < 0}`).map(
      (components) =>
        nameComponents(
          subject,
          components[0].line,
          components.map(({ component }) => component),
        ),
    );
    const [{ reason }] = stuck;
    const verb = reason === 'uncoloured' ? '' : ' cannot spill';
    return phrase`${series(names, most)}${verb}: ${stuckReasons[reason]}.`;
  });
}

function describeSearch({ pressure }: CompileResult, { tried, working }: BudgetSearch): string {
  const range = tried.length === 1 ? tried[0] : `from ${tried[0]} to ${tried.at(-1)}`;
  const scope = `Tried ${counted(tried.length, 'other budget')} (${range})`;
  if (working === null) return `${scope}: none of them works with these settings.`;
  if (working > (pressure?.budget ?? 0)) {
    return `${scope}. Of those, the smallest budget that works is ${working}.`;
  }
  return `${scope}. The lower budget of ${working} works: success is not monotonic in the budget.`;
}

export function explainFailure(subject: AnySubject, extras: Extras, most = Infinity): Passage[] {
  const { failure } = subject.result;
  if (!failure) return [];
  const summary = summarizeFailure(subject.result, failure);
  const items = describeStuck(subject, failure, most);
  if (extras.budgets?.tried.length) items.push([describeSearch(subject.result, extras.budgets)]);
  return [
    paragraph(phrase`${strong('Allocation failed')} at ${lineLink(failure.line)}: ${summary}`),
    ...(items.length > 0 ? [list(items)] : []),
  ];
}
