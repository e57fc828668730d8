/**
 * The signs that nouveau may fail to allocate a shader that compiles here. They are a risk rule and
 * no emulation: the driver often misses by one value in its third round, which only its very own code
 * would show. `docs/colouring-allocator.md` says why it fails.
 */
import type { Cell } from '../../machine/instruction-table';
import type { Liveness } from '../../machine/liveness';
import { valuesRead } from '../../machine/operands';
import {
  type MachineProgram,
  MAIN_FILE,
  PADDING,
  registersIn,
  type ValueId,
} from '../../machine/program';
import type { AllocatedShader, DriverRisk } from '../../machine/target';
import { driverRounds } from '../../regalloc/gcra/allocate';
import { type Chip, chips } from './chips';
import type { DriverSign } from './decisions';
import { estimateDriverPredicates } from './driver-predicates';
import { PREDICATE_COUNT } from './register-files';

/**
 * Up to this many registers over the budget, the driver's first spills mostly settle a shader. This is
 * the one constant that was fitted to the corpus.
 */
const toleratedExcess = 8;

/** The driver gives a result of three or four registers a free, aligned group of four. */
const groupSize = 4;

export function findDriverRisk(
  chip: Chip,
  allocated: AllocatedShader,
): DriverRisk<DriverSign> | null {
  const { demand, available, hasDefaultSettings } = allocated;
  const signs = [
    ...predicateSigns(chip, allocated),
    ...wideResultSigns(allocated),
    ...allocatorSigns(allocated),
  ];
  const measured = hasDefaultSettings && driverRecord.targets.includes(chip.name);
  return signs.length > 0 ? { demand, available, signs, measured } : null;
}

/** The driver spills each predicate into a register, in the same three rounds as the registers. */
function predicateSigns(chip: Chip, { shader, demand, available }: AllocatedShader): DriverSign[] {
  // Tesla, which is not among `chips`, has flags instead, and fuses no comparisons.
  if (!chips.includes(chip)) return [];
  const live = estimateDriverPredicates(shader);
  const spilled = live - PREDICATE_COUNT;
  return spilled > 0 && demand + spilled > available ? [{ kind: 'predicates', live, spilled }] : [];
}

/**
 * Where wide results can take every group of four, a spilled one may find no group to be written to,
 * and each round of the driver may leave other values without a register.
 */
function wideResultSigns({ program, liveness, demand, available }: AllocatedShader): DriverSign[] {
  if (demand <= available + toleratedExcess) return [];
  const live = mostLiveWideResults(program, liveness);
  return live * groupSize >= available ? [{ kind: 'wide-results', live }] : [];
}

/** A result is live for as long as any of its members is. */
function mostLiveWideResults(program: MachineProgram, { liveOut }: Liveness): number {
  const { table } = program;
  const resultOf = findWideResults(program);
  let most = 0;
  for (const block of resultOf.size > 0 ? program.blocks : []) {
    const live = new Set<Cell>();
    const read = (value: ValueId): void => {
      const result = resultOf.get(value);
      if (result !== undefined) live.add(result);
    };
    liveOut[block.id].forEach(read);
    for (const id of block.instructions.toReversed()) {
      most = Math.max(most, live.size);
      live.delete(table.firstResult(id));
      valuesRead(table, id).forEach(read);
    }
  }
  return most;
}

/** By member: the results that are wider than a pair of registers. Such a result is its instruction's first. */
function findWideResults({ blocks, files, table }: MachineProgram): Map<ValueId, Cell> {
  const resultOf = new Map<ValueId, Cell>();
  for (const { instructions } of blocks) {
    for (const id of instructions) {
      const result = table.firstResult(id);
      if (
        result === table.firstSource(id) ||
        registersIn(table.size(result), files[MAIN_FILE]) <= 2
      ) {
        continue;
      }
      for (const value of table.members(result)) if (value !== PADDING) resultOf.set(value, result);
    }
  }
  return resultOf;
}

/** What our own colouring needed and the driver's does not have. */
function allocatorSigns({ rounds, usedLastResort }: AllocatedShader): DriverSign[] {
  const signs: DriverSign[] = [];
  if (rounds > driverRounds) signs.push({ kind: 'rounds', rounds });
  if (usedLastResort) signs.push({ kind: 'last-resort' });
  return signs;
}

export interface Outcomes {
  readonly compiles: number;
  /** Those among them in which nouveau's allocator gave up. */
  readonly failures: number;
}

export interface DriverRecord {
  readonly targets: readonly string[];
  readonly bySign: Readonly<Record<DriverSign['kind'], Outcomes>>;
  /** The compiles whose demand fits the budget and that show no sign. */
  readonly withinBudget: Outcomes;
}

/**
 * How often each sign was right about nouveau, on the corpus that the rule was chosen on and with
 * default settings. `test/corpus/driver-risk.corpus.ts` holds these counts true.
 */
export const driverRecord: DriverRecord = {
  targets: ['gk104', 'gm107'],
  bySign: {
    'wide-results': { compiles: 23, failures: 8 },
    predicates: { compiles: 2, failures: 2 },
    rounds: { compiles: 1, failures: 1 },
    'last-resort': { compiles: 0, failures: 0 },
  },
  withinBudget: { compiles: 624, failures: 0 },
};
