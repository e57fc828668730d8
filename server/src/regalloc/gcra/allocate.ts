/**
 * Graph colouring in the manner of nouveau's allocator: build, coalesce, simplify, select, and on
 * failure spill and start again. `docs/colouring-allocator.md` lists the departures.
 */
import type { Switch } from '../../passes/pass';
import type { Allocation, AllocationFailure, AllocationJob } from '../allocator';
import { buildPlan } from './build-plan';
import { Caution, coalesce, type Coalesced } from './coalesce';
import { describeStuck, findOversizedInstruction } from './failure';
import { findExtents } from './interference';
import { rewriteProgram } from './rewrite';
import { select } from './select';
import { type Simplified, simplify, type SimplifyRules } from './simplify';
import { Spills } from './spills';
import { thinOut } from './thin-out';
import { gatherFacts, type ValueFacts } from './value-facts';
import type { Web } from './webs';

interface Round extends Omit<Coalesced, 'remaining'>, Omit<Simplified, 'stack'> {
  readonly failed: readonly Web[];
}

export function allocateByColouring(job: AllocationJob): Allocation | AllocationFailure {
  const { budget, peakDemand, enabled } = job;
  const facts = gatherFacts(job);
  const spills = new Spills(facts);
  const ordersByLimit = enabled.has(valueLimits.name);
  const finish = (
    { webs, registers }: Round,
    rounds: number,
    usedLastResort: boolean,
  ): Allocation => ({
    kind: 'allocated',
    units: registers.unitsUsed,
    ...rewriteProgram(facts, webs, spills),
    spillChoices: spills.choices,
    rounds,
    usedLastResort,
  });

  if (peakDemand <= budget) {
    const bold = colour(facts, budget, Caution.Bold, { mayUseLastResort: false, ordersByLimit });
    const placed = bold.stuck.length === 0 && bold.failed.length === 0;
    if (placed && bold.registers.unitsUsed <= budget) return finish(bold, 1, false);
  }
  const oversized = findOversizedInstruction(job);
  if (oversized) return oversized;
  thinOut(job, facts, spills);
  let caution = Caution.Careful;
  let usedLastResort = false;
  for (let rounds = 1; ; rounds++) {
    const round = colour(facts, budget, caution, {
      mayUseLastResort: enabled.has(softSpill.name),
      ordersByLimit,
    });
    if (round.stuck.length > 0) {
      return describeStuck('no-candidates', round.stuck, round.webs, facts);
    }
    usedLastResort ||= [...round.choices.values()].some(({ lastResort }) => lastResort);
    if (round.failed.length === 0) return finish(round, rounds, usedLastResort);
    if (rounds === driverRounds && !enabled.has(retry.name)) {
      return describeStuck('out-of-rounds', round.failed, round.webs, facts);
    }
    if (spillFailed(round, spills) || spillFixedNeighbours(round, spills)) continue;
    if (caution === Caution.Strict) {
      return describeStuck('no-candidates', withNeighbours(round), round.webs, facts);
    }
    caution = Caution.Strict;
  }
}

function colour(facts: ValueFacts, budget: number, caution: Caution, rules: SimplifyRules): Round {
  const plan = buildPlan(facts, caution !== Caution.Strict);
  const coalesced = coalesce(plan, facts, budget, caution);
  const { webs, registers } = coalesced;
  const { stack, choices, stuck } = simplify(webs, facts, rules);
  const failed = stuck.length > 0 ? [] : select(stack, coalesced);
  return { webs, registers, choices, stuck, failed };
}

function spillFailed({ failed, webs, choices }: Round, spills: Spills): boolean {
  return failed.filter((web) => spills.add(web, webs, choices.get(web))).length > 0;
}

/** Simplify never offers a value that arrives in a fixed register, yet it can be in the way. */
function spillFixedNeighbours(round: Round, spills: Spills): boolean {
  const fixed = withNeighbours(round).filter((web) => round.webs.isFixed[web]);
  return fixed.filter((web) => spills.add(web, round.webs)).length > 0;
}

/** The first web that failed, with those that are live beside it. */
function withNeighbours({ failed, webs }: Round): Web[] {
  const all = webs.all();
  const extents = findExtents(webs, all);
  return [...all].filter((web) => extents.overlap(failed[0], web));
}

/** Off or on, no value gets a register above its limit, since the instruction could not encode it. */
export const valueLimits: Switch = {
  name: 'value-limits',
  help: 'Colour first the values that only the lower half of the file can hold (gcra, gt200)',
  onByDefault: true,
};

export const softSpill: Switch = {
  name: 'soft-spill',
  help: 'As a last resort, spill the members of constrained tuples (gcra)',
  onByDefault: true,
};

export const retry: Switch = {
  name: 'retry',
  help: 'Keep colouring after the three rounds at which the driver gives up (gcra)',
  onByDefault: true,
};

/** nouveau's allocator gives up when this many colourings have failed. */
export const driverRounds = 3;
