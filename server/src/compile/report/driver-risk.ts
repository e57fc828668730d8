/**
 * The signs that nouveau may fail to allocate a shader that compiles here. They are a risk rule and
 * no emulation: the driver often misses by one value in its third round, which only its very own code
 * would show. `docs/colouring-allocator.md` says why it fails.
 */
import { MAIN_FILE, type Operand, PADDING, type ValueId } from '../../machine/program';
import { driverRounds } from '../../regalloc/gcra/allocate';
import { chips } from '../../targets/nvidia/chips';
import { estimateDriverPredicates } from '../../targets/nvidia/driver-predicates';
import { PREDICATE_COUNT } from '../../targets/nvidia/register-files';
import { budgetOf, type FileAllocation, type FileAnalysis, registersIn } from '../allocate';
import { switchesOf } from '../catalogue';
import type { Compilation } from '../pipeline';
import type { DriverRisk, DriverSign } from '../result';

/**
 * Up to this many registers over the budget, the driver's first spills mostly settle a shader. This is
 * the one constant that was fitted to the corpus.
 */
const toleratedExcess = 8;

/** The driver gives a result of three or four registers a free, aligned group of four. */
const groupSize = 4;

type Load = Pick<DriverRisk, 'demand' | 'available'>;

/** The three rounds and the missing last resort are nouveau's, so other vendors run no such risk. */
export function reportDriverRisk(compilation: Compilation): DriverRisk | null {
  const { allocation, analyses, program, settings } = compilation;
  if (allocation.kind === 'failed' || settings.target.vendor !== 'nvidia') return null;
  const main = program.files[MAIN_FILE];
  const load = {
    demand: registersIn((analyses[MAIN_FILE] as FileAnalysis).demand.peak, main),
    available: registersIn(allocation.files[MAIN_FILE].budget, main),
  };
  const signs = [
    ...predicateSigns(compilation, load),
    ...wideResultSigns(compilation, load),
    ...allocatorSigns(allocation.files),
  ];
  return signs.length > 0 ? { ...load, signs, measured: wasMeasured(compilation) } : null;
}

/** The driver spills each predicate into a register, in the same three rounds as the registers. */
function predicateSigns({ shader, settings }: Compilation, load: Load): DriverSign[] {
  // Tesla, which is not among `chips`, has flags instead, and fuses no comparisons.
  if (!chips.some(({ name }) => name === settings.target.name)) return [];
  const live = estimateDriverPredicates(shader);
  const spilled = live - PREDICATE_COUNT;
  const atRisk = spilled > 0 && load.demand + spilled > load.available;
  return atRisk ? [{ kind: 'predicates', live, spilled }] : [];
}

/**
 * Where wide results can take every group of four, a spilled one may find no group to be written to,
 * and each round of the driver may leave other values without a register.
 */
function wideResultSigns(compilation: Compilation, { demand, available }: Load): DriverSign[] {
  if (demand <= available + toleratedExcess) return [];
  const live = mostLiveWideResults(compilation);
  return live * groupSize >= available ? [{ kind: 'wide-results', live }] : [];
}

/** A result is live for as long as any of its members is. */
function mostLiveWideResults(compilation: Compilation): number {
  const { liveOut } = (compilation.analyses[MAIN_FILE] as FileAnalysis).liveness;
  const resultOf = findWideResults(compilation);
  let most = 0;
  for (const block of compilation.unallocated.blocks) {
    const live = new Set<Operand>();
    const read = (value: ValueId): void => {
      const result = resultOf.get(value);
      if (result) live.add(result);
    };
    liveOut[block.id].forEach(read);
    for (const { results, sources } of block.instructions.toReversed()) {
      most = Math.max(most, live.size);
      for (const result of results) live.delete(result);
      for (const { values } of sources) values.forEach(read);
    }
  }
  return most;
}

/** By member: the results that are wider than a pair of registers. */
function findWideResults({ unallocated: { blocks, files } }: Compilation): Map<ValueId, Operand> {
  const resultOf = new Map<ValueId, Operand>();
  for (const { results } of blocks.flatMap(({ instructions }) => instructions)) {
    for (const result of results) {
      if (registersIn(result.size, files[MAIN_FILE]) <= 2) continue;
      for (const value of result.values) if (value !== PADDING) resultOf.set(value, result);
    }
  }
  return resultOf;
}

/** What our own colouring needed and the driver's does not have. */
function allocatorSigns(files: readonly FileAllocation[]): DriverSign[] {
  const signs: DriverSign[] = [];
  const rounds = Math.max(...files.map((file) => file.rounds));
  if (rounds > driverRounds) signs.push({ kind: 'rounds', rounds });
  if (files.some((file) => file.usedLastResort)) signs.push({ kind: 'last-resort' });
  return signs;
}

function wasMeasured({ settings, program, limits }: Compilation): boolean {
  const { target, allocator, enabled, maxRegisters } = settings;
  return (
    driverRecord.targets.includes(target.name) &&
    allocator === target.defaultAllocator &&
    budgetOf(program, limits, maxRegisters) === budgetOf(program, limits, null) &&
    switchesOf(target).every(({ name, onByDefault }) => enabled.has(name) === onByDefault)
  );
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
