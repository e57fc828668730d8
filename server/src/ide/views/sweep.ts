/** Chooses the budgets at which to compile a shader, to show what each would cost. */
import type { CompileResult, Stats } from '../../compile/result';

export interface Sweep {
  /** By rising budget. `stats` is null where allocation fails. */
  points: { budget: number; stats: Stats | null }[];
  /** The lowest budget that was found to spill nothing. Null when all do, or none. */
  spillsEndAt: number | null;
}

type Compile = (budget: number) => Promise<CompileResult>;

/** How many budgets are tried one by one, below the lowest of the spread that spills nothing. */
const mostSteps = 32;

/** `unlimited` is the compile without `max-regs`. */
export async function sweepBudgets(
  ownBudget: number,
  unlimited: CompileResult,
  compileAt: Compile,
): Promise<Sweep> {
  const found = new Map<number, Stats | null>();
  const tryEach = async (budgets: readonly number[]): Promise<void> => {
    for (const budget of budgets) {
      if (!found.has(budget)) found.set(budget, (await compileAt(budget)).stats);
    }
  };
  const tried = (): number[] => [...found.keys()].sort((low, high) => low - high);
  const isClean = (budget: number): boolean => found.get(budget)?.spills === 0;

  await tryEach(spreadOfBudgets(ownBudget, unlimited));
  const clean = tried().findIndex(isClean);
  if (clean > 0) {
    // Colouring is not monotonic in the budget, so bisecting could miss the lowest.
    const [below, above] = tried().slice(clean - 1);
    const lowest = Math.max(Math.min(below + 1, unlimited.pressure!.peak), above - mostSteps, 1);
    await tryEach(Array.from({ length: above - lowest }, (_, step) => lowest + step));
  }
  return {
    points: tried().map((budget) => ({ budget, stats: found.get(budget)! })),
    spillsEndAt: clean > 0 ? tried().find(isClean)! : null,
  };
}

/** An even spread, every occupancy step, and its own. */
function spreadOfBudgets(ownBudget: number, { pressure, stats }: CompileResult): number[] {
  if (!pressure) return [];
  const highest = Math.min(pressure.budget, Math.max(stats?.gpr ?? pressure.budget, 8) + 4);
  const lowest = Math.min(Math.max(4, Math.floor(highest / 4)), highest);
  const spread = Array.from({ length: 13 }, (_, step) =>
    Math.round(lowest + ((highest - lowest) * step) / 12),
  );
  const steps = pressure.occupancySteps
    .map(({ registers }) => registers)
    .filter((budget) => budget >= lowest);
  return [...spread, ...steps, ownBudget].filter((budget) => budget <= highest);
}
