/** What-if compiles over the register budget. */
import type { CompileInput } from '../front/source-shader';
import { compileShader } from './compile';
import type { CompileRequest } from './options';
import type { CompileResult } from './result';

export interface BudgetSearch {
  /** In rising order. The shader's own is not among them. */
  readonly tried: readonly number[];
  /** The smallest of them at which the shader compiles. */
  readonly working: number | null;
}

/** How many budgets next to the shader's own are tried one by one, on either side. */
const neighbours = 12;

/** The neighbours, a bisection above them, and the compiles at the own and the full budget. */
export const mostSearchCompiles = 2 * neighbours + 10;

export function compileWithBudget(
  syntax: CompileInput,
  request: CompileRequest,
  maxRegisters: number,
): CompileResult {
  const overrides = { ...request.overrides, maxRegisters };
  const { defaults, checkpoint } = request;
  return compileShader(syntax, { defaults, checkpoint, overrides, depth: 'figures' });
}

/**
 * Looks for a budget at which a shader compiles that fails at its own. Colouring is not monotonic:
 * a lower budget spills earlier, and can succeed where a higher one runs out of rounds. So a budget
 * that was not tried may work too.
 */
export function searchBudgets(syntax: CompileInput, request: CompileRequest = {}): BudgetSearch {
  const { failure, pressure } = compileShader(syntax, { ...request, depth: 'figures' });
  if (!failure || !pressure) return { tried: [], working: null };
  const { budget: own, fullBudget } = pressure;
  const lowest =
    failure.cause === 'instruction' || failure.cause === 'minimum' ? failure.needed : 1;
  const tried: number[] = [];
  const works = (budget: number): boolean => {
    tried.push(budget);
    return compileWithBudget(syntax, request, budget).stats !== null;
  };
  const below = Array.from({ length: neighbours }, (_, step) => own - 1 - step);
  const working =
    searchUpwards(Math.max(own + 1, lowest), fullBudget, works) ??
    below.filter((budget) => budget >= lowest).find(works) ??
    null;
  return { tried: tried.sort((low, high) => low - high), working };
}

function searchUpwards(
  first: number,
  last: number,
  works: (budget: number) => boolean,
): number | null {
  let failing = first - 1;
  while (failing < Math.min(last, first + neighbours - 1)) {
    if (works(++failing)) return failing;
  }
  if (failing >= last || !works(last)) return null;
  let working = last;
  while (working - failing > 1) {
    const middle = (failing + working) >> 1;
    if (works(middle)) working = middle;
    else failing = middle;
  }
  return working;
}
